"""A computer as it runs: its screen, its terminal, and previews of its ports."""
