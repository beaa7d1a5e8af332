"""What qualifies a result: how it was reached, and what to beware of."""

from collections.abc import Iterator

from planlock.core.errors import counted
from planlock.core.results import Comparison
from planlock.report import numbers
from planlock.report.document import Trusted, Words, definite, say, series
from planlock.report.topic import Topic

SMALL_COUNT, MOST_MEANS = 5, 8
ENDINGS = {
    "reject": "crossed its upper boundary and stopped",
    "accept": "crossed its lower boundary and stopped",
    "continue": "had crossed neither boundary",
}


def cautions(comparison: Comparison) -> Iterator[str]:
    """Clauses that a table's note takes too."""
    details = comparison.details
    if fallback := details.get("fallback"):
        ran, planned = definite(comparison.method), definite(fallback["from"])
        yield f"as planned, {ran} replaced {planned}, because {fallback['because']}"
    if comparison.reason:
        yield comparison.reason
    if comparison.p is not None and details.get("smallest_expected_count", SMALL_COUNT) < SMALL_COUNT - 1e-9:
        if "p_from" in details:
            yield f"an expected count was too small to approximate, so {definite(comparison.method)} gave the p"
        else:
            yield f"an expected count was under {SMALL_COUNT}, where the approximation is rough"
    if details.get("singular_fit"):
        yield "the fit was singular: a variance or a correlation of the random effects lay at its boundary"


def notes(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    details = comparison.details
    yield from (f"{caution[0].upper()}{caution[1:]}." for caution in cautions(comparison))
    means = details.get("adjusted_means", {})
    if means and any(topic.hypothesis.test.needs()) and len(means) <= MOST_MEANS:
        decimals = numbers.decimals_for(max(group.sd or 0 for group in comparison.descriptives))
        each = [
            say("{mean} ({name})", mean=numbers.fixed(means[name], decimals), name=name) for name in comparison.groups
        ]
        yield say("The adjusted means were {each}.", each=series(each))
    if decision := details.get("decision"):
        yield Trusted(f"The test {ENDINGS[decision]} after {counted(comparison.n[0], topic.unit_noun)}.")
