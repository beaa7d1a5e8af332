"""Text that stays text in Markdown and in HTML."""

import re
from functools import lru_cache
from typing import Any

from planlock.report.text import REMEMBERED, Words, plain, rich

MARKDOWN_SIGNS = re.compile(r"[\\`*<>|\[\]#$~^]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=[\w+-]+:)|(?<!\w)@")
MARKDOWN_STYLES = {"italic": ("*", "*"), "bold": ("**", "**"), "sub": ("<sub>", "</sub>"), "sup": ("<sup>", "</sup>")}
HTML_TAGS = {"italic": "i", "bold": "strong", "code": "code", "sub": "sub", "sup": "sup"}


def _runs(words: Words) -> list[tuple[str, list[Any]]]:
    """Neighbouring spans of one style, together."""
    runs: list[tuple[str, list[Any]]] = []
    for span in rich(words):
        if not runs or runs[-1][0] != span.style:
            runs.append((span.style, []))
        runs[-1][1].append(span)
    return runs


@lru_cache(maxsize=REMEMBERED, typed=True)
def inline_markdown(words: Words, *, in_table: bool = False) -> str:
    parts = []
    for style, spans in _runs(words):
        if style == "code":
            text = " ".join(plain(tuple(spans)).split())
            fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            padding = " " if "`" in text else ""
            parts.append(fence + padding + (text.replace("|", r"\|") if in_table else text) + padding + fence)
        else:
            texts = (
                span.text if span.own else MARKDOWN_SIGNS.sub(r"\\\g<0>", re.sub(r"\s+", " ", span.text))
                for span in spans
            )
            parts.append("".join(texts).join(MARKDOWN_STYLES.get(style, ("", ""))))
    return "".join(parts) if in_table else re.sub(r"^(\d*)([-+=.)])(?= |-|$)", r"\1\\\2", "".join(parts))  # not a list


def inline_html(words: Words) -> Any:
    from markupsafe import Markup

    return Markup("").join(
        Markup("<{0}>{1}</{0}>").format(HTML_TAGS[style], plain(tuple(spans)))
        if style in HTML_TAGS
        else plain(tuple(spans))
        for style, spans in _runs(words)
    )
