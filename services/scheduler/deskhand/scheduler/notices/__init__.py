"""Tells people that a task waits for them or has ended: by webhook, and by mail or chat."""
