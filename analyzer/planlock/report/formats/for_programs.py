"""The results as CSV, and the numbers as JSON and for Quarto."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from typing import Any

from planlock.core.results import Results
from planlock.report import values
from planlock.report.formats.inline import inline_markdown
from planlock.report.text import Rich, Words

_quoted = json.JSONEncoder(ensure_ascii=False).encode


def comparisons_csv(results: Results) -> str:
    rows, text = [comparison.row() for comparison in results.comparisons], io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    for row in rows:  # a spreadsheet would run text that starts like a formula
        writer.writerow(
            {
                key: f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
                for key, cell in row.items()
            }
        )
    return text.getvalue()


def value_files(cited: dict[str, Rich], banner: str) -> dict[str, str]:
    """For any program, and for Quarto, which reads each as Markdown."""
    tree = values.nested({key: _variable(value) for key, value in cited.items()})
    variables = "".join(_yaml_lines(tree))
    flat = ({"simulated": banner} if banner else {}) | values.as_json(cited)
    return {
        "values.json": json.dumps(flat, indent=1, ensure_ascii=False) + "\n",
        "_variables.yml": f"# {banner}\n{variables}" if banner else variables,
    }


def _yaml_lines(tree: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """All is quoted, so that no reader takes a key such as n for a truth value. PyYAML is slow on large reports."""
    for key, value in tree.items():
        if isinstance(value, str):
            yield f"{indent}{_quoted(key)}: {_quoted(value)}\n"
        else:
            yield f"{indent}{_quoted(key)}:\n"
            yield from _yaml_lines(value, indent + "  ")


def _variable(words: Words) -> str:
    """Pandoc's own marks for scripts work in every format, where HTML's tags do not."""
    text = inline_markdown(words, in_table=True)
    for tag, mark in ("sub", "~"), ("sup", "^"):
        text = text.replace(f"<{tag}>", mark).replace(f"</{tag}>", mark)
    return f"\\{text}" if text.startswith(">") else text
