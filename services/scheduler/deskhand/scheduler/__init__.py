"""Admits tasks, leases and fences computers, and offers again the work that nobody holds."""
