"""Batches: a routine, once for each row of a file."""
