"""The process that sees one screen and works its keyboard and pointer.

It is not desktopd itself because X calls block, and because a dead or hostile X server can hang
or crash its clients. desktopd gives it connected sockets, and kills it when it stops answering.
"""
