"""What the benchmarks share: a locked study in a scratch folder, and a stopwatch for whole commands."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

PLANLOCK = [sys.executable, "-m", "planlock"]
os.environ |= {
    f"GIT_{who}_{what}": "bench@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}


def stopwatch(command, folder):
    """Seconds, peak megabytes and output."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3, 5):
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024, output


def plan(columns, hypothesis, data=None, **top):
    return {
        "planlock": 1,
        "title": "A benchmark on simulated data",
        "data": {"path": "data.csv", "columns": columns, **(data or {})},
        "sample": {"n": [1, 10**9]},
        "primary_outcome": "y",
        "hypotheses": {"H1": {"claim": "A claim.", **hypothesis}},
        **top,
    }


def locked(folder, content):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "study.yaml").write_text(yaml.safe_dump(content))
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    stopwatch([*PLANLOCK, "lock"], folder)
    return Path(folder)


def race(name, content, table, peer):
    """Prints and returns the ratio of the medians of three. `peer` takes the data's folder, and gives its seconds."""
    ours, theirs = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            table.write_csv(locked(scratch, content) / "data.csv")
            theirs.append(peer(scratch))
            ours.append(stopwatch([*PLANLOCK, "run", "--json"], scratch))
    seconds, their_seconds = statistics.median(run[0] for run in ours), statistics.median(theirs)
    ratio = their_seconds / seconds
    print(f"{name:16} peer {their_seconds:7.2f} s   planlock {seconds:5.2f} s   {ratio:6.1f}x", flush=True)
    return ratio
