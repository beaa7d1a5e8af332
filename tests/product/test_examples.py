"""The bundled studies run as they are, and reports/ is what they render to."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import planlock
from planlock.study.init import examples
from support import ROOT, Repo, compiled

TEXTS = "results.md", "appendix.md", "results.tex", "standalone.tex", "numbers.tex"


def steady(text):
    """Without what differs from one run or machine to the next: times, versions, and the data's last digits."""
    text = re.sub(
        r"\d{4}-\d\d-\d\d at \d\d:\d\d UTC|(?<=on )\d\d? \w+ \d{4}", "TIME", text.replace(r"\allowbreak{}", "")
    )
    return re.sub(r"ran on TIME with .*?\. In a clone|fingerprint \S+", "", text)


@pytest.mark.generated
@pytest.mark.parametrize("name", examples())
def test_a_study_verifies_and_its_report_is_current(name, tmp_path):
    if name == "weights" and not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    made = planlock.demo(tmp_path / name, example=name)
    assert made.verification.passed and not made.verification.unexplained
    rendered, kept = tmp_path / name / "reports" / name, ROOT / "reports" / name
    papers = [rendered / file for file in ("results.md", "appendix.md", "standalone.tex")]
    assert planlock.Study(rendered.parents[1] / f"{name}.yaml").verify(paper=papers, trust_code=True).passed
    if os.environ.get("PLANLOCK_REWRITE"):
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(rendered, kept, ignore=shutil.ignore_patterns(".*"))
    for file in TEXTS:
        assert steady((kept / file).read_text()) == steady((rendered / file).read_text()), "run `make docs`"
    assert {one.name for one in kept.glob("figures/*")} == {one.name for one in rendered.glob("figures/*")}


@pytest.mark.parametrize("name", examples())
def test_a_bundled_report_compiles_within_its_margins(name, tmp_path):
    assert "Number of comparisons" in compiled(shutil.copytree(ROOT / "reports" / name, tmp_path / name))


def test_the_stored_measurements_are_what_the_script_measures(tmp_path):
    planlock.init(tmp_path / "digits.yaml", example="digits")
    subprocess.run([sys.executable, "score.py"], cwd=tmp_path, check=True)
    stored, measured = (
        path.read_text().splitlines()
        for path in (ROOT / "plans/digits/replay/scores.csv", tmp_path / "data/scores.csv")
    )
    # Ties between neighbours may fall otherwise on another machine.
    assert sum(old != new for old, new in zip(stored, measured, strict=True)) < 20


def test_the_demo_needs_no_identity_and_says_that_it_replays(tmp_path, monkeypatch):
    for variable in [name for name in os.environ if name.endswith(("_NAME", "_EMAIL"))]:
        monkeypatch.delenv(variable)
    shown = Repo(tmp_path).cli("demo").stdout
    assert "replays stored measurements" in shown and "Verified" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "not empty" in Repo(tmp_path).cli("demo", status=2).stderr
