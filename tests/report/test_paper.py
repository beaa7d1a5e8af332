"""`verify --paper` holds each result in a manuscript against the record."""

import subprocess
import zipfile

import pytest

from planlock.core.errors import UsageError
from planlock.report.reading import manuscript
from support import PLAN, Repo, compiled, runs, tool

# R: t.test(WARM[1:8], COLD[1:8], paired = TRUE) gives 1.225 [0.05666, 2.39334], t(7) = 2.4793, p = 0.04228.
RESULT = "t(7) = 2.48, p = .042"
MINUTES = "  H2: {claim: Time differs., test: paired_t, by: schedule, outcome: minutes}\n"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("paper") / "study")
    repo.publish()
    repo.study.report()
    return repo


def found(repo, *names):
    return repo.study.verify(paper=[repo.root / name for name in names]).paper


def statuses_of(repo, text, name="paper.md"):
    repo.write(name, text)
    return [result.status for result in found(repo, name)]


def latex(body, preamble=""):
    return f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.mark.parametrize(
    "spelling",
    [
        RESULT,
        "*t*(7) = −2.48, *p* = .042",
        "t(7)=2.479; P=0.0423",
        "t[7] = 2.5, p = .04",
        "t<sub>7</sub> = 2.48, p-value = 0.042",
        "(t = 2.48, df = 7, p = 0.042)",
        "F(1, 7) = 6.15, MSE = 0.98, p = .042",
        "t(7) = 2.48, d = 0.88, p = 4.2 × 10^-2^",
        "t(7)\xa0=\xa02.48,\np\u2009=\u2009.042",
        "$t_{7} = 2.48$, $p = .042$",
        "1.23 points, 95% CI [0.06, 2.39], p = .042",
        "1.23 (95% confidence interval [CI], 0.06 to 2.39; P=0.042)",
        "1·23 (95% CI 0·06–2·39; p=0·042)",
        "–1.23 (95% CI –2.39 to –0.06), p = .042",
        "b = 1.23, SE = 0.49, p = .042, 95% CI [0.06, 2.39]",
        "(p = .042, t(7) = 2.48)",
        "t<sub>(7)</sub> = 2.48 and p = .042",
        "F(df1 = 1, df2 = 7) = 6.15, p-val = 0.0423",
        "F(1,7) = 6,15; p = 0,042",
        r"$\Delta = +1.23\text{ pp}$ [95% CI: $+0.06, +2.39\text{ pp}$], $p_{\mathrm{Holm}} = 0.042$",
        "1.2, CI<sub>95%</sub> = [0.1; 2.4], p = .04",
    ],
)
def test_a_result_is_read_as_journals_print_it(published, spelling):
    assert set(statuses_of(published, f"The schedules differed, {spelling}.")) == {"matches"}
    drifted = spelling.replace("04", "01").replace("4.2 ×", "1.2 ×")
    assert "differs" in statuses_of(published, f"The schedules differed, {drifted}.")


@pytest.mark.parametrize(
    "prose",
    [
        "As others found [3, 7], see Doe (2019, p. 27).",
        "Ages ranged widely (18, 65), with a median of 31.5 (IQR 24.0–40.5).",
        "We drew the rate from [0.01, 0.10], and kept the top p = 0.9 of the mass.",
        "We called p < .05 significant, and stopped at t = 100.",
    ],
)
def test_other_numbers_are_no_results(published, prose):
    assert statuses_of(published, f"{prose}\n\nThey differed, {RESULT}.") == ["matches"]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("paper.md", "| | *t* | *df* | *p* |\n|---|---|---|---|\n| Score | 2.48 | 7 | .042 |\n"),
        ("paper.md", "| | Gap | LL | UL | p |\n|---|---|---|---|---|\n| Score | 1.23 | 0.06 | 2.39 | .042 |\n"),
        ("paper.txt", "Outcome   Gap (95% CI)          P value\nScore     1.23 (0.06 to 2.39)   0.042\n"),
        ("paper.tex", "\\begin{tabular}{lrr}\n & $t(7)$ & $p$ \\\\\nScore & 2.48 & .042 \\\\\n\\end{tabular}"),
        ("paper.html", "<table><tr><th>t(7)</th><th>p</th></tr><tr><td>2.48</td><td>.042</td></tr></table>"),
    ],
)
def test_a_result_in_a_table(published, name, table):
    assert statuses_of(published, table, name) == ["matches"]
    assert statuses_of(published, table.replace("042", "012"), name) == ["differs"]


@pytest.mark.parametrize("suffix", ["docx", "html", "pdf"])
def test_a_finished_document(published, suffix):
    for p, status in (".042", "matches"), (".012", "differs"):
        published.write("final.tex", latex(f"They differed, $t(7) = -2.48$, $p = {p}$."))
        if suffix == "pdf":
            compiled(published.root, "final")
        else:
            subprocess.run([tool("pandoc"), "final.tex", "-o", f"final.{suffix}"], cwd=published.root, check=True)
        assert [result.status for result in found(published, f"final.{suffix}")] == [status]


def test_latex_is_followed_into_its_parts_and_macros(published):
    macros = r"\input{reports/study/numbers}\newcommand{\tested}[2]{$t(7) = #1$, $p = #2$}"
    published.write("main.tex", latex(r"\input{parts/one}", macros))
    published.write(
        "parts/one.tex",
        "% $t(7) = 2.48$, $p = .001$\n\\planlock{study.H1.result}.\n\n"
        "\\iffalse t(7) = 9, p = .5\\fi\n\\tested{2.48}{.004}",
    )
    *agreeing, drifted = found(published, "main.tex")
    assert {result.status for result in agreeing} == {"matches"}
    assert (drifted.status, drifted.file.endswith("parts/one.tex"), drifted.line) == ("differs", True, 5)


