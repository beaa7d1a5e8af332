"""One small function for each format, from bytes to cells. Typing comes after them."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

from planlock.core.errors import DataError, PlanlockError
from planlock.data.readers import (
    binary,
    databases,
    delimited,
    embedded,
    harness,
    inspect_logs,
    nested,
    packed,
    trackers,
    workbook,
)
from planlock.data.readers.raw import Raw, Request
from planlock.plan.data_schema import Format

READERS: dict[Format, Callable[[bytes, Request], Raw | None]] = {
    "csv": delimited.read,
    "lines": delimited.read_lines,
    "json": nested.read_json,
    "jsonl": nested.read_jsonl,
    "parquet": binary.read_parquet,
    "excel": workbook.read,
    "spss": binary.read_spss,
    "stata": binary.read_stata,
    "lm_eval": harness.read,
    "inspect": inspect_logs.read,
    "sqlite": databases.read_sqlite,
    "duckdb": databases.read_duckdb,
    "mlflow": trackers.read_mlflow,
}


def read(form: Format, content: bytes, request: Request) -> Raw | None:
    """The file's cells; None for a file that holds no rows by its nature, such as a harness's summary."""
    with refusing_damage(request.file, form):
        return embedded.reaching_into_cells(partial(READERS[form], packed.unpacked(content, request)), request)


@contextlib.contextmanager
def refusing_damage(file: str, form: str) -> Iterator[None]:
    try:
        yield
    except PlanlockError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise DataError(f"{file} cannot be read as {form} ({cause}). Check the file, and the plan's format.") from error
