"""Where work that outgrows one process is done: a local pool, or a Dask cluster."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from planlock.errors import UsageError, optional

CONNECT_SECONDS = 10


@contextlib.contextmanager
def executor(
    jobs: int | None, scheduler: str | None, local: Callable[[int], Executor]
) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many tasks it should have at once."""
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs is how many run at once. Give 1 or more.")
    if not scheduler:
        pool = local(jobs or 1)
        try:
            yield pool, jobs or 1
        finally:
            pool.shutdown(cancel_futures=True)
        return
    distributed = optional("distributed", "cluster", "--scheduler")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address, or leave out --scheduler."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise UsageError(f"The scheduler at {scheduler} has no workers. Start some, and try again.") from None
        yield client.get_executor(pure=False), jobs or sum(client.nthreads().values())
