"""What a team sets up around its tasks. Each thing is a stream in the log: see `records.py`."""
