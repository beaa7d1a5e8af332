"""One small function for each format, from bytes to cells. Typing comes after them."""

import gzip
import io
from collections.abc import Callable
from functools import partial

from planlock.core.errors import DataError, PlanlockError
from planlock.data.readers import binary, delimited, embedded, harness, inspect_logs, nested, workbook
from planlock.data.readers.raw import Raw, Request, too_large, unpacked_limit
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
}


def read(form: Format, content: bytes, request: Request) -> Raw | None:
    """The file's cells; None for a file that holds no rows by its nature, such as a harness's summary."""
    try:
        content = _unpacked(content, request) if content.startswith(b"\x1f\x8b") else content
        return embedded.reaching_into_cells(partial(READERS[form], content), request)
    except PlanlockError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise DataError(
            f"{request.file} cannot be read as {form} ({cause}). Check the file, and the plan's format."
        ) from error


def _unpacked(content: bytes, request: Request) -> bytes:
    most = unpacked_limit(content)
    # A gzip file ends with its last part's size modulo 2^32. Where that is too much, the parts are only counted.
    fits = int.from_bytes(content[-4:], "little") <= most
    parts = []
    size = 0
    with gzip.open(io.BytesIO(content)) as file:
        while part := file.read(1 << 20):
            if fits:
                parts.append(part)
            size += len(part)
            if size > most:
                raise too_large(request)
    return b"".join(parts) if fits else gzip.decompress(content)
