"""What `deskhand replay` does with a task's past, from a server or from an export."""
