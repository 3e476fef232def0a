"""Puts the built page into the wheel and the sdist, so that installing either needs no Node."""

import os
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SKIP = "DESKHAND_SKIP_PAGE"

page = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("page.py"))))


class PageHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        fetches_node = sys.platform != "win32" and _is_due() and page.find_node() is None
        return ["py-rattler>=0.28"] if fetches_node else []

    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        try:
            if _is_due():
                page.build()
        except page.BuildError as error:
            sys.exit(f"{error}\nTo install deskhand without its web page, set {_SKIP}=1.")


def _is_due() -> bool:
    return not (os.environ.get(_SKIP) or page.is_current())
