"""Lines and tables on a terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from planlock.cli.output import clean

COLOURS = {
    "supported": "green",
    "passed": "green",
    "failed": "red",
    "opposite": "red",
    "not_computed": "yellow",
    "unverifiable": "yellow",
}

console = Console(markup=False, highlight=False, emoji=False)


def line(text: str = "", style: str = "", indent: int = 0) -> None:
    shown = Text(clean(text), style)
    console.print(Padding(shown, (0, 0, 0, indent), expand=False) if indent else shown)


def command(lead: str, words: str) -> None:
    console.print(Text.assemble(lead, (clean(words), "cyan")), soft_wrap=True)  # unbroken, so that it can be pasted


def verdict(word: str) -> Text:
    return Text(word.replace("_", " "), COLOURS.get(word, ""))


def table(header: Sequence[str], rows: Iterable[Sequence[str | Text]], numeric: Sequence[int] = ()) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), show_header=any(header))
    for index, title in enumerate(header):
        grid.add_column(
            Text(title), justify="right" if index in numeric else "left", no_wrap=index in numeric, overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text(clean(cell)) if isinstance(cell, str) else cell for cell in row))
    console.print(grid)
