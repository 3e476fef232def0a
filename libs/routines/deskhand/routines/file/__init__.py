"""A routine as a YAML file that a person can read, edit, diff and share."""

from deskhand.routines.file.outline import BadFile
from deskhand.routines.file.reading import read_routine
from deskhand.routines.file.writing import write_routine

__all__ = ["BadFile", "read_routine", "write_routine"]
