"""How an answer shows itself in a notebook."""

from collections.abc import Callable
from typing import Any, ClassVar


class Shown:
    """An answer of a verb. The package gives it the terminal's own views, which lie above every answer."""

    view: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        import html

        return f"<pre>{html.escape(Shown.view(self))}</pre>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(Shown.view(self))
