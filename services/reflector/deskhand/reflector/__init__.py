"""Judges a step by what can be seen, not by what is claimed."""
