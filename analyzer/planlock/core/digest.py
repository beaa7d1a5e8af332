"""The hashes that plans and records are built on."""

import hashlib
import json
import re
from typing import Any

import rfc8785

LFS_POINTER = b"version https://git-lfs."  # how the file starts that Git LFS leaves in the place of another
# All up to the next float that Python spells otherwise than RFC 8785 does, as 1.0 or 1e-07; and that float.
UP_TO_A_FLOAT = re.compile(r"""((?:[^"\d-]++|"(?:[^"\\]++|\\.)*+"|-?+\d++(?:\.(?!0\b)\d++)?+(?![.e]))*+)([-+.e\d]*)""")


def canonical_json(value: Any) -> bytes:
    """RFC 8785. The library takes five times as long over a large record, so it only spells the floats."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    if not text.isascii() and max(text) > "\uffff":  # keys with such characters sort otherwise, by UTF-16
        return rfc8785.dumps(value)
    return UP_TO_A_FLOAT.sub(lambda found: found[1] + _spelt(found[2]), text).encode()


def _spelt(number: str) -> str:
    return rfc8785.dumps(float(number)).decode() if number else ""


def digest(value: Any) -> str:
    """SHA-256 of the RFC 8785 form of a JSON value."""
    return hashlib.sha256(canonical_json(value)).hexdigest()


def text_digest(content: bytes) -> str:
    """SHA-256 with line ends normalised, so that a Windows checkout holds the same file."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def path_key(path: str) -> str:
    """What stands in a record for a path from the repository's root."""
    return hashlib.sha256(path.encode()).hexdigest()[:16]
