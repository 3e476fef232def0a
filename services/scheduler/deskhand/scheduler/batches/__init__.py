"""Turns the rows of batches into tasks, and the tasks' endings into their ledgers."""
