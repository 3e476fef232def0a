"""Names the steps of a task and what kind of computer it needs."""
