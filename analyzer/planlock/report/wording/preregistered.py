"""The part of a report that tells of its lock: when, under whose eyes, and in which versions."""

import itertools
from collections.abc import Iterator

from planlock.core.errors import listing
from planlock.core.records import Lock, Run, Witness
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Bullets, Document, Rich, Trusted, Words, join, say, sentence
from planlock.report.wording.deviations import TIMINGS


def write(document: Document, dossier: Dossier) -> None:
    document.heading(Trusted("Preregistration"))
    if not (dossier.lock and dossier.run):
        rehearsal = (
            "This is a rehearsal of the plan with the SHA-256 hash `{hash}`. Its data were made up to fit the plan, "
            "and nothing was recorded."
        )
        document.paragraph(say(rehearsal, hash=dossier.results.plan.hash))
        return
    first, lock, value = dossier.locks[0], dossier.lock, dossier.run.value
    opening = "The analysis plan was locked in git on {at} (SHA-256 `{hash}`)."
    document.paragraph(
        say(opening, at=numbers.moment(first.at), hash=first.plan_hash),
        *_evidence(dossier),
        say("The record covers only what was done through planlock."),
        *_disclosures(dossier, dossier.run, lock),
    )
    if len(dossier.locks) > 1:
        document.blocks.append(Bullets([_version(*pair, value, lock) for pair in itertools.pairwise(dossier.locks)]))


def _evidence(dossier: Dossier) -> Iterator[Rich]:
    versions = {lock.hash: lock.version for lock in dossier.locks}
    yield from (_witness(witness, versions.get(witness.lock, 1), early) for witness, early in dossier.witnesses)
    if not dossier.witnesses:
        yield say(
            "That date is the authors' own: the order of lock, data and results rests on the repository's history, "
            "with no outside witness."
        )


def _disclosures(dossier: Dossier, run: Run, lock: Lock) -> Iterator[Rich]:
    data = dossier.plan.data
    if data.existing:
        which = f" in {listing(data.existing.paths, 20)}" if data.existing.paths else ""
        template = "**The data{which} existed before the plan was locked.** The authors' reason: {why}"
        yield say(template, which=which, why=sentence(data.existing.reason))
    if run.data and run.data.old_joins:
        yield say("Joined from before the lock: {files}.", files=listing(run.data.old_joins))
    if run.value:
        yield say(
            "It is a standing plan; this report is for {name} {value}.", name=data.repeat_for or "", value=run.value
        )
    if lock != dossier.locks[0]:
        template = "The results below follow version {version} (SHA-256 `{hash}`)."
        yield say(template, version=str(lock.version), hash=lock.plan_hash)


def _witness(witness: Witness, version: int, early: bool) -> Rich:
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
        hash=lock.plan_hash[:12],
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
