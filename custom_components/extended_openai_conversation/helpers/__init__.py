"""Small services of Home Assistant that every layer may use."""
