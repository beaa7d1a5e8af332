"""The part of a report that tells how to get its numbers again."""

import shlex
from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.records import Collection, Lock, Run
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Document
from planlock.report.text import Rich, Trusted, Words, say, series


def write(document: Document, dossier: Dossier) -> None:
    run, lock = dossier.run, dossier.lock
    if not (run and run.data and lock):
        return
    command = f"planlock verify {shlex.quote(lock.path)}"
    if dossier.plan.code_references():
        command += " --trust-code"
    document.heading(Trusted("Reproducibility"))
    document.paragraph(
        *_randomness(dossier),
        _collection(dossier.collections),
        say("The data have the fingerprint `{values}`.", values=run.data.values),
        say("The analysis ran on {at} with {versions}.", at=numbers.moment(run.at), versions=_versions(run)),
        _moved(lock, run),
        say(
            "In a clone of the repository, `{command}` checks the record and recomputes every number.", command=command
        ),
    )


def _randomness(dossier: Dossier) -> Iterator[Trusted]:
    plan = dossier.plan
    if dossier.seeds:
        which = "seeds drawn at the lock" if plan.sample.seeds and plan.sample.seeds.count else "planned seeds"
        yield Trusted(f"The {which} were {listing(dossier.seeds, 30)}.")
    permuted = any("permutation" in comparison.method for comparison in dossier.results.comparisons)
    if permuted or any(hypothesis.resamples for hypothesis in plan.hypotheses.values()):
        yield Trusted(f"Resampling used {plan.resampling.draws:,} draws from seed {plan.resampling.seed}.")


def _collection(collections: Sequence[Collection]) -> Words:
    if not (started := sum(len(collection.started) for collection in collections)):
        return ""
    attempts = [attempt for collection in collections for attempt in collection.finished]
    succeeded = sum(bool(attempt.output) for attempt in attempts)
    return Trusted(
        f"Collection made {counted(max(started, len(attempts)), 'attempt')}, of which {succeeded:,} succeeded."
    )


def _versions(run: Run) -> Rich:
    names = sorted(run.packages, key=lambda name: (name != "planlock", name))
    return series([f"{'Python' if name == 'python' else name} {run.packages[name]}" for name in names])


def _moved(lock: Lock, run: Run) -> str:
    then = sorted(lock.packages.items())
    moved = [f"{name} {version}" for name, version in then if run.packages.get(name, version) != version]
    return f"At the lock, the versions were {listing(moved)}." if moved else ""
