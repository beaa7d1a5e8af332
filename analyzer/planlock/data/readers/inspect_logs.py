"""The logs of Inspect."""

import hashlib
import json
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from planlock.core.errors import DataError
from planlock.data.readers.binary import checked_zip
from planlock.data.readers.nested import parse, tabulate
from planlock.data.readers.packed import unpacked
from planlock.data.readers.raw import Evaluation, Raw, Request

GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
ZSTANDARD = 93
MISMATCH = (
    "Sample {id} of {task} has a different input in {files}: Inspect numbers samples that have no id of their own, "
    "so a shuffle changes what a number means. Pair them by their input, with `id: {{type: id, from: item}}`."
)


def _member(archive: zipfile.ZipFile, content: bytes, name: str, request: Request) -> Any:
    info = archive.getinfo(name)  # the last, where a name repeats
    if info.compress_type != ZSTANDARD:
        return parse(archive.read(info), request.file)
    start = info.header_offset + 30 + sum(struct.unpack_from("<HH", content, info.header_offset + 26))
    return parse(unpacked(content[start : start + info.compress_size], request), request.file)


def _scores(sample: Mapping[str, Any]) -> dict[str, Any]:
    def graded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: graded(inner) for key, inner in value.items()}
        return GRADES.get(value, value) if isinstance(value, str) else value

    return {scorer: graded(score.get("value")) for scorer, score in (sample.get("scores") or {}).items()}


def _item(sample: Mapping[str, Any]) -> str:
    """A name for what was asked. The ids of messages, and the order of choices, change from run to run."""
    given = sample.get("input")
    asked = [message.get("content") for message in given] if isinstance(given, list) else given
    return hashlib.sha256(json.dumps([asked, sorted(map(str, sample.get("choices") or ()))]).encode()).hexdigest()[:16]


def _log_and_samples(content: bytes, request: Request) -> tuple[Any, Iterable[dict[str, Any]]]:
    if not content.startswith(b"PK"):
        log = parse(request.text(content), request.file)
        return log, (log.get("samples") or []) if isinstance(log, dict) else []
    archive = checked_zip(content, request)
    names = dict.fromkeys(archive.namelist())
    unfinished = {"status": "started", "eval": {}}
    log = _member(archive, content, "header.json", request) if "header.json" in names else unfinished
    samples = (name for name in names if re.fullmatch(r"samples/.+\.json", name, re.DOTALL))
    return log, (_member(archive, content, name, request) for name in samples)


def read(content: bytes, request: Request) -> Raw | None:
    log, samples = _log_and_samples(content, request)
    if not (isinstance(log, dict) and "eval" in log):
        return None  # a folder's index of its logs
    if log.get("status") != "success":
        raise DataError(
            f"{request.file} is the log of an evaluation that did not finish (status: {log.get('status')}). "
            "Finish it with `inspect eval-retry`, and move this log away."
        )
    run = log["eval"]
    items: dict[str, str | None] = {}
    scored: set[str] = set()
    epochs: set[int] = set()
    invalidated: list[bool] = []

    def rows() -> Iterator[dict[str, Any]]:
        for sample in samples:
            numbered = isinstance(sample["id"], int) and request.wants("id")
            item = _item(sample)
            items[str(sample["id"])] = item if numbered else None
            scores = _scores(sample)
            scored.update(scores)
            epochs.add(sample["epoch"])
            invalidated.append(bool(sample.get("invalidation")))
            named = {"model": run["model"], "task": run["task"], "id": sample["id"], "epoch": sample["epoch"]}
            if request.columns is None:
                yield scores | named
            else:
                yield sample | {"eval": run, "item": item} | scores | named

    frame = tabulate(rows(), request, lenient=True)
    if not scored:
        raise DataError(f"{request.file} holds no scores. Score it with `inspect score`, or move it away.")
    if len(epochs) > 1 and not (request.wants("id") or request.wants("item")):
        raise DataError(
            f"{request.file} holds {len(epochs)} epochs of each sample. Declare `id`, and aggregate over the epochs."
        )
    evaluation = Evaluation(run["model"], run["task"], items, MISMATCH)
    return Raw(frame, evaluation=evaluation, disowned=pl.Series(invalidated), disowned_as="invalidated in Inspect")
