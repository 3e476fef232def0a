"""What one gateway takes, and from whom. Each limit is checked before it costs memory."""
