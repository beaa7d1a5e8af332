"""Text as every format sees it: spans that know their style, and whose words they are."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, cast

Face = Literal["", "italic", "bold", "code", "sub", "sup", "table", "figure"]  # the last two cite one by its number
REMEMBERED = 100_000  # texts, by a format: a table is rendered twice, and its cells repeat
MARKUP = re.compile(
    r"\*\*(?P<bold>.+?)\*\*|\*(?P<italic>.+?)\*|_\{(?P<sub>.+?)\}|\^\{(?P<sup>.+?)\}|`(?P<code>.+?)`|\{(?P<slot>\w+)\}"
)


class Span(NamedTuple):
    text: str
    style: Face = ""
    own: bool = False  # planlock's words and numbers; all else may hold anything


Rich = tuple[Span, ...]
Words = Rich | str


class Trusted(str):
    """Text that planlock made, such as a number."""

    __slots__ = ()


def rich(words: Words, style: Face = "") -> Rich:
    if isinstance(words, str):
        return (Span(words, style, isinstance(words, Trusted)),) if words else ()
    return tuple(span._replace(style=span.style or style) for span in words) if style else words


@lru_cache(maxsize=2048)
def _parsed(template: str) -> list[tuple[str, Face, bool]]:
    """Text, its style, and whether it names a value."""
    parts: list[tuple[str, Face, bool]] = []
    at = 0
    for match in MARKUP.finditer(template):
        kind = match.lastgroup or ""
        parts.append((template[at : match.start()], "", False))
        parts += (
            [(match[kind], "", True)]
            if kind == "slot"
            else [(text, cast(Face, kind), slot) for text, _, slot in _parsed(match[kind])]
        )
        at = match.end()
    return [part for part in (*parts, (template[at:], "", False)) if part[0]]


def say(template: str, /, **values: Words) -> Rich:
    """The template has *italic*, **bold**, `code`, _{sub} and ^{sup}. The values are never read as markup."""
    return tuple(
        span for text, style, slot in _parsed(template) for span in rich(values[text] if slot else Trusted(text), style)
    )


def join(parts: Iterable[Words], separator: str = " ") -> Rich:
    joined: Rich = ()
    for part in filter(None, parts):
        joined += (*rich(Trusted(separator) if joined else ""), *rich(part))
    return joined


def series(parts: Sequence[Words]) -> Rich:
    """a, b and c."""
    return join([join(parts[:-1], ", "), parts[-1]], " and ") if parts else ()


def plain(words: Words) -> str:
    return str(words) if isinstance(words, str) else "".join([span.text for span in words])


def sentence(text: str) -> str:
    """A user's words, closed with a full stop."""
    return text if text.rstrip("\"')”’").endswith((".", "?", "!")) else f"{text}."


def rate_of(outcome: str) -> str:
    """The rate of purchases, but not the rate of accuracy."""
    return (
        outcome
        if re.search(r"\b(accuracy|rate|share|proportion|retention|conversion)\b", outcome)
        else f"rate of {outcome}"
    )


def definite(method: str) -> str:
    """The paired t-test, but Welch's t-test."""
    return method if method.split(" ")[0].endswith("'s") else f"the {method}"


def indefinite(method: str) -> str:
    """A paired t-test and an exact one, but Welch's t-test."""
    if method.split(" ")[0].endswith("'s") or re.match(r"(?i:an?|the|my|our|own) ", method):
        return method
    return f"an {method}" if re.match(r"(?!one|uni)[aeiouAEIOU]", method) else f"a {method}"


def capital(text: str) -> str:
    """Only where the first word is an ordinary one: gpt_4 and pH stay as they are."""
    first = text.split(" ")[0].replace("-", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def closed(*clauses: Words) -> Rich:
    """The clauses as a sentence, from a capital to a full stop."""
    first, *rest = join(clauses, "")
    opening = first.text[0].upper() + first.text[1:] if first.own and not first.style else capital(first.text)
    return (first._replace(text=opening), *rest, *rich(Trusted(".")))


def bracketed(*parts: Words, separator: str = "; ") -> Rich:
    """With a space before it; nothing, where there are no parts."""
    return say(" ({inside})", inside=inside) if (inside := join(parts, separator)) else ()
