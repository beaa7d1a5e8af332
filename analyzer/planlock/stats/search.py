"""What a search's scores say of how its best depends on its size."""

import numpy as np

from planlock.stats.sample import Array

MOST_DRAWN = 1000


def expected_best(scores: Array, *, lower: bool) -> list[float]:
    """For k = 1, 2, ... trials drawn from the scores with replacement (Dodge et al. 2019)."""
    worst_first = np.sort(scores)[::-1] if lower else np.sort(scores)
    no_better = np.arange(len(scores) + 1) / max(1, len(scores))
    return [float(np.diff(no_better**k) @ worst_first) for k in range(1, min(len(scores), MOST_DRAWN) + 1)]
