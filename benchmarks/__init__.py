"""Speed and memory, measured in a real Home Assistant. Run `scripts/benchmark`."""
