"""The LXC back end: a container for one task, with root inside."""
