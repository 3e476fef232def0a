"""Runs suites of tasks through the client, and scores each by a checker that the agent cannot reach."""
