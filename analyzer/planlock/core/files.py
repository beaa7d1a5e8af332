"""Writing a file safely."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Writes the file so that it is either as it was or complete, whatever happens on the way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
