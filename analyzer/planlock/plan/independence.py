"""Refuses the designs whose units cannot be independent, as far as a plan shows it."""

from collections.abc import Iterator

from planlock.methods.capabilities import External, HasRandomEffects
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.steps import Misfit

SINCE = "0.2.0"
SEED = "seed"


def misfits(hypothesis: Hypothesis) -> Iterator[Misfit]:
    for test in hypothesis.tests:
        for slope in test.unfixed_slopes() if isinstance(test, HasRandomEffects) else ():
            yield Misfit("test", f"A random slope varies about a fixed one. Add {':'.join(slope)} to the predictors.")
    unit, cluster = set(hypothesis.unit or ()), set(hypothesis.cluster)
    if len(cluster) > 1 and cluster == unit:
        yield Misfit(
            "cluster",
            "These columns together are the unit, so each cluster would be one unit, and nothing would be clustered. "
            "Name one of them. For several seeds on the same items, use the test seeds_and_items.",
        )
    elif _pools_seeds(hypothesis):
        yield Misfit(
            "test",
            f"The unit is {' and '.join(hypothesis.unit or ())}, and the rows of one seed are not independent. Use the "
            "test seeds_and_items, or cluster: seed, or aggregate over one of them. If the runs are independent within "
            "each task, give their column another name than seed.",
        )


def _pools_seeds(hypothesis: Hypothesis) -> bool:
    """A column that parts the groups or the slices adds no rows to a seed within one of them."""
    unit = set(hypothesis.unit or ()).difference(hypothesis.parted_by, hypothesis.slices)
    if isinstance(hypothesis.test, External) or SEED not in unit or len(unit) == 1 or hypothesis.cluster == (SEED,):
        return False
    processes = [test.process() for test in hypothesis.tests]
    return not all(SEED in (*process.groupings, *process.predictors) for process in processes)
