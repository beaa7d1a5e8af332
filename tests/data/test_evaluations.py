"""Made-up logs in the layouts of lm-evaluation-harness and Inspect."""

import io
import json
import struct
import zipfile

import pytest
import zstandard

import planlock
from planlock.data.load import load
from planlock.errors import DataError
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
