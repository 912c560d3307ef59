"""What every adapter needs to send a request and read a stream."""
