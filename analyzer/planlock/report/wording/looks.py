"""Planned looks: which of them a result rests on."""

from planlock.core.errors import counted
from planlock.core.results import Comparison, passes
from planlock.report.document import Trusted
from planlock.report.topic import Topic


def place(topic: Topic, look: int) -> Trusted:
    """Looks count from 1."""
    return Trusted(f"look {look} of {len(topic.looks)}, at {counted(topic.looks[look - 1], topic.unit_noun)}")


def earlier_crossing(topic: Topic, comparison: Comparison) -> int | None:
    """The look that met the criterion, where that came before the latest."""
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


def as_at(comparison: Comparison, look: int) -> Comparison | None:
    """The comparison with that look's estimate and plain p, as far as the record has them."""
    details = comparison.details
    if not (comparison.estimate and "looks" in details and (then := details["looks"][look - 1])):
        return None
    ci = tuple(then["ci"]) if then["ci"] else None
    estimate = comparison.estimate.model_copy(update={"value": then["estimate"], "ci": ci, "se": None})
    lasting = {key: value for key, value in details.items() if key in ("metric", "levels", "averaged", "at_zero")}
    return comparison.model_copy(
        update={
            "estimate": estimate,
            "effect": None,
            "statistic": None,
            "bf10": None,
            "p": then["p"],
            "p_adjusted": None,
            "n": (),
            "descriptives": (),
            "details": lasting | {"p_nominal": details["p_at_looks"][look - 1]},
        }
    )
