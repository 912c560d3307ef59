"""What goes into a request: prompt, history and pictures."""
