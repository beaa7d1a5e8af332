"""The manual's plans, commands and code run, and its generated parts are current."""

import contextlib
import inspect
import re
import shlex
import subprocess
import sys
import typing

import pytest
import typer
import yaml

import planlock
from planlock.cli.commands import application
from planlock.methods.choosing import CHOICES
from planlock.methods.registry import catalogue
from planlock.plan.load import validate
from planlock.plan.source import parse
from support import ROOT, Repo, assert_current, plan_of

DOCS, MARK = ROOT / "docs", "<!-- generated -->\n"
PAGES = [ROOT / "README.md", ROOT / "plans/README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [(language, text) for language, text in found if language in languages]


def run_lines(repo, script):
    for line in script.splitlines():
        if line.startswith("planlock "):
            status = re.search(r"# exits with (\d)", line)
            repo.cli(*shlex.split(line, comments=True)[1:], status=int(status[1]) if status else 0)
        else:
            subprocess.run(line, shell=True, cwd=repo.root, check=True, capture_output=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_plans_are_valid_and_links_lead_somewhere(page):
    for _, text in blocks(page, "yaml"):
        assert validate(parse(page.name, text.encode())).hypotheses
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            assert anchor in (
                title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", path.read_text())
            )


def test_the_tutorial_ends_verified_and_gives_the_readmes_paragraph(tmp_path):
    repo = Repo(tmp_path)
    for language, text in blocks(DOCS / "tutorial.md", "sh", "yaml", "csv"):
        if language == "sh":
            run_lines(repo, text)
        else:
            repo.write("study.yaml" if language == "yaml" else "data/scores.csv", text)
    assert repo.study.verify().passed
    [quoted] = re.findall(r"(?m)^> (.*)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert quoted in repo.read("reports/study/results.md")
    exec(blocks(DOCS / "record.md", "python")[0][1].replace('".planlock"', repr(str(tmp_path / ".planlock"))), {})


@pytest.mark.parametrize(
    ("page", "study"),
    [("experiments", "reading"), ("trials", "trial"), ("evaluation", "optimisers"), ("ab-tests", "checkout")],
)
def test_a_worked_plan_is_a_bundled_one_and_gives_what_is_quoted(page, study):
    page = DOCS / f"{page}.md"
    bundled = yaml.safe_load((ROOT / f"plans/{study}/{study}.yaml").read_bytes())
    del bundled["registration"]
    assert yaml.safe_load(blocks(page, "yaml")[0][1]) == bundled
    quotes = re.findall(r"(?m)^> (.*)", page.read_text(encoding="utf-8"))
    report = (ROOT / f"reports/{study}/results.md").read_text(encoding="utf-8")
    assert quotes and all(quote in report for quote in quotes)


def test_each_call_of_r_has_a_valid_hypothesis():
    text = (DOCS / "models.md").read_text(encoding="utf-8").replace("\\|", "|")
    rows = re.findall(r"(?m)\| (Beside the model, )?`(\{.*\})` \|$", text)
    columns = {"id": "id", "item": "id", "a": ["a1", "a2"], "b": ["b1", "b2"], "hit": "binary"}
    model = {"test": {"name": "linear_model", "predictors": "a * b + a * x"}}
    assert len(rows) == 15
    for beside, written in rows:
        hypothesis = (model if beside else {}) | yaml.safe_load(written) | {"unit": "id"}
        assert plan_of(columns | {"x": "number", "y": "number"}, hypothesis).hypotheses


def test_every_test_cites_its_source():
    assert [name for name, test in catalogue().items() if "Source: " not in test.__doc__] == ["script"]


def test_the_power_commands_run(tmp_path):
    run_lines(Repo(tmp_path), blocks(DOCS / "planning.md", "sh")[0][1])
    assert (tmp_path / "power.png").stat().st_size > 5000


def test_the_python_page_runs(tmp_path):
    names = {}
    with contextlib.chdir(tmp_path):
        exec(blocks(DOCS / "python.md", "python")[0][1], names)
    assert names["table"].height == 5
    assert "<table" in names["results"]._repr_html_()


def test_a_test_added_as_described_gives_a_true_sentence():
    [(_, sign)] = blocks(DOCS / "architecture.md", "python")
    use = (
        "from planlock.methods.registry import register\n"
        "from support import analyse, plan_of, prose\n"
        "register(Sign)\n"
        "plan = plan_of({'u': 'id', 'g': ['a', 'b'], 'y': 'number'}, {'test': 'sign', 'by': 'g', 'unit': 'u'})\n"
        "frame = {'u': [*range(21)] * 2, 'g': ['a'] * 21 + ['b'] * 21, 'y': [2, 2, 1] + [0] * 18 + [1] * 21}\n"
        "print(prose(plan, analyse(plan, frame)))"
    )
    done = subprocess.run([sys.executable, "-c", sign + use], cwd=ROOT / "tests", capture_output=True, text=True)
    # R: binom.test(2, 20)
    expected = "Of the pairs that differed in y, 10.0% had a above b, 95% CI [1.2%, 31.7%], p < .001."
    assert expected in done.stdout, done.stderr


@pytest.mark.parametrize(("gains", "status"), [(60, 0), (15, 6)])
def test_the_release_gate_opens_only_for_a_large_enough_gain(repo, gains, status):
    repo.write("gate.yaml", blocks(DOCS / "collecting.md", "yaml")[-1][1])
    repo.cli("lock")
    rows = (
        f"{item},candidate,{int(item < 1500 + gains)}\n{item},production,{int(item < 1500)}\n" for item in range(2000)
    )
    repo.write("evals/v2.csv", "item,model,correct\n" + "".join(rows))
    assert repo.json("run", "--for", "v2", "--gate", status=status)["gate_open"] == (not status)


def option(name, field):
    choices = typing.get_args(field.annotation) if typing.get_origin(field.annotation) is typing.Literal else ()
    values = [] if field.is_required() or field.default in (None, ()) else [field.default, *choices]
    listed = "required" if field.is_required() else ", ".join(dict.fromkeys(f"`{str(one).lower()}`" for one in values))
    return f"`{name}`" + f" ({listed})" * bool(listed)


def catalogue_page():
    kinds = {
        "number": "A number",
        "rating": "A rating or a skewed number",
        "binary": "Yes or no",
        "category": "A category",
    }
    designs = [(1, False), (2, False), (2, True), (3, False), (3, True)]
    yield (
        "## Which test\n\n| Outcome | One sample | Two groups | Pairs | Several groups | Several, matched "
        "|\n|---|---|---|---|---|---|"
    )
    for kind, words in kinds.items():
        names = (CHOICES.get((kind, *design)) for design in designs)
        yield f"| {words} | " + " | ".join(f"[`{name}`](#{name})" if name else "" for name in names) + " |"
    yield (
        "\nFor F1, AUC, BLEU or clustered items, use `paired_bootstrap` or `paired_permutation`. To adjust for other "
        "variables, use a model.\n\n## Reference\n\nAn option's first value is its default."
    )
    for name, test in catalogue().items():
        options = [option(field.alias or key, field) for key, field in test.model_fields.items() if key != "name"]
        null = re.sub(r"\{(\w+)\}", lambda slot: f"*{slot[1].replace('null', 'null_value')}*", test.null)
        yield f"\n### {name}\n\n{inspect.cleandoc(test.__doc__)}\n"
        yield f"- Design: {' or '.join(design.value for design in test.designs)}. Null: {null}."
        keys = f" Also honours {', '.join(f'`{key}`' for key in test.honours)}." * bool(test.honours)
        yield f"- Alternatives: {', '.join(f'`{one}`' for one in test.alternatives)}.{keys}"
        yield from [f"- Options: {', '.join(options)}."] * bool(options)


def commands_page():
    for name in typer.main.get_command(application()).commands:
        text = Repo(ROOT).cli(name, "--help").stdout
        _, summary, *sections = text.split("\n\n")
        yield f"## {name}\n\n{summary.strip()}\n\n```\n" + "\n\n".join(sections).rstrip() + "\n```\n"


def python_page():
    yield "| Call | Does |\n|---|---|"
    methods = [(f"Study.{name}", one) for name, one in vars(planlock.Study).items() if not name.startswith("_")]
    functions = [(name, getattr(planlock, name)) for name in planlock.__all__ if name.islower()]
    for name, function in methods + functions:
        parameters = [
            one.name
            if one.default is one.empty
            else f"{one.name}={'...' if callable(one.default) else repr(one.default)}"
            for one in inspect.signature(function).parameters.values()
            if one.name != "self"
        ]
        yield (
            f"| `{name}({', '.join(parameters).replace('value=None, hypothesis', 'value=None, **hypothesis')})` | "
            f"{function.__doc__.splitlines()[0]} |"
        )
    yield "\n`value` is the command line's `--for`."


@pytest.mark.generated
@pytest.mark.parametrize(
    ("name", "lines"), [("tests", catalogue_page), ("commands", commands_page), ("python", python_page)]
)
def test_the_reference_is_current(name, lines):
    page = DOCS / f"{name}.md"
    written = page.read_text(encoding="utf-8").partition(MARK)[0]
    assert_current(page, written + MARK + "\n" + "\n".join(lines()).rstrip() + "\n")


def test_every_option_has_its_help():
    commands = typer.main.get_command(application()).commands.values()
    assert [(one.name, option.name) for one in commands for option in one.params if not option.help] == []
