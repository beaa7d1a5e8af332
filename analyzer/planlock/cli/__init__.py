"""Arguments in, one call, terminal out."""

import gc
import os
import signal
import sys


def main() -> None:
    # planlock runs its own threads over small products, where BLAS's would only spin.
    for variable in "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
        if variable not in os.environ and "collect" not in sys.argv:  # a job's environment stays the user's own
            os.environ[variable] = "1"
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `collect` ends its jobs and records that
    from planlock.cli.commands import app

    try:
        app(prog_name="planlock")
    finally:
        gc.freeze()  # spares the interpreter a last walk over every object
