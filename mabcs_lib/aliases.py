"""Second paths for modules, by which released programs and pickles may know them."""

import sys
from importlib import import_module


def alias(parent: str, **paths: str) -> None:
    """Make each keyword a submodule of `parent` that leads to a path within the library."""
    for name, path in paths.items():
        sys.modules[f"{parent}.{name}"] = module = import_module(path, __package__)
        setattr(sys.modules[parent], name, module)
