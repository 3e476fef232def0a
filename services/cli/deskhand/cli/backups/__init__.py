"""One file that holds an installation: its format, and how each part goes in and comes out."""
