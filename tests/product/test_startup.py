"""What the command puts off loading is the library's own, and loads when it is needed."""

import subprocess
import sys

import pytest

STARTED = """
import sys
sys.argv = ["planlock", "run"]
from planlock.cli import startup
startup.prepare()
import git, scipy
early = scipy.special.stdtr, git.Git
assert not {"scipy.special._basic", "git.repo"} & sys.modules.keys()
"""


@pytest.mark.parametrize(
    "then",
    [
        "assert scipy.special.comb(5, 2) == 10",
        "from scipy.special._basic import comb; assert comb(5, 2) == scipy.special.comb(5, 2)",
        "import scipy.stats; assert scipy.stats.t.cdf(1, 3) == early[0](3, 1)",
        "from scipy.special import *; assert logsumexp([0]) == 0",
        "import numpy as np; from planlock.stats.threads import in_threads\n"
        "assert in_threads(lambda n: np.median(np.unique([n])), range(9), worthwhile=True) == [*range(9)]",
        "assert git.Repo and not hasattr(scipy.special, 'nothing')",
    ],
)
def test_a_deferred_library_loads_whole_and_keeps_what_it_gave(then):
    program = f"{STARTED}{then}\nassert early == (scipy.special.stdtr, git.Git)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
