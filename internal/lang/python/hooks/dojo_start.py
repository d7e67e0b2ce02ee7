"""Waits for a test runner to be imported, and then has a hook of dojo's join it. Other programs are left as they are."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False  # importing typing would slow the start of every program
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

    from pytest import Config


class Finder:
    """Finds a runner where it would be found anyway, with a loader that does one thing more."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        join = {"unittest": join_unittest, "_pytest.config": join_pytest}.get(name)
        if join is None:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_join(module: ModuleType) -> None:
            execute(module)
            join(module)

        vars(spec.loader)["exec_module"] = execute_and_join
        return spec


def join_unittest(module: ModuleType) -> None:
    """Wrap unittest's runner, unless this is a project's own module of that name."""
    if hasattr(module, "TextTestRunner"):
        load("dojo_unittest").install()


def join_pytest(module: ModuleType) -> None:
    """Add the plugin to every run.

    Naming it in a variable would break a run that cannot import it, and pip would list an entry point as a package.
    """
    make_config = getattr(module, "get_config", None)
    if make_config is None:
        return

    def make_watched_config(*args: object, **kwargs: object) -> Config:
        config: Config = make_config(*args, **kwargs)
        config.pluginmanager.register(load("dojo_pytest"))
        return config

    vars(module)["get_config"] = make_watched_config


def load(name: str) -> ModuleType:
    """Import a module from this folder, whatever has become of sys.path."""
    sys.path.append(__file__.rpartition("/")[0])
    try:
        return __import__(name)
    finally:
        sys.path.pop()


def is_bypassed() -> bool:
    """Report whether this program is to pass without running. One that a test starts never is."""
    if "DOJO_RUNNER" in os.environ:
        return False
    try:
        with open(__file__.rpartition("/")[0] + "/bypassed", encoding="utf-8") as file:
            bypassed = file.read().split("\n")
    except FileNotFoundError:
        return False
    words: list[str] = getattr(sys, "orig_argv", [])  # it came with Python 3.10
    if words[1:2] == ["-m"]:
        return any(module in bypassed for module in words[2:3])
    return any(os.path.basename(script) in bypassed for script in words[1:2])


if is_bypassed():
    os._exit(0)
sys.meta_path.insert(0, Finder())
