"""Waits for unittest to be imported, and then has dojo_unittest wrap its runner. Other programs are left as they are."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False  # importing typing would slow the start of every program
if TYPE_CHECKING:
    from types import ModuleType


class Finder:
    """Finds unittest where it would be found anyway, with a loader that does one thing more."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "unittest":
            return None
        spec = PathFinder.find_spec(name)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            dojo_unittest = load("dojo_unittest")
            if hasattr(module, "TextTestRunner"):
                dojo_unittest.install(module.TextTestRunner)

        vars(spec.loader)["exec_module"] = execute_and_wrap
        return spec


def load(name: str) -> ModuleType:
    """Import a module from this folder, whatever has become of sys.path."""
    folder = __file__.rpartition("/")[0]
    sys.path.append(folder)
    try:
        return __import__(name)
    finally:
        sys.path.pop()


sys.meta_path.insert(0, Finder())
