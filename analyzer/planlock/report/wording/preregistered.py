"""What a report tells of its lock: when, under whose eyes, and in which versions."""

import itertools
from collections.abc import Iterator

from planlock.core.errors import listing
from planlock.core.records import Lock, Run, Witness
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Document
from planlock.report.text import Rich, Trusted, Words, join, say, sentence
from planlock.report.wording.deviations import TIMINGS

DIGITS = 12


def briefly(dossier: Dossier) -> Iterator[Words]:
    if not (dossier.lock and dossier.run):
        rehearsal = (
            "This is a rehearsal of the plan `{hash}`. Its data were made up to fit it, and nothing was recorded."
        )
        yield say(rehearsal, hash=dossier.results.plan.hash[:DIGITS])
        return
    first = dossier.locks[0]
    opening = "We preregistered the analysis plan on {day}, by locking it in the study's repository (hash `{hash}`)."
    yield say(opening, day=numbers.day(first.at), hash=first.plan_hash[:DIGITS])
    yield _witnessed(dossier)
    yield from _disclosures(dossier, dossier.run, dossier.lock)


def _witnessed(dossier: Dossier) -> Words:
    """A signature shows who locked it, and not when."""
    dating = [(witness, early) for witness, early in dossier.witnesses if witness.method != "signature"]
    if not dating:
        return Trusted("No third party witnessed that date.")
    witness, early = max(dating, key=lambda pair: (pair[1], pair[0].method == "timestamp"))
    return _witness(dossier, witness, early)


def _disclosures(dossier: Dossier, run: Run, lock: Lock) -> Iterator[Rich]:
    data = dossier.plan.data
    if data.existing:
        which = f" in {listing(data.existing.paths, 20)}" if data.existing.paths else ""
        yield say("The data{which} existed before the plan: {why}", which=which, why=sentence(data.existing.reason))
    if run.data and run.data.old_joins:
        yield say(
            "The data were joined with {files}, which existed before the plan.", files=listing(run.data.old_joins)
        )
    if run.value:
        template = "The plan is a standing one; these results are for {name} {value}."
        yield say(template, name=data.repeat_for or "", value=run.value)
    if lock != dossier.locks[0]:
        template = "We report version {version} (`{hash}`), locked on {day}, {timing}."
        named = {"version": str(lock.version), "hash": lock.plan_hash[:DIGITS]}
        yield say(template, day=numbers.day(lock.at), timing=Trusted(TIMINGS[lock.timing(run.value)]), **named)


def in_full(document: Document, dossier: Dossier) -> None:
    if not (dossier.lock and dossier.run):
        return
    first, lock, value = dossier.locks[0], dossier.lock, dossier.run.value
    document.heading(Trusted("Preregistration"))
    locked = "The plan was locked in git on {at}, with the SHA-256 hash `{hash}`."
    witnesses = [_witness(dossier, witness, early) for witness, early in dossier.witnesses]
    followed = say("The results follow version {n}, `{hash}`.", n=str(lock.version), hash=lock.plan_hash)
    document.paragraph(
        say(locked, at=numbers.moment(first.at), hash=first.plan_hash),
        *witnesses or [say("The order of lock, data and results rests on the repository's own history.")],
        Trusted("The record covers only what was done through planlock."),
        followed if lock != first else "",
    )
    if len(dossier.locks) > 1:
        document.bullets(_version(*pair, value, lock) for pair in itertools.pairwise(dossier.locks))


def _witness(dossier: Dossier, witness: Witness, early: bool) -> Rich:
    version = next((lock.version for lock in dossier.locks if lock.hash == witness.lock), 1)
    templates = {
        "push": "Version {version} was pushed to {where}{late}.",
        "signature": "The tag of version {version} is signed, which shows who locked it and not when.",
        "timestamp": "The time-stamping authority {where} certified version {version} on {time} (RFC 3161){late}.",
    }
    late = Trusted(", before any result was recorded" if early else ", after the first result was recorded")
    return say(
        templates[witness.method],
        version=str(version),
        where=witness.where,
        time=numbers.moment(witness.time or ""),
        late=late,
    )


def _version(before: Lock, lock: Lock, value: str, ran: Lock) -> Rich:
    locked = say(
        "Version {version} (`{hash}`) was locked on {at}, {timing}: {reason}",
        version=str(lock.version),
        hash=lock.plan_hash[:DIGITS],
        at=numbers.moment(lock.at),
        timing=Trusted(TIMINGS[lock.timing(value)]),
        reason=sentence(lock.reason or "no reason was given"),
    )
    sentences: list[Words] = [locked]
    if lock.plan_hash == before.plan_hash and lock.code != before.code:
        sentences.append(Trusted("Only its code changed, which the plan's hash does not cover."))
    if lock.version > ran.version:
        sentences.append(Trusted("It has not been run."))
    return join(sentences)
