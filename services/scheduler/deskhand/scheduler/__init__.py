"""Admits tasks, leases and fences computers, sends notices, and offers again the work that nobody holds."""
