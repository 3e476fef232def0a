"""The `deskhand` command, and the local supervisor behind `up`."""
