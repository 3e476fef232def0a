"""Brings the tasks in Bytebot's database over as history. Start at `bringing.py`."""
