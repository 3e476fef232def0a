"""A machine's own screen as a computer, with no sandbox. Nothing here may need Linux.

desktopd starts two processes for it: `hands`, because a display that dies can hang or crash its
clients, and `host` for the shell and the files, which ends what it started once desktopd is gone.
"""
