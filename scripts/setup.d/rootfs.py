"""The parts of `scripts/lxc-rootfs` that must agree with desktopd."""

import sys
from pathlib import Path

from deskhand.desktopd import office
from deskhand.desktopd.lxc.ids import hand_over
from deskhand.desktopd.requirements import DESKTOP_PACKAGES

match sys.argv[1:]:
    case ["packages", "small"]:
        print(*DESKTOP_PACKAGES, sep="\n")
    case ["packages", "full"]:
        print(*DESKTOP_PACKAGES, *office.PACKAGES, "ca-certificates", "procps", "sudo", sep="\n")
    case ["hand-over", folder]:
        hand_over(Path(folder))
