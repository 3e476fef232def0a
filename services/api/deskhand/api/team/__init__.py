"""The routes of what a team sets up around its tasks."""
