"""Looks at the data as they arrive: which of them a result rests on."""

from typing import NamedTuple

from planlock.core.details import Details
from planlock.core.results import Comparison, passes
from planlock.report.topic import Topic

LASTING = "metric", "levels", "averaged", "at_zero"  # the details that hold at every look


class EarlierLook(NamedTuple):
    place: str
    comparison: Comparison | None  # as it was then, where the record has that


def latest(topic: Topic, comparison: Comparison) -> str:
    """Such as "look 2 of 3 (8,000 visitors)"; empty where the data are analysed once."""
    details = comparison.details
    if "look" in details:
        return _planned(topic, comparison, details["look"])
    return f"the look after {topic.noun.counted(details['units'])}" if "units" in details else ""


def _planned(topic: Topic, comparison: Comparison, look: int) -> str:
    sizes = comparison.details.get("events_at_looks") or topic.looks
    return f"look {look} of {len(topic.looks)} ({topic.look_noun.counted(sizes[look - 1] or 0)})"


def deciding(topic: Topic, comparison: Comparison) -> EarlierLook | None:
    """The look that decided, where that came before the latest."""
    details = comparison.details
    if then := details.get("decided"):
        place = f"the look after {topic.noun.counted(then['units'])}"
        return EarlierLook(
            place, _as_it_was(topic, comparison, then["estimate"], then["ci"], then["p"], {"units": then["units"]})
        )
    if not (number := _crossing(topic, comparison)):
        return None
    if "looks" not in details or not (look := details["looks"][number - 1]):
        return EarlierLook(_planned(topic, comparison, number), None)
    nominal: Details = {"p_nominal": details["p_at_looks"][number - 1] or 1.0}
    return EarlierLook(
        _planned(topic, comparison, number),
        _as_it_was(topic, comparison, look["estimate"], look["ci"], look["p"], nominal),
    )


def _crossing(topic: Topic, comparison: Comparison) -> int | None:
    """Looks count from 1."""
    details = comparison.details
    crossed = comparison.verdict in ("supported", "opposite") and not comparison.criterion
    if not (crossed and "look" in details and comparison.p):
        return None
    if "looks" not in details:  # an older record has only the plain p of each
        nominal = [1.0 if p is None else p for p in details["p_at_looks"]]
        return nominal.index(min(nominal)) + 1 if nominal[-1] > comparison.p else None
    correction = (comparison.p_adjusted or comparison.p) / comparison.p
    earlier = enumerate(details["looks"][:-1], 1)
    return next((number for number, look in earlier if look and passes(look["p"] * correction, topic.alpha)), None)


def _as_it_was(
    topic: Topic, comparison: Comparison, value: float | None, ci: list[float | None] | None, p: float, more: Details
) -> Comparison | None:
    if not (now := comparison.estimate):
        return None
    value, *ends = (None if number is None else topic.as_shown(number, now) for number in (value, *(ci or ())))
    estimate = now.model_copy(update={"value": value, "ci": tuple(ends) or None, "se": None})
    lasting = {key: detail for key, detail in comparison.details.items() if key in LASTING}
    forgotten = {"effect": None, "statistic": None, "bf10": None, "p_adjusted": None, "n": (), "descriptives": ()}
    return comparison.model_copy(update=forgotten | {"estimate": estimate, "p": p, "details": lasting | more})
