"""Becomes a command, under a seccomp profile in Docker's format: `seccomp.py PROFILE COMMAND…`.

It uses libseccomp, as container runtimes and systemd do.
"""

import ctypes
import json
import os
import sys

_EQUAL = 4


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("index", ctypes.c_uint),
        ("op", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("second_value", ctypes.c_uint64),
    )


def _action(name, errno):
    return ctypes.c_uint32({"SCMP_ACT_ALLOW": 0x7FFF0000, "SCMP_ACT_ERRNO": 0x00050000 | errno}[name])


def load(profile):
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_action(profile["defaultAction"], 1)))
    for rule in profile["syscalls"]:
        action, args = _action(rule["action"], rule.get("errnoRet", 1)), rule.get("args", [])
        assert all(each["op"] == "SCMP_CMP_EQ" for each in args)
        checks = (_Comparison * len(args))(*((each["index"], _EQUAL, each["value"], 0) for each in args))
        for name in rule["names"]:
            number = library.seccomp_syscall_resolve_name(name.encode())
            if number >= 0:  # As runtimes do, it passes over calls that this machine lacks.
                assert library.seccomp_rule_add_array(context, action, number, len(args), checks) == 0
    assert library.seccomp_load(context) == 0


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        load(json.load(file))
    os.execvp(sys.argv[2], sys.argv[2:])
