"""The loop that every role shares: hear, load, do what is owed, append."""
