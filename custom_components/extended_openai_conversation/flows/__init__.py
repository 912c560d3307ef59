"""The forms of the subentries."""
