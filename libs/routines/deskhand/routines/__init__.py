"""Makes routines of finished tasks, reads and writes their files, and prepares their steps and rows."""
