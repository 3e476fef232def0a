"""Compacts a long conversation into a summary that a new one starts from."""
