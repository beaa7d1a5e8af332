import os

import pytest

from support import Repo

for variable in [name for name in os.environ if name.startswith("GIT_")]:
    del os.environ[variable]
os.environ |= {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
    "COLUMNS": "80",
    "NO_COLOR": "1",
}


@pytest.fixture
def repo(tmp_path):
    """A git repository with one commit."""
    return Repo.create(tmp_path / "study")
