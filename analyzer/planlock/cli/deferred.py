"""Puts off loading the parts of libraries that most commands never use. Each loads when it is asked for."""

import importlib
import importlib.util
import sys
import threading


def until_used(name: str, *, but: str | None = None) -> None:
    """The package loads when one of its names or modules is first used. It has those from its module `but` at once.

    The standard library's lazy loader cannot leave out a module, and before Python 3.12 is not safe among threads.
    """
    spec = None if name in sys.modules else importlib.util.find_spec(name)
    if not (spec and spec.loader and spec.submodule_search_locations):
        return
    loader, package = spec.loader, importlib.util.module_from_spec(spec)
    names = vars(package)
    sys.modules[name] = package
    parent, _, own_name = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], own_name, package)
    if but and importlib.util.find_spec(f"{name}.{but}"):
        first = importlib.import_module(f"{name}.{but}")
        names.update({public: getattr(first, public) for public in first.__all__})
    path = names.pop("__path__")  # importing one of its modules asks for this, and so loads the package first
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
