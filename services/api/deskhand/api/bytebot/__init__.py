"""Mounts `deskhand.bytebot`, behind the gateway's own checks and limits."""
