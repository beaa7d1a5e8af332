"""Where work that outgrows one process is done: a local pool, or a Dask cluster."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from typing import Any

from planlock.core.errors import UsageError, optional

CONNECT_SECONDS = 10


class Cluster(Executor):
    """Dask's own executor, whose futures would wait for ever for a scheduler that is gone."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._pool = client.get_executor(pure=False)
        self._lost = UsageError(f"The Dask scheduler at {address} is gone. Start it, and run this command again.")
        self._pending: set[Future[Any]] = set()
        self._over = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._lost
        future: Future[Any] = self._pool.submit(fn, *args, **kwargs)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._over.set()

    def _watch(self) -> None:
        while not self._over.wait(0.1):
            if self._client.status == "running":
                continue
            for future in self._pending.copy():
                with contextlib.suppress(InvalidStateError):
                    future.set_exception(self._lost)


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
        with Cluster(client, scheduler) as cluster:
            try:
                yield cluster, jobs or sum(client.nthreads().values())
            except (CancelledError, distributed.KilledWorker):
                raise UsageError(
                    f"The cluster at {scheduler} lost the work. See its logs, and run this command again."
                ) from None
