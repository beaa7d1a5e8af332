import pytest

from planlock.data.load import load
from support import plan_of


@pytest.fixture
def read(tmp_path):
    """Writes these files, and loads them under a plan with these columns beside the number y."""

    def read(files, columns=None, hypothesis=None, **data):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        test = hypothesis or {"test": "one_sample_t"}
        return load(plan_of({"y": "number"} | (columns or {}), test, data={"path": list(files)} | data), tmp_path)

    return read
