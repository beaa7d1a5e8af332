"""The hashes that plans and records are built on."""

import hashlib
from typing import Any

import rfc8785

LFS_POINTER = b"version https://git-lfs."  # how the file starts that Git LFS leaves in the place of another


def digest(value: Any) -> str:
    """SHA-256 of the RFC 8785 form of a JSON value."""
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()


def text_digest(content: bytes) -> str:
    """SHA-256 with line ends normalised, so that a Windows checkout holds the same file."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def path_key(path: str) -> str:
    """What stands in a record for a path from the repository's root."""
    return hashlib.sha256(path.encode()).hexdigest()[:16]
