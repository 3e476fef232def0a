"""Makes a routine of a task's log. It does no I/O, and calls no model."""

from deskhand.routines.compiling.mending import mend
from deskhand.routines.compiling.teaching import compile_task, frames_needed, propose_params
from deskhand.routines.compiling.terms import Compiled, Uncompilable, Wishes

__all__ = ["Compiled", "Uncompilable", "Wishes", "compile_task", "frames_needed", "mend", "propose_params"]
