"""Plays one step of a routine: wait for its guard, act once, wait for its check."""
