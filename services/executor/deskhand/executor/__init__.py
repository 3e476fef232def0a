"""Takes turns: one model call, one append, the reply's actions, one append."""
