import csv
import html
import json
import subprocess

import pytest

from planlock.core.errors import MissingExtraError, UsageError
from planlock.report.figures import draw as figures
from support import PLAN, compiled, runs, tool

HOSTILE = r"=a_b_ & 5% #1 $x$ |<i>*é*[α](u) ~^ {\x} `c` :tada:"


@pytest.fixture
def awkward(repo):
    plan = PLAN.replace("[warm, cold]", f"['{HOSTILE}', cold]").replace("A warm-up changes the score.", f"'{HOSTILE}'")
    repo.lock(plan.replace("Warm-up against none", f"'1. {HOSTILE}'"))
    repo.run(runs().replace("warm", HOSTILE))
    repo.study.report(["md", "tex", "html", "csv", "json"])
    return repo.root / "reports/study"


def plain(folder, file, *options):
    command = [tool("pandoc"), *options, "--to", "plain", "--wrap=none", file]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_users_text_stays_text(repo, awkward):
    page = (awkward / "results.html").read_text()
    assert "<i>*é*" not in page and HOSTILE in html.unescape(page) and "data:image/png;base64,iVBOR" in page
    assert (
        next(csv.DictReader((awkward / "comparisons.csv").read_text().splitlines()))["groups"] == f"'{HOSTILE} vs cold"
    )
    assert json.loads((awkward / "results.json").read_text())["comparisons"][0]["groups"][0] == HOSTILE
    assert plain(awkward, "results.md", "--from", "gfm").count(HOSTILE) >= 3  # title, claim and result
    assert "& 5% #1 $x$ |<i>*" in compiled(awkward)
    repo.study.report("docx")
    assert HOSTILE in plain(awkward, "results.docx")


def test_a_paper_inputs_the_section_and_cites_its_numbers(repo):
    repo.publish()
    repo.study.report()
    repo.write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs,graphicx}\def\planlockdir{reports/study}\input{reports/study/numbers}"
        r"\begin{document}Cited: \planlock{study.H1.estimate} and "
        r"\planlock{study.H1.p}.\input{reports/study/results}\end{document}",
    )
    assert "Cited: 1.23 and .042." in compiled(repo.root, "paper")


def test_a_long_table_moves_to_an_appendix_that_fits_its_pages(repo):
    outcomes = [f"a_rather_long_outcome_name/with_parts_{number}" for number in range(1, 71)]
    named = f"{outcomes[0]}..{outcomes[-1]}"
    repo.lock(
        PLAN.replace("minutes: number", f"{named}: number")
        + f"    outcome: {named}\nfamilies: {{main: {{correction: fdr_bh}}}}\n"
    )
    rows = [
        f"{seed},{arm},0,"
        + ",".join(str(seed * k * len(arm + "x" * (k % 3 if arm == "warm" else 0)) % 17) for k in range(70))
        for seed in range(1, 9)
        for arm in ("warm", "cold")
    ]
    repo.run("\n".join([",".join(["seed,schedule,score", *outcomes]), *rows]))
    repo.study.report()
    assert "Table A2 and Table A3" in repo.read("reports/study/results.md")
    assert repo.read("reports/study/appendix.md").count("with_parts_70") >= 3
    assert "Table A2 (continued)" in compiled(repo.root / "reports/study")


def test_an_edited_report_is_kept_unless_forced(repo):
    repo.publish()
    repo.study.report("md")
    repo.edit("reports/study/results.md", "We did not deviate from the plan.", "My own words.")
    with pytest.raises(UsageError, match="--force"):
        repo.study.report("md")
    assert "My own words." in repo.read("reports/study/results.md")
    repo.study.report("md", force=True)
    assert "My own words." not in repo.read("reports/study/results.md")


def test_a_failed_rendering_leaves_the_earlier_files(repo, monkeypatch):
    repo.publish()
    repo.study.report("md")
    before = repo.read("reports/study/results.md")
    repo.study.declare(3, "A sweep")
    monkeypatch.setattr("shutil.which", lambda name: None if name == "pandoc" else name)
    with pytest.raises(MissingExtraError, match="pandoc"):
        repo.study.report("docx")
    assert repo.read("reports/study/results.md") == before


def test_earlier_formats_stay_current_and_the_text_needs_no_data(repo, monkeypatch):
    repo.publish()
    repo.study.report("html")
    repo.study.declare(3, "A sweep")
    repo.study.report("md")
    assert "A sweep" in repo.read("reports/study/results.html") and repo.study.verify().passed
    (repo.root / "data/runs.csv").unlink()
    repo.study.report("md", out=repo.root / "elsewhere")
    assert repo.read("elsewhere/results.md") == repo.read("reports/study/results.md")
    monkeypatch.setattr(figures, "draw_all", None)  # the figures that were drawn from the data are kept
    repo.study.report("md")


@pytest.mark.parametrize(
    ("template", "heading", "left_open"),
    [("osf", "## Blinding", "Study type"), ("aspredicted", "## Other", "Type of study")],
)
def test_the_preregistration_has_the_hash_and_lists_what_is_open(repo, template, heading, left_open):
    locked = repo.lock(PLAN + "registration: {blinding: Nobody knew the schedule.}\n")
    exported = repo.study.export(template)
    assert locked.hash in exported.text and "A warm-up changes the score." in exported.text
    assert "Nobody knew the schedule." in exported.text.partition(heading)[2]
    assert left_open in exported.open
    repo.study.export(template, out=repo.root / "form.tex")
    assert "paired t-test" in compiled(repo.root, "form")
