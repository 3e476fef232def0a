"""Postgres: the log, its projections, claims, blobs, heartbeats and migrations."""
