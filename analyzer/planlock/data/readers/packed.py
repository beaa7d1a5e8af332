"""Files under gzip or Zstandard."""

import gzip
import io
from collections.abc import Iterator

from planlock.core.errors import DataError, optional
from planlock.data.readers.raw import ALWAYS_UNPACKED, Request, too_large, unpacked_limit

GZIP, ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
PACKED_AT_ONCE = 4096  # bytes, which can unpack to 130 MB
KEPT_UNCOUNTED = ALWAYS_UNPACKED // 5


def unpacked(content: bytes, request: Request) -> bytes:
    """Any other file as it is. A large one is first only counted, so that one past the limit takes no memory."""
    if not content.startswith((GZIP, ZSTANDARD)):
        return content
    kept, size = [], 0
    most_kept = max(KEPT_UNCOUNTED, 12 * len(content))  # text seldom packs tighter
    for part in _parts(content, request):
        size += len(part)
        if size > unpacked_limit(content):
            raise too_large(request)
        if size <= most_kept:
            kept.append(part)
    return b"".join(kept if size <= most_kept else _parts(content, request))


def _parts(content: bytes, request: Request) -> Iterator[bytes]:
    if content.startswith(ZSTANDARD):
        yield from _frames(content, request)
        return
    with gzip.open(io.BytesIO(content)) as file:
        while part := file.read(1 << 20):
            yield part


def _frames(content: bytes, request: Request) -> Iterator[bytes]:
    """A log that was appended to has several. The library's own reader passes over one that is cut short."""
    decompressor = optional("zstandard", "zstd", f"Reading {request.file}").ZstdDecompressor()
    frame = None
    for start in range(0, len(content), PACKED_AT_ONCE):
        part = content[start : start + PACKED_AT_ONCE]
        while part:
            frame = frame or decompressor.decompressobj()
            yield frame.decompress(part)
            frame, part = (None, frame.unused_data) if frame.eof else (frame, b"")
    if frame:
        raise DataError(f"{request.file} is cut short. Is it still being written?")
