"""From `a * b + c` to terms. Only column names and these signs are read, so no part of a formula is run."""

import itertools
import re
from collections.abc import Iterable, Sequence

from planlock.core.fields import expand_ranges

Term = tuple[str, ...]
MOST_TERMS = 1000


def split_term(text: str) -> Term:
    return tuple(dict.fromkeys(name.strip() for name in text.split(":")))


def split_sum(text: str) -> list[Term]:
    """The terms that are tested together."""
    return list(map(split_term, text.split("+")))


def crossed(parts: Sequence[Term]) -> list[Term]:
    """Every main effect and interaction of the parts."""
    if 2 ** len(parts) > MOST_TERMS:
        raise ValueError(f"The model is past the limit of {MOST_TERMS:,} terms.")
    subsets = (itertools.combinations(parts, size) for size in range(1, len(parts) + 1))
    return [tuple(dict.fromkeys(itertools.chain(*subset))) for subset in itertools.chain(*subsets)]


def parse_predictors(text: str) -> list[Term]:
    if stray := re.search(r"[()~^/|=]", text):
        raise ValueError(
            f"'{stray[0]}' has no place here: join column names with +, * and : only. Transform columns in a derive "
            "step; a mixed model's random effects are its groups and slopes."
        )
    terms: dict[frozenset[str], Term] = {}
    for summand in expand_ranges(text.split("+")):
        for term in crossed([split_term(part) for part in summand.split("*")]):
            if "" in term:
                raise ValueError("A column name is missing beside a +, * or :.")
            terms.setdefault(frozenset(term), term)
    if len(terms) > MOST_TERMS:
        raise ValueError(f"The model is past the limit of {MOST_TERMS:,} terms.")
    return list(terms.values())


def variables_of(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(itertools.chain(*terms)))
