"""The logs of lm-evaluation-harness."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from planlock.core.errors import DataError, listing
from planlock.data.readers.nested import json_lines, lookup, parse, tabulate
from planlock.data.readers.raw import Evaluation, Raw, Request
from planlock.plan.text import fold

SAMPLES = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[^_]+)\.jsonl")
ANSWER = re.compile(r"filtered_resps\.\d+|resps\.\d+\.\d+")
MISMATCH = (
    "doc_id {id} of {task} is a different item in {files} (its doc_hash differs), so the two cannot be compared. "
    "Run both on the same version of the task."
)


def read(content: bytes, request: Request) -> Raw | None:
    parts = SAMPLES.fullmatch(posixpath.basename(request.file))
    if not parts:
        return None
    model = _model(request, parts["time"])
    items = {}
    filters = set()
    answers = [header for header in request.headers or () if ANSWER.fullmatch(fold(header))]

    def rows() -> Iterator[dict[str, Any]]:
        for row in json_lines(content, request, []):
            items[str(row["doc_id"])] = row.get("doc_hash")
            filters.add(row.setdefault("filter", "none"))
            row |= _log_likelihoods(row, answers, request)
            if request.headers is None:
                row = {key: row[key] for key in row if key in ("doc_id", "filter") or isinstance(row[key], int | float)}
                row.pop("perplexity", None)
            yield row | {"model": model, "task": parts["task"]}

    frame = tabulate(rows(), request, lenient=True)
    if len(filters) > 1 and not request.wants("filter"):
        raise DataError(
            f"{request.file} scores each item under several filters ({listing(sorted(filters))}), which must not be "
            "pooled. Declare the column `filter` with these levels, and choose one with `where` or `exclude`."
        )
    _refuse_lost_answers(frame, answers, request)
    return Raw(frame, evaluation=Evaluation(str(model), parts["task"], items, MISMATCH))


def _model(request: Request, time: str) -> str | None:
    """The model's name, from the summary with this time stamp: results_TIME.json, or what --output_path named."""
    folder = posixpath.dirname(request.file)
    usual = posixpath.join(folder, f"results_{time}.json")
    stamped = (name for name in request.siblings if name.endswith(f"_{time}.json"))
    beside = (name for name in stamped if posixpath.dirname(name) == folder)
    summary = usual if usual in request.siblings else next(beside, None)
    if summary:
        return parse(request.text(request.siblings[summary]), summary).get("model_name")  # type: ignore[no-any-return]
    if request.wants("model"):
        raise DataError(
            f"{request.file}: only {usual} names its model, and that was not found. Let `path` name the folder."
        )
    return None


def _log_likelihoods(row: Mapping[str, Any], answers: list[str], request: Request) -> dict[str, Any]:
    """The fields that say what they are, for those that the harness logs under a misleading name."""
    fields: dict[str, Any] = {}
    logged = row.get("perplexity")
    if isinstance(logged, int | float) and logged <= 0:
        if request.columns and request.wants("perplexity"):
            raise DataError(
                f"{request.file}: under `perplexity` the harness logs each item's log-likelihood, where higher is "
                "better; its perplexity is exp(-mean) of them. Read it as what it is, with `from: log_likelihood`."
            )
        fields["log_likelihood"] = logged
    if any(isinstance(lookup(row, header), list) for header in answers):
        raise DataError(
            f"{request.file} is of a multiple-choice task, where {answers[0]} is one choice's log-likelihood and no "
            "answer. Use `acc`, or `from: choice`: the number of the likeliest choice, from 0."
        )
    if request.columns and request.wants("choice") and "choice" not in row:
        likelihoods = [float(choice[0]) for choice in row.get("filtered_resps", ()) if isinstance(choice, list)]
        if likelihoods:
            fields["choice"] = likelihoods.index(max(likelihoods))
    return fields


def _refuse_lost_answers(frame: pl.DataFrame, answers: list[str], request: Request) -> None:
    """Refuses an empty answer in a column that is not text. It is a wrong answer, and would be taken for missing."""
    for header in answers:
        if header not in frame.columns or header in request.of_type("text"):
            continue
        empty = frame[header].str.strip_chars() == ""
        if empty.any():
            raise DataError(
                f"{request.file}, row {empty.arg_true()[0] + 1}: the answer is empty, which is wrong and not missing. "
                f"Declare {header} as text, or use the harness's own score."
            )
