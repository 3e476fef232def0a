"""Bytebot's API and database, translated. The gateway mounts it; nothing else knows its names."""
