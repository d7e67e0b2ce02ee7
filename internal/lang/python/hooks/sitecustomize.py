"""Python runs this as it starts. It starts dojo's hook, and then the sitecustomize that it hides, if there is one."""

import sys
from importlib.machinery import PathFinder

import dojo_start  # noqa: F401 - importing it is what starts it

folder = __file__.rpartition("/")[0]
hidden = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != folder])
if hidden is not None and hidden.loader is not None:
    from importlib.util import module_from_spec

    sys.modules["sitecustomize"] = module_from_spec(hidden)
    hidden.loader.exec_module(sys.modules["sitecustomize"])
