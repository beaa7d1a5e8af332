"""Arguments in, one call, terminal out."""

import gc
import os
import signal
import sys

# planlock runs its own threads over small products, where BLAS's would only spin; and it uses no pydantic plugin.
QUICKER = "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYDANTIC_DISABLE_PLUGINS"


def main() -> None:
    if "collect" not in sys.argv:  # a job's environment stays the user's own
        for variable in QUICKER:
            os.environ.setdefault(variable, "1")
    gc.set_threshold(700_000)  # imports make many objects and no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `collect` ends its jobs and records that
    from planlock.cli.commands import app

    try:
        app(prog_name="planlock")
    finally:
        gc.freeze()  # spares the interpreter a last walk over every object
