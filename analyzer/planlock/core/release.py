"""The release of planlock, and the format of the plans and records that it writes."""

import re

RELEASE = "0.2.0"
FIRST_RELEASE = "0.1.0"
FORMAT = 1


def precedes(release: str, other: str) -> bool:
    """Whether one release came before the other."""
    return _parts(release) < _parts(other)


def _parts(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", release)]
