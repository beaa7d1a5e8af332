"""The same values, however they were saved, give the same table; what is ambiguous is refused by its cause."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from planlock.core.errors import DataError, NoDataError
from planlock.data.fingerprint import canonical, fingerprint

COLUMNS = {"who": "id", "arm": ["thé", "None"], "y": "number", "done": "binary"}
ROWS = [("007", "thé", 1234.5, 1), ("7", "None", -0.25, 0), ("12", "thé", None, 1), ("a b", "None", 1 / 3, 0)]
CLEAN = "who,arm,y,done\n007,thé,1234.5,1\n7,None,-0.25,0\n12,thé,,1\na b,None,0.3333333333333333,0\n"
FRAME = pl.DataFrame(ROWS, schema=list(COLUMNS), orient="row")


@pytest.fixture
def read(read):
    return lambda files, columns=COLUMNS, **data: read(files, columns, **data)


def workbook(*sheets):
    book = xlsxwriter.Workbook(content := io.BytesIO())
    for rows in sheets:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    book.close()
    return content.getvalue()


def parquet(frame):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons": SEMICOLONS.encode("cp1252"),
    "grouped, German": SEMICOLONS.replace("1234", "1.234"),
    "grouped, English": CLEAN.replace("1234.5", '"1,234.5"'),
    "grouped, French": SEMICOLONS.replace("1234", "1\u202f234"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a byte order mark": "\ufeff" + CLEAN,
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title rows": "sep=;\nOur study; 2nd wave\n\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("\n7", "\n\n , ,,\n7") + ",,,\n\n",
    "case and spaces": CLEAN.replace("who,arm", " WHO , Arm")
    .replace(",thé", ", THE\u0301 ")
    .replace(",-0.25", ", −0.25 "),
    "words for truth": CLEAN.replace(",1\n", ",Yes\n").replace(",0\n", ",FALSE\n"),
    "words for missing": CLEAN.replace(",,", ",N/A,"),
    "quotes": "\n".join(", ".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("1\n", "1,\n"),
    "another column": CLEAN.replace("done\n", "done,note\n")
    .replace("1\n", '1,a 5" disk\n')
    .replace("0\n", '0,"x,\ny"\n'),
    "full-width digits": CLEAN.replace("1234.5", "１２３４．５"),  # noqa: RUF001
    "Qualtrics": CLEAN.replace(
        "done\n", 'done\nId,"The\narm",Y,Done\n' + ",".join(['"{""ImportId"":""q""}"'] * 4) + "\n"
    ),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_csv_as_people_save_it(read, name):
    assert read({"data.csv": SAVED[name]}).values == read({"data.csv": CLEAN}).values


@pytest.mark.parametrize(
    "name", ["semicolons", "blank rows", "case and spaces", "quotes", "another column", "words for missing"]
)
def test_a_long_file_reads_as_a_short_one(read, name):
    text = SAVED[name].decode("cp1252") if isinstance(SAVED[name], bytes) else SAVED[name]
    header, _, body = text.partition("\n")
    assert (
        read({"data.csv": header + ("\n" + body) * 200}).values
        == read({"data.csv": CLEAN + CLEAN.partition("\n")[2] * 199}).values
    )


FORMATS = {
    "a.json": FRAME.write_json(),
    "columns.json": json.dumps(FRAME.to_dict(as_series=False)),
    "wrapped.json": json.dumps({"version": 2, "rows": FRAME.to_dicts()}),
    "a.jsonl": FRAME.write_ndjson().replace("\n", "\r\n\r\n"),
    "cr.jsonl": FRAME.write_ndjson().replace("\n", "\r"),
    "a.parquet": parquet(FRAME.reverse()),
    "a.xlsx": workbook([["Notes"]], [["A title"], [], list(COLUMNS), *ROWS[:2], [], *ROWS[2:]]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_values(read, name):
    assert read({name: FORMATS[name]}).values == read({"data.csv": CLEAN}).values


@pytest.mark.parametrize(("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)])
def test_spss_and_stata_give_their_stored_codes(read, tmp_path, name, write):
    stored = pd.DataFrame({"who": [16.0, 17.0], "arm": [1.0, 2.0], "y": [2.5, -99.0], "done": [1.0, 2.0]})
    write(stored, str(tmp_path / name), variable_value_labels={"arm": {1: "first", 2: "second"}})
    columns = {
        "who": "id",
        "arm": ["1", "2"],
        "y": {"type": "number", "missing": "-99"},
        "done": {"type": "binary", "codes": {"2": "0"}},
    }
    table = read({name: (tmp_path / name).read_bytes()}, columns).main.frame
    assert table.select("who", "arm", "y", "done").rows() == [("16", "1", 2.5, 1), ("17", "2", None, 0)]


def test_names_fill_columns_and_files_stack(read):
    files = {
        "r/gpt_4_1.json": '{"m": {"eval.loss": [0.5]}}',
        "r/base_02.json": '{"m": {"eval.loss": [2]}}',
        "r/~$base_3.json": "x",
    }
    columns = {"model": ["gpt_4", "base"], "seed": "id", "y": {"type": "number", "from": "m.eval.loss.0"}}
    table = read(files, columns, path="r/{model}_{seed}.json").main.frame
    assert table.rows() == [("gpt_4", "1", 0.5), ("base", "02", 2.0)]


@pytest.mark.parametrize(
    ("cells", "pattern", "first"),
    [
        (["2026-04-03T12:00:00+02:00"], None, datetime(2026, 4, 3, 10)),
        (["03/04/2026 10:00", "13/04/2026 10:00"], None, datetime(2026, 4, 3, 10)),
        (["04/03/2026 10:00 AM", "04/13/2026 1:00 PM"], None, datetime(2026, 4, 3, 10)),
        (["03.04.2026"], None, datetime(2026, 4, 3)),
        (["3 April 2026"], None, datetime(2026, 4, 3)),
        (["03/04/2026"], "%d/%m/%Y", datetime(2026, 4, 3)),
    ],
)
def test_dates(read, cells, pattern, first):
    text = "y,at\n" + "".join(f"{index},{cell}\n" for index, cell in enumerate(cells))
    assert read({"d.csv": text}, {"at": {"type": "datetime", "format": pattern}}).main.frame["at"][0] == first


def zip_bomb():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", "")
        archive.filelist[0].file_size = 3_000_000_000
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "columns", "words"),
    [
        ("d.csv", "y;x\n1,234;a\n5;b\n", {}, "row 2, column y: '1,234' is ambiguous.*format: decimal_comma"),
        ("d.csv", "y;x\n1.234;2,5\n", {"x": "number"}, "'1.234' is ambiguous"),
        ("d.csv", "y,at\n1,03/04/2026\n", {"at": "datetime"}, "day and month.*format"),
        ("d.csv", "y,Y ,y\n1,2,3\n", {}, "repeated.*from"),
        ("d.csv", "Title\n\ny,x\n1,a\n\nten,b\n", {}, "d.csv, row 6, column y: 'ten' is not a number"),
        ("d.csv", "y\n1\ninf\n", {}, "'inf' is not a number"),
        (
            "d.csv",
            "y\n1\n11\n",
            {"y": {"type": "number", "range": [0, 10]}},
            r"row 3.*'11' is outside the range \[0, 10\]",
        ),
        ("d.csv", "y,ok\n1,2\n", {"ok": "binary"}, "'2' is not 0/1"),
        ("d.csv", "x,y\n" + "a,1\n" * 2000 + "a,1,5\n", {}, "row 2002: there are 3 fields.*decimal comma"),
        ("d.csv", 'x,y\na,1\n"b,2\nc,3\n', {}, "never closes"),
        ("d.csv", "x,why\n1,2\n", {}, "no column 'y'"),
        ("d.csv", "x,y\na,1\nb,2\nc,4\nTotal,7\n", {}, "row 5: this row sums up"),
        ("d.xlsx", workbook([["x", "y"], ["a", 1], ["b", 3], ["Mean", 2]]), {}, "row 4: this row sums up"),
        ("d.xlsx", workbook([["y"], [1]], [["y"], [2]]), {}, "Sheet1, Sheet2.*`sheet`"),
        ("d.xlsx", zip_bomb(), {}, "more than the limit"),
        ("d.jsonl", '{"y": 1}\n\n{"y": \n', {}, "row 3: this is not JSON"),
        ("d.parquet", "y\n1\n", {}, "cannot be read as parquet"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(read, name, content, columns, words):
    with pytest.raises(DataError, match=words):
        read({name: content}, columns)


@pytest.mark.parametrize(("style", "value"), [("decimal_comma", 1.234), ("decimal_point", 1234)])
def test_format_settles_an_ambiguous_number(read, style, value):
    assert read({"d.csv": "y;x\n1,234;a\n"}, {"y": {"type": "number", "format": style}}).main.frame["y"][0] == value


def test_an_lfs_pointer_is_absent_data(read):
    with pytest.raises(NoDataError, match="git lfs pull"):
        read({"d.csv": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"})


def test_a_long_table_is_sorted_as_a_short_one():
    index = pl.int_range(250_000, eager=True)
    table = pl.DataFrame(
        {"g": (index * 7 % 3).cast(pl.String).cast(pl.Enum(["2", "0", "1", "9"])), "y": index.sin().round(3)}
    )
    assert fingerprint(canonical(table)) == fingerprint(table.sort("g", "y"))


@pytest.mark.parametrize(
    ("packed", "cause"),
    [
        (gzip.compress(CLEAN.encode() * 500), "unpacks to more"),
        (gzip.compress(CLEAN.encode() * 500) + gzip.compress(b"\n"), "unpacks to more"),
        (gzip.compress(CLEAN.encode())[:-12], "ended before"),
    ],
    ids=["too large", "too large in parts", "cut short"],
)
def test_a_gzip_file_is_refused_by_its_cause(read, monkeypatch, packed, cause):
    monkeypatch.setattr("planlock.data.readers.packed.unpacked_limit", lambda content: 1000)
    with pytest.raises(DataError, match=cause):
        read({"data.csv.gz": packed})


def test_a_header_reaches_into_json_within_cells(read):
    cells = ['"{""Q0"": 4, ""Q1"": [""a"", ""b""]}"', "f", '"{""Q0"": 6}"']
    content = "y,response\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells))
    columns = {"q": {"type": "number", "from": "response.Q0"}, "t": {"type": "text", "from": "response.Q1.1"}}
    assert read({"d.csv": content}, columns).main.frame.sort("y").select("q", "t").rows() == [
        (4, "b"),
        (None, None),
        (6, None),
    ]
    with pytest.raises(DataError, match="no cell of 'response'"):
        read({"d.csv": content}, {"q": {"type": "number", "from": "response.Q7"}})
    with pytest.raises(DataError, match="row 4, column response"):
        read({"d.csv": content.replace("6}", "6")}, columns)


def test_files_can_be_ignored_and_rows_lie_under_a_path(read):
    files = {"a.json": '{"first": [{"y": 9}], "out": {"rows": [{"y": 1}, {"y": 2}]}}', "notes.json": "{"}
    assert read(files, {}, path="*.json", ignore="notes.*", rows="out.rows").main.frame["y"].to_list() == [1, 2]
    with pytest.raises(DataError, match="no list at out"):
        read(files, {}, path="a.json", rows="out")
