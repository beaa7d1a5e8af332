"""Puts off loading the parts of libraries that most commands never use. Each loads when it is asked for."""

import importlib
import importlib.util
import sys
import threading
from types import ModuleType


def _register(module: ModuleType) -> None:
    parent, _, name = module.__name__.rpartition(".")
    sys.modules[module.__name__] = module
    if parent:
        setattr(sys.modules[parent], name, module)


def until_used(name: str) -> None:
    """The module loads when any of its names is first used."""
    if name not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = importlib.util.module_from_spec(spec)
        _register(module)
        spec.loader.exec_module(module)


def all_but(name: str, part: str) -> None:
    """The package has the names that it takes from its module `part` at once. It loads for any other name or module."""
    if name in sys.modules or not (spec := importlib.util.find_spec(name)) or not (loader := spec.loader):
        return
    package = importlib.util.module_from_spec(spec)
    names = vars(package)
    _register(package)
    if importlib.util.find_spec(f"{name}.{part}"):
        first = importlib.import_module(f"{name}.{part}")
        names.update({public: getattr(first, public) for public in first.__all__})
    path = names.pop("__path__")  # importing another of its modules asks for this, and so loads the package first
    loading = threading.RLock()

    def loaded(wanted: str) -> object:
        with loading:
            if "__path__" not in names:
                names["__path__"] = path
                loader.exec_module(package)
        if wanted not in names:
            raise AttributeError(f"module '{name}' has no attribute '{wanted}'")
        return names[wanted]

    names["__getattr__"] = loaded
