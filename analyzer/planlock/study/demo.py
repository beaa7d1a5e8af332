"""`demo`: replays a bundled study from an empty folder to a verified report."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol
from unittest import mock

import yaml

from planlock.core.deviations import Frozen
from planlock.core.errors import UsageError
from planlock.core.notebook import Shown
from planlock.core.results import Results
from planlock.history.checks import Verification
from planlock.ledger.git import Git
from planlock.study.init import REPLAY, copy_example, example_folder
from planlock.study.report import Report
from planlock.study.repository import shown


class Demonstrated(Shown, Frozen):
    folder: str
    note: str
    report: str
    results: Results
    verification: Verification


class Verbs(Protocol):
    """What the demo asks of a `Study`. A step of a story may add keyword arguments."""

    def lock(self) -> object: ...
    def amend(self, reason: str) -> object: ...
    def collect(self) -> object: ...
    def run(self) -> object: ...
    def explain(self, id: str, reason: str) -> object: ...
    def explore(self) -> object: ...
    def declare(self) -> object: ...
    def report(self, *, style: str | None) -> Report: ...
    def verify(self, *, trust_code: bool) -> Verification: ...


def demo(folder: Path, example: str, tell: Callable[[str], None], open_study: Callable[[Path], Verbs]) -> Demonstrated:
    source = example_folder(example) / REPLAY
    story = yaml.safe_load((source / "story.yaml").read_text(encoding="utf-8"))
    if (program := story.get("needs")) and not shutil.which(program):
        raise UsageError(f"This study needs {program}, which is not installed here. Try another --example.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{shown(folder)} exists and is not empty. Name a new folder: planlock demo FOLDER")
    git = Git(folder)
    folder.mkdir(parents=True, exist_ok=True)
    git.run("init", "--quiet")
    for key, value in (
        ("user.name", "planlock demo"),
        ("user.email", "demo@planlock.invalid"),
        ("commit.gpgSign", "false"),
        ("tag.gpgSign", "false"),
    ):
        git.run("config", key, value)
    plan = folder / f"{example}.yaml"
    copy_example(example, plan)
    study = open_study(plan)

    def commit(message: str) -> None:
        git.run("add", "--all", "--force", "--", ".", ":!.planlock")
        git.run("commit", "--quiet", "--allow-empty", "--message", message)

    def arrive(file: str) -> None:
        (folder / "data").mkdir(exist_ok=True)
        shutil.copyfile(source / file, folder / "data" / file)

    def edit(old: str, new: str) -> None:
        plan.write_text(plan.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    def script(command: list[str]) -> None:
        subprocess.run([sys.executable, *command], cwd=folder, check=True, capture_output=True)

    verbs: dict[str, Callable[..., object]] = {
        "commit": commit,
        "arrive": arrive,
        "edit": edit,
        "script": script,
        "lock": study.lock,
        "amend": study.amend,
        "collect": study.collect,
        "run": study.run,
        "explain": study.explain,
        "explore": study.explore,
        "declare": study.declare,
    }
    # The studies' commands say `python`, which must be the one that has planlock's own dependencies.
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    with mock.patch.dict(os.environ, PATH=programs, PYTHONDONTWRITEBYTECODE="1"), contextlib.chdir(folder):
        tell(story["note"])
        for step in story["steps"]:
            tell(step.pop("say", ""))
            [(verb, arguments)] = step.items()
            verbs[verb](**(arguments or {}))
    tell("The results section is rendered from the record, and committed.")
    report = study.report(style=story.get("style"))
    commit("Add the report")
    tell("A reviewer's check recomputes it all.")
    return Demonstrated(
        folder=shown(folder),
        note=story["note"],
        report=shown(report.files[0]),
        results=report.results,
        verification=study.verify(trust_code=True),  # the code is the bundled study's
    )
