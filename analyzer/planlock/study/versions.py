"""The versions of the software that a record names."""

import platform
import sys
from importlib import metadata

from planlock.core.release import RELEASE

PACKAGES = "numpy", "scipy", "polars"  # and these, where a run used them:
OCCASIONAL_PACKAGES = "statsmodels", "glmm", "sacrebleu"


def packages() -> dict[str, str]:
    names = [*PACKAGES, *(name for name in OCCASIONAL_PACKAGES if name in sys.modules)]
    versions = {name: getattr(sys.modules.get(name), "__version__", None) or metadata.version(name) for name in names}
    return {"planlock": RELEASE, "python": platform.python_version(), **versions}
