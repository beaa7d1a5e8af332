"""Made-up logs in the layouts of lm-evaluation-harness and Inspect."""

import io
import json
import struct
import zipfile

import pytest
import zstandard

import planlock
from planlock.core.errors import DataError
from planlock.data.load import load
from support import plan_of

HARNESS = {"model": ["big", "small"], "task": ["sums_easy"], "doc_id": "id", "y": {"type": "number", "from": "acc"}}
INSPECT = {"model": "id", "id": "id", "epoch": "id", "y": {"type": "number", "from": "judge"}}


def rows(folder, form, columns):
    plan = plan_of(columns, {"test": "one_sample_t"}, data={"path": "logs", "format": form})
    return load(plan, folder).main.frame.select(list(columns)).rows()


def harness_run(folder, model, second, scores, filters=("none",), item="same"):
    time, logs = f"2026-05-01T10-00-{second:02}.1", folder / "logs/deep"
    logs.mkdir(parents=True, exist_ok=True)
    (logs / f"results_{time}.json").write_text(json.dumps({"model_name": model}))
    samples = (
        {"doc_id": index, "doc": {"q": "a\u2028b"}, "filter": name, "doc_hash": f"{item}{index}", "acc": score}
        for name in filters
        for index, score in enumerate(scores)
    )
    (logs / f"samples_sums_easy_{time}.jsonl").write_text(
        "\n".join(json.dumps(one, ensure_ascii=False) for one in samples)
    )


def test_the_time_stamp_ties_samples_to_their_model(tmp_path):
    harness_run(tmp_path, "small", 1, [0, True])
    harness_run(tmp_path, "big", 2, [1.0, 1.0])
    assert [(model, score) for model, _, _, score in rows(tmp_path, "lm_eval", HARNESS)] == [
        ("big", 1),
        ("big", 1),
        ("small", 0),
        ("small", 1),
    ]
    planlock.init(tmp_path / "plan.yaml", like=tmp_path / "logs")
    assert "test: mcnemar" in (tmp_path / "plan.yaml").read_text()
    assert planlock.Study(tmp_path / "plan.yaml").check(tmp_path / "logs").data.rows == 4


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"model": "big"}, "big was run twice on sums_easy"),
        ({"filters": "ab"}, "several filters"),
        ({"item": "other"}, "doc_hash differs"),
    ],
)
def test_ambiguous_harness_output_is_refused(tmp_path, second, words):
    harness_run(tmp_path, "big", 1, [0, 1])
    harness_run(tmp_path, **{"model": "small", "second": 2, "scores": [1, 1]} | second)
    with pytest.raises(DataError, match=words):
        rows(tmp_path, "lm_eval", HARNESS)


def sample(name, epoch, grade):
    return {"id": name, "epoch": epoch, "target": "C", "scores": {"judge": {"value": grade}} if grade else {}}


def header(status="success"):
    return {"status": status, "eval": {"model": "m", "task": "t"}}


