"""What makes the command start and end sooner. None of it touches a program that imports planlock."""

import atexit
import gc
import os
import sys

from planlock.cli import deferred

# planlock runs its own threads over small products, where BLAS's would only spin; and it uses no pydantic plugin.
QUICKER = "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYDANTIC_DISABLE_PLUGINS"
# scipy takes every name of numpy's, and so would load these parts, which few analyses use.
SELDOM_USED = "numpy.f2py", "numpy.testing", "numpy.ma", "numpy.polynomial", "numpy.random"
ANALYSING = {"run", "explore", "verify", "report", "power", "rehearse"}


def prepare() -> None:
    if "collect" not in sys.argv:  # a job's environment stays the user's own
        for variable in QUICKER:
            os.environ.setdefault(variable, "1")
    gc.set_threshold(700_000)  # imports make many objects and no garbage
    if ANALYSING.intersection(sys.argv[1:2]) and "--help" not in sys.argv:
        for part in SELDOM_USED:
            deferred.until_used(part)
        deferred.until_used("scipy.special", but="_ufuncs")  # the rest is mostly the rewriting of their docstrings
        deferred.until_used("git", but="cmd")


class QuickEnding:
    """Spares the interpreter taking every module apart. It is the first exit handler, and so runs after all others."""

    def __init__(self) -> None:
        self.status: object = None
        atexit.register(self._end)

    def _end(self) -> None:
        if isinstance(self.status, int):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(self.status)
