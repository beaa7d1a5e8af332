"""Names that become files and folders, which a clone on Windows or macOS must be able to hold."""

import re
import unicodedata
from collections.abc import Collection

from planlock.core.errors import UsageError

DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\..*)?", re.IGNORECASE)


def as_stored(name: str) -> str:
    """The name in the form in which Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold().rstrip(". ")


def require_portable(name: str, taken: Collection[str], what: str) -> None:
    """Refuses a name that could not be a folder of its own everywhere. One that is `taken` already is left alone."""
    if name in taken:
        return
    if DEVICE.fullmatch(name) or name.endswith((".", " ")):
        raise UsageError(f"'{name}' becomes a folder, which Windows could not hold. Choose another {what}.")
    if twin := next((other for other in taken if as_stored(other) == as_stored(name)), None):
        raise UsageError(
            f"'{name}' and '{twin}' would be one folder on Windows and macOS. Choose another {what}, or spell it "
            "as before."
        )
