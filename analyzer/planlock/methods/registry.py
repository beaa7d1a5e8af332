"""Every test, by the name that a plan gives it."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache

from planlock import methods
from planlock.methods.base import Test


@cache
def catalogue() -> dict[str, type[Test]]:
    for module in pkgutil.walk_packages(methods.__path__, f"{methods.__name__}."):
        importlib.import_module(module.name)
    # A subclass that gives itself no name is a helper, and no test of its own.
    named = {test.model_fields["name"].default: test for test in _descendants(Test) if "name" in test.__annotations__}
    return {name: named[name] for name in sorted(named) if name}


def _descendants(parent: type[Test]) -> Iterator[type[Test]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)
