"""The action for CI, on a checkout as CI makes it: detached and shallow."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import DIRECTED, ROOT, Repo, runs

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def act(checkout, **given):
    """The exit status and the job's summary."""
    inputs = {name: about["default"] for name, about in ACTION["inputs"].items()}
    inputs |= {"install": "false", "branch": "main"} | given
    [step] = ACTION["runs"]["steps"]
    summary = checkout.root.with_suffix(".md")
    environment = {name: value for name, value in os.environ.items() if not name.endswith(("_NAME", "_EMAIL"))}
    environment |= {name: inputs[value.split(".")[1].split()[0]] for name, value in step["env"].items()}
    environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_TEMP": str(checkout.root.parent),
    }
    done = subprocess.run(["bash", "-c", step["run"]], cwd=checkout.root, env=environment, capture_output=True)
    return done.returncode, summary.read_text() if summary.exists() else done.stderr.decode()


def checked_out(remote):
    checkout = remote.clone("--depth", "1", "--no-tags")
    checkout.git("checkout", "--quiet", "--detach")
    return checkout


@pytest.mark.parametrize(("lift", "status"), [(0, 0), (-1, 6)])
def test_a_gate_pushes_its_record_whatever_the_verdict_and_it_then_verifies(repo, lift, status):
    repo.lock(DIRECTED.replace("data/runs.csv", "data/{model}.csv\n  repeat_for: model"))
    remote = repo.clone("--bare")
    checkout, value = checked_out(remote), "v2 $(touch x)"
    checkout.write(f"data/{value}.csv", runs(lift=lift))
    code, summary = act(checkout, command="gate", add="data", **{"for": value})
    assert code == status, summary
    assert "The gate is" in summary and "A warm-up changes the score" in summary and "![" not in summary
    assert not (checkout.root / "x").exists()
    code, summary = act(checked_out(Repo(remote.root)), plan="study.yaml")
    assert code == 0, summary
    assert "Verified" in summary and "A warm-up changes the score" in summary


def test_an_edited_report_fails_the_job(repo):
    repo.publish()
    repo.study.report()
    repo.edit("reports/study/results.md", ".042", ".004")
    repo.commit()
    code, summary = act(checked_out(repo))
    assert code == 4 and "Not verified" in summary
