"""A plan's own expressions and keys, in a reader's words."""

import re
from collections.abc import Callable

from planlock.methods.registry import named
from planlock.plan.conditions import OPERATORS, in_words
from planlock.report.nouns import Noun

TOKEN = re.compile(
    r"""'(?P<text>(?:[^']|'')*)'|"(?P<quoted>[^"]*)"|(?P<phrase>(?i:is\s+not\s+null|is\s+null|not\s+in|in|date))\b"""
    r"|(?P<word>[\w.]+)|(?P<operator><>|[!<>]=|[<>=])"
)
PHRASES = {"is not null": "is known", "is null": "is missing", "not in": "is none of", "in": "is one of", "date": ""}
INTRICATE = re.compile(r"(?<!\bin)(?<!\band)(?<!\bor)(?<!\bnot)(?<=\w)\s*\(|\b(case|like|over)\b|[|%~:]", re.IGNORECASE)
FIELD = re.compile(
    r"(?<![\w.])(?P<field>(?:hypotheses|families|data|sample|resampling|collect|conclusions|registration)\.[^:;]+"
    r"|title|confidence|primary_outcome): (?P<value>\w+(?=[.;]|$))?"
)
KEYS = {
    "by": "grouping",
    "compare": "comparisons",
    "for_each": "repetition",
    "where": "subset",
    "prepare": "preparation step",
    "exclude": "exclusion rule",
    "per_group": "size of each group",
    "collected": "size before exclusions",
    "alpha": "significance level",
    "only_if": "condition",
    "require": "number of comparisons required",
    "expect": "expected effect",
    "missing": "handling of missing values",
    "path": "location",
    "confidence": "confidence level",
    "columns": "variable",
}
OWNERS = {"hypotheses": "{}", "families": "the family {}", "conclusions": "the conclusion {}", "registration": "“{}”"}


def condition(sql: str, label: Callable[[str], str]) -> str:
    """Such as "doses taken is below 1". One that words would not make plainer is left to the appendix."""
    if INTRICATE.search(re.sub(r"'[^']*'|\"[^\"]*\"", "x", sql)):
        return "a rule that the appendix gives"

    def spoken(token: re.Match[str]) -> str:
        if token["phrase"]:
            return PHRASES[" ".join(token["phrase"].lower().split())]
        if token["operator"]:
            return f" {OPERATORS[token['operator']]} "
        if token["text"] is not None:
            return token["text"].replace("''", "'")
        return "is between" if token[0].lower() == "between" else label(token["quoted"] or token["word"])

    return " ".join(re.sub(r"(?<=of )\(([^()]*)\)", r"\1", " ".join(TOKEN.sub(spoken, sql).split())).split())


def criterion(sql: str) -> str:
    """Such as "the estimate is at most −5 and the adjusted p is at most α"."""
    return re.sub(r"(?<= )-(?=[\d.])", "−", re.sub(r"\balpha\b", "α", in_words(sql)))


def deviation(text: str, label: Callable[[str], str], noun: Noun) -> str:
    """What a deviation says, with labels for columns and words for the plan's keys."""
    text = FIELD.sub(_field, text)
    text = re.sub(r"^Version (\d+) has the ", r"Changed in version \1. The ", text)
    text = re.sub(r"^An earlier (.*?) saw other values .*", r"The data changed after an earlier \1.", text)
    text = re.sub(r"(?<= lacks )(?=\d+(,? and |, )?)", lambda found: "seeds " if found[1] else "seed ", text)
    text = re.sub(
        r"(?<=\d )units?\b|(?<=same )units\b", lambda unit: noun.plural if unit[0][-1] == "s" else noun.singular, text
    )
    text = re.sub(r"(?<=\d )row(s?)\b", r"observation\1", text)
    return re.sub(r"(?<=lacked )\w+", lambda column: label(column[0]), text)


def _field(found: re.Match[str]) -> str:
    """From `hypotheses.H1.test: paired_t` to "the test of H1: paired t-test"."""
    section, *parts = found["field"].split(".")
    value = found["value"] or ""
    test = named(value) if found["field"].endswith("test") else None
    if not parts:
        return f"the {_key(section)}: {value}"
    if section == "sample" and parts[0] in ("n", "looks"):
        return f"the {'sample size' if parts[0] == 'n' else 'looks'}: {value}"
    if parts[0] == "columns" and len(parts) > 2:
        _, column, key, *within = parts
        return f"the {_key(key)} of the variable {column}{''.join(f' ({part})' for part in within)}: {value}"
    owner = OWNERS[section].format(parts.pop(0)) if section in OWNERS else f"the {_key(section)}"
    owned = (f"the {_key(part)} of " for part in reversed(parts))
    return f"{''.join(owned)}{owner}: {test.label if test else value.replace('_', ' ')}"


def _key(part: str) -> str:
    name, _, place = part.removesuffix("]").partition("[")
    return f"{KEYS.get(name, name.replace('_', ' '))} {place}".strip()