def zstandard_zip(members):
    """zipfile cannot write this method, so the members are stored and their headers then rewritten."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members:
            text = json.dumps(member).encode()
            archive.writestr(name, zstandard.compress(text[:9]) + zstandard.compress(text[9:]))
            archive.filelist[-1].compress_type, archive.filelist[-1].file_size = 93, len(text)
    packed = bytearray(content.getvalue())
    for info in archive.filelist:
        struct.pack_into("<H", packed, info.header_offset + 8, 93)
    return bytes(packed)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_eval_file_in_several_zstandard_frames_where_the_last_member_wins(tmp_path):
    grades = [(1, "I"), (2, "P"), (1, "C")]
    members = [
        ("header.json", header()),
        *((f"samples/a_epoch_{epoch}.json", sample("a", epoch, grade)) for epoch, grade in grades),
    ]
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/run.eval").write_bytes(zstandard_zip(members))
    (tmp_path / "logs/logs.json").write_text("{}")
    assert rows(tmp_path, "inspect", INSPECT) == [("m", "a", "1", 1.0), ("m", "a", "2", 0.5)]


@pytest.mark.parametrize(
    ("status", "grade", "words"), [("cancelled", "C", "did not finish"), ("success", None, "no scores")]
)
def test_an_unfinished_or_unscored_log_is_refused(tmp_path, status, grade, words):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/run.json").write_text(json.dumps(header(status) | {"samples": [sample(1, 1, grade)]}))
    with pytest.raises(DataError, match=words):
        rows(tmp_path, "inspect", INSPECT)


def log(folder, model, samples, where="logs", summary="results"):
    time = f"2026-05-01T10-00-0{len(model)}.1"
    (folder / where).mkdir(parents=True, exist_ok=True)
    (folder / where / f"{summary}_{time}.json").write_text(json.dumps({"model_name": model}))
    lines = (json.dumps({"doc_id": index, "doc_hash": str(index)} | one) for index, one in enumerate(samples))
    (folder / where / f"samples_t_{time}.jsonl").write_text("\n".join(lines))


def field(source, kind="number"):
    return {"y": {"type": "number", "from": "doc_id"}, "field": {"type": kind, "from": source}}


CHOICES = {"filtered_resps": [["-2.5", "False"], ["-0.1", "True"]]}


@pytest.mark.parametrize(
    ("logged", "columns", "value"),
    [
        ({"perplexity": -3.5}, field("log_likelihood"), -3.5),
        ({"filtered_resps": [""]}, field("filtered_resps.0", "text"), ""),
        ({"filtered_resps": ["N/A"]}, field("filtered_resps.0", "text"), "N/A"),
        (CHOICES, field("choice"), 1),
    ],
)
def test_a_field_is_what_it_says(tmp_path, logged, columns, value):
    log(tmp_path, "m", [logged], summary="named-by-output-path")
    assert rows(tmp_path, "lm_eval", columns | {"model": "id"}) == [(0, value, "m")]


@pytest.mark.parametrize(
    ("logged", "columns", "words"),
    [
        ({"perplexity": -3.5}, field("perplexity"), "log-likelihood"),
        ({"filtered_resps": [""]}, field("filtered_resps.0"), "wrong and not missing"),
        (CHOICES, field("filtered_resps.0", "text"), "multiple-choice"),
    ],
)
def test_a_field_that_is_not_what_it_says_is_refused(tmp_path, logged, columns, words):
    log(tmp_path, "m", [logged])
    with pytest.raises(DataError, match=words):
        rows(tmp_path, "lm_eval", columns)


def test_items_are_compared_across_folders_that_name_the_model_and_not_across_others(tmp_path):
    def load_with(folders):
        for model, folder in folders:
            log(tmp_path, model, [{"doc_hash": folder}], where=f"{folders[0][1]}s/{folder}")
        data = {"path": f"{folders[0][1]}s/{{part}}", "format": "lm_eval"}
        return load(plan_of(field("doc_id") | {"part": "id"}, {"test": "one_sample_t"}, data=data), tmp_path)

    assert load_with([("m", "en"), ("m", "fr"), ("mm", "en"), ("mm", "fr")]).main.frame.height == 4
    with pytest.raises(DataError, match="doc_hash differs"):
        load_with([("m", "first"), ("mm", "second")])


def inspect_logs(folder, **samples_by_model):
    (folder / "logs").mkdir()
    for model, samples in samples_by_model.items():
        members = [("header.json", header() | {"eval": {"model": model, "task": "t"}})]
        members += [(f"samples/{one['id']}_epoch_1.json", one) for one in samples]
        (folder / f"logs/{model}.eval").write_bytes(zstandard_zip(members))


def test_shuffled_samples_are_paired_by_their_input(tmp_path):
    def asked(*questions):
        return [
            sample(number, 1, "C") | {"input": [{"id": f"{number}", "content": question}]}
            for number, question in enumerate(questions)
        ]

    inspect_logs(tmp_path, a=asked("Why?", "How?"), b=asked("How?", "Why?"))
    with pytest.raises(DataError, match="shuffle"):
        rows(tmp_path, "inspect", INSPECT)
    by_item = rows(tmp_path, "inspect", INSPECT | {"id": {"type": "id", "from": "item"}})
    assert (len(by_item), len({row[1] for row in by_item})) == (4, 2)


def test_an_invalidated_sample_is_left_out_and_an_id_may_hold_a_newline(tmp_path):
    inspect_logs(tmp_path, a=[sample("x\ny", 1, "C"), sample("z", 1, "I") | {"invalidation": {"reason": "Down."}}])
    assert rows(tmp_path, "inspect", INSPECT) == [("a", "x\ny", "1", 1.0)]