def test_quarto_cites_its_variables(published):
    published.write("site/_variables.yml", published.read("reports/study/_variables.yml"))
    text = "They differed, {{< var study.H1.statistic >}}, p = {{< var study.H1.p.value >}}."
    assert statuses_of(published, text, "site/paper.qmd") == ["matches"]
    published.edit("site/_variables.yml", ".042", ".004")
    assert statuses_of(published, text, "site/paper.qmd") == ["differs"]


def test_nothing_outside_the_repository_is_read(published):
    outside = published.root.parent / "outside.tex"
    outside.write_text("t(3) = 7.77, p = .004")
    (published.root / "link.tex").symlink_to(outside)
    published.write("paper.tex", latex(rf"{RESULT} \input{{../outside}} \input{{{outside}}} \input{{link}}"))
    verification = published.study.verify(paper=[published.root / "paper.tex"])
    assert [result.status for result in verification.paper] == ["matches"]
    assert "not read: ../outside" in verification.checks[-1].detail


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("loop.tex", r"\input{loop}", "takes itself in"),
        ("bomb.tex", r"\def\a{" + r"\a" * 200 + r"}\a", "past the limit"),
        ("long.md", "x" * 100_001, "past the limit"),
        ("paper.docx", "not a zip", "cannot be read as a Word file"),
        ("paper.pdf", "not a PDF", "cannot be read as a PDF"),
        ("paper.odt", "", "no kind that planlock reads"),
    ],
    ids=lambda value: value[:12],
)
def test_a_document_that_cannot_be_read_is_refused(published, monkeypatch, name, content, words):
    monkeypatch.setattr(manuscript, "MOST_CHARACTERS", 100_000)
    published.write(name, content)
    with pytest.raises(UsageError, match=words):
        found(published, name)


def test_a_word_file_that_unpacks_without_end_is_refused(published):
    with zipfile.ZipFile(published.root / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * 50_000_001)
    with pytest.raises(UsageError, match="unpacks"):
        found(published, "bomb.docx")


def test_an_omitted_hypothesis_fails_until_a_supplement_has_it(repo):
    repo.lock(PLAN + MINUTES)
    minutes = repo.run(runs()).comparisons[1]
    assert statuses_of(repo, RESULT) == ["matches", "omitted"]
    assert "H2: omitted" in repo.cli("verify", "--paper", "paper.md", status=4).stdout
    repo.write("more.md", f"t(7) = {minutes.statistic.value:.2f}, p = {minutes.p_adjusted:.3f}")
    assert [result.hypothesis for result in found(repo, "paper.md", "more.md")] == ["H1", "H2"]


def test_an_unrecorded_result_is_open_until_its_p_is_declared(repo):
    repo.publish()
    text = f"{RESULT}.\n\nOn long runs, t(58) = 3.12, p = .003."
    assert statuses_of(repo, text) == ["matches", "unrecorded"]
    repo.write("looks.csv", "p\n0.002816738\n")  # R: 2 * pt(-3.12, 58)
    repo.study.declare(note="By length", file=repo.root / "looks.csv")
    assert statuses_of(repo, text) == ["matches", "matches"]
    assert statuses_of(repo, f"{text} Again, t(58) = 3.1, p < .01. And t(40) = 3.16, p = .003.")[2:] == [
        "matches",
        "unrecorded",
    ]
    assert statuses_of(repo, "t(7) = 2.48, p = .003") == ["differs"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rose (difference 1·23, 0·06–2·39; p=0·042).", ["matches"]),
        ("It rose (difference 1·23, 0·06 to 2·93).", ["differs"]),
        (f"The median was high (5.2, 3.1–7.0). {RESULT}", ["matches"]),
        ("It was higher (62.11 vs 60.89, p = .042).", ["matches"]),  # R: mean(WARM[1:8]); mean(COLD[1:8])
        (f"{RESULT}, *d*<sub>z</sub> = 0.88.", ["matches"]),
        (f"{RESULT}, *d*<sub>z</sub> = 1.88.", ["matches", "unrecorded"]),
        (f"dz = 1.88, SE = 0.49, {RESULT}.", ["matches", "unrecorded"]),
        (f"{RESULT}, d = 0.51.", ["matches"]),
        (f"{RESULT}. Doe et al. (2019) found 1.2, 95% CI [0.1, 2.9].", ["matches", "unrecorded"]),
        (f"{RESULT}. We found 1.2, 95% CI [0.1, 2.9].", ["matches", "differs"]),
        ("In Study 1, it rose (2.93, 95% CI [0.06, 2.39]).", ["differs"]),
        ("It was 12.30 points higher with a warm-up, 95% CI [0.06, 2.39].", ["differs"]),
        ("It was 1.23 points higher in week 12, 95% CI [0.06, 2.39].", ["matches"]),
        ("t(7) = 2.48, Holm-\nadjusted p = .024", ["differs"]),
        (f"[//]: # ({RESULT})", ["omitted"]),
    ],
)
def test_what_stands_around_a_result_is_weighed(published, text, expected):
    assert statuses_of(published, text) == expected


def test_an_abstract_before_the_document_is_read(published):
    text = latex(RESULT, preamble=r"\abstract{It helped, t(7) = 2.48, p = .004.}")
    assert statuses_of(published, text, "paper.tex") == ["differs", "matches"]
