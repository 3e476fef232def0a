"""The first program in a sandbox: it starts the desktop, runs the shell and touches the files.

The sandbox's own Python runs it, so it imports only the standard library (3.10) and its siblings.
Since all file work happens here, a link that a task plants can lead nowhere but into its own sandbox.
"""
