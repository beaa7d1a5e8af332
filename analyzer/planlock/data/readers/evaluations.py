"""The logs of lm-evaluation-harness and of Inspect."""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from planlock.data.readers.binary import checked_zip
from planlock.data.readers.nested import json_lines, parse, tabulate
from planlock.data.readers.raw import Raw, Request
from planlock.errors import DataError, listing, optional
from planlock.plan.text import fold, to_utf8

SAMPLES = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[^_]+)\.jsonl")
GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
ZSTANDARD = 93


def _wants(request: Request, header: str) -> bool:
    return request.headers is None or header in map(fold, request.headers)


def read_lm_eval(content: bytes, request: Request) -> Raw | None:
    folder, name = posixpath.split(request.file)
    if not (parts := SAMPLES.fullmatch(name)):
        return None
    summary = posixpath.join(folder, f"results_{parts['time']}.json")
    if summary not in request.siblings and _wants(request, "model"):
        raise DataError(
            f"{request.file}: only {summary} names its model, and that was not found. Let `path` name the folder."
        )
    model = parse(to_utf8(request.siblings.get(summary, b"{}")), summary).get("model_name")
    items, filters = {}, set()

    def rows() -> Iterator[dict[str, Any]]:
        for row in json_lines(content, request, []):
            items[str(row["doc_id"])] = row.get("doc_hash")
            filters.add(row.setdefault("filter", "none"))
            if request.headers is None:
                row = {key: row[key] for key in row if key in ("doc_id", "filter") or isinstance(row[key], int | float)}
            yield row | {"model": model, "task": parts["task"]}

    frame = tabulate(rows(), request, lenient=True)
    if len(filters) > 1 and not _wants(request, "filter"):
        raise DataError(
            f"{request.file} scores each item under several filters ({listing(sorted(filters))}), which must "
            "not be pooled. "
            "Declare the column `filter` with these levels, and choose one with `where` or `exclude`."
        )
    return Raw(frame, run=(str(model), parts["task"]), items=items)


def _member(archive: zipfile.ZipFile, content: bytes, name: str, request: Request) -> Any:
    info = archive.getinfo(name)  # the last, where a name repeats
    if info.compress_type != ZSTANDARD:
        return parse(archive.read(info), request.file)
    zstandard = optional("zstandard", "inspect", f"Reading {request.file}")
    start = info.header_offset + 30 + sum(struct.unpack_from("<HH", content, info.header_offset + 26))
    packed = io.BytesIO(content[start : start + info.compress_size])
    return parse(
        zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(info.file_size), request.file
    )


def _scores(sample: Mapping[str, Any]) -> dict[str, Any]:
    def graded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: graded(inner) for key, inner in value.items()}
        return GRADES.get(value, value) if isinstance(value, str) else value

    return {scorer: graded(score.get("value")) for scorer, score in (sample.get("scores") or {}).items()}


def read_inspect(content: bytes, request: Request) -> Raw | None:
    samples: Iterable[dict[str, Any]]
    log: Any
    if content.startswith(b"PK"):
        archive = checked_zip(content, request)
        names = dict.fromkeys(archive.namelist())
        log = _member(archive, content, "header.json", request) if "header.json" in names else {"status": "started"}
        samples = (
            _member(archive, content, name, request) for name in names if re.fullmatch(r"samples/.+\.json", name)
        )
    else:
        log = parse(to_utf8(content), request.file)
        if not (isinstance(log, dict) and "eval" in log):
            return None  # a folder's index of its logs
        samples = log.get("samples") or []
    if log.get("status") != "success":
        raise DataError(
            f"{request.file} is the log of an evaluation that did not finish (status: {log.get('status')}). "
            "Finish it with `inspect eval-retry`, and move this log away."
        )
    run, items, scored, epochs = log["eval"], dict[str, str | None](), set[str](), set[int]()

    def rows() -> Iterator[dict[str, Any]]:
        for sample in samples:
            items[str(sample["id"])] = None
            scored.update(scores := _scores(sample))
            epochs.add(sample["epoch"])
            named = {"model": run["model"], "task": run["task"], "id": sample["id"], "epoch": sample["epoch"]}
            yield ({} if request.headers is None else sample | {"eval": run}) | scores | named

    frame = tabulate(rows(), request, lenient=True)
    if not scored:
        raise DataError(f"{request.file} holds no scores. Score it with `inspect score`, or move it away.")
    if len(epochs) > 1 and not _wants(request, "id"):
        raise DataError(
            f"{request.file} holds {len(epochs)} epochs of each sample. Declare `id`, and aggregate over the epochs."
        )
    return Raw(frame, run=(run["model"], run["task"]), items=items)


def check_runs(runs: Iterable[tuple[str, Mapping[str, str], Raw]]) -> None:
    """Refuses what only shows across files: an evaluation run twice, and models that saw different items."""
    ran: dict[Any, list[tuple[str, Raw]]] = {}
    hashes: dict[tuple[str, str], tuple[str, str, Mapping[str, str]]] = {}
    for file, fields, raw in runs:
        if raw.run is None:
            continue
        for other, earlier in (twins := ran.setdefault((raw.run, *sorted(fields.items())), [])):
            if earlier.items.keys() & raw.items.keys():
                raise DataError(
                    f"{raw.run[0]} was run twice on {raw.run[1]}: {other} and {file}. Keep the planned run, or tell "
                    "them apart with a {placeholder} in `path`."
                )
        twins.append((file, raw))
        for item, content in raw.items.items():
            if (
                content
                and (first := hashes.setdefault((raw.run[1], item), (content, file, fields)))[0] != content
                and first[2] == fields
            ):
                raise DataError(
                    f"doc_id {item} of {raw.run[1]} is a different item in {first[1]} and in {file} (its "
                    "doc_hash differs), "
                    "so the two cannot be compared. Run both on the same version of the task."
                )
