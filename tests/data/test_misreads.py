"""Files that invite a silent misreading. Each gives the right values, or a refusal that names the cause."""

import io
import sys
import types
from datetime import datetime, time, timedelta

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from planlock.core.errors import DataError
from support import analyse, plan_of

TRIAL = {"who": "id", "arm": ["a", "b"]}
YS = [3.5, 4.25, 2.0, 6.5, 5.0, 7.75]  # their sum is 29, their mean 4.833 and their SD 2.078
ROWS = "".join(f"p{index},{'ab'[index % 2]},{y}\n" for index, y in enumerate(YS))
CSV = "who,arm,y\n" + ROWS


def ys(data):
    return sorted(data.main.frame["y"].to_list(), key=lambda y: (y is None, y))


@pytest.mark.parametrize("repeats", [1, 2000])
def test_the_size_of_a_file_changes_nothing(read, repeats):
    rows = '1, plain , 2\n2,  "a, b" ,-nan\n3,5" disk, +4\n4,"Go" he said,\n'
    table = read({"d.csv": "who, note, y\n" + rows * repeats}, {"note": "text"}).main.frame
    assert dict(table.select("note", "y").rows()) == {'"Go" he said': None, '5" disk': 4, "a, b": None, "plain ": 2}


@pytest.mark.parametrize(
    "text",
    [
        f"Here are the data:\n\n```csv\n{CSV}```\n\nTell me, if you like, what to do next, or stop.\n",
        CSV + "```\n",
        CSV + "\nNotes\np3 came late, and left early\n",
        CSV + "Exported on 3 May,,\n# by the lab\n",
        CSV.replace("y\n", "y,checked\n") + ",,,yes\n,,,yes\n",
        CSV.replace(",", "  "),
        CSV.replace(",", "\t") + "\n\nSource: our lab\n",
    ],
    ids=["fenced", "closing fence", "notes", "notes without a gap", "undeclared cells", "aligned", "tabs"],
)
def test_rows_that_are_no_observations_are_passed_over(read, text):
    assert read({"d.csv": text}, TRIAL, unit="who").values == read({"d.csv": CSV}, TRIAL, unit="who").values


@pytest.mark.parametrize(
    "foot",
    ["Mean,,4.83", "M,,4.83\nSD,,2.08", "\nSD,,2.08", "Total:,,31", "Mittelwert,,4.833", ",,4.83", "N,,6", "Avg,a,5"],
)
def test_a_summary_under_the_table_is_refused(read, foot):
    with pytest.raises(DataError, match=r"row [89]: this row sums up"):
        read({"d.csv": CSV + foot + "\n"}, TRIAL)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (CSV + "p6,,\n", TRIAL),  # dropped out
        (CSV + ",a,5\n", TRIAL),  # has no id
        ("sex,y\nF,3\nF,5\nF,4\nF,4\nF,3\nF,5\nM,4\n", {}),
        ("name,y\nAnn Lee,1\nBo Chen,2\nCy Day,3\nDi Fox,4\nEd Gray,5\nFay Hill,6\nGus Ives,\n", {"name": "id"}),
        ("pool,y\ncls,1\ncls,2\ncls,3\ncls,4\ncls,5\ncls,3\nmean,3\n", {"pool": ["cls", "mean"]}),
        ('who,note,y\n1,"One,\ntwo, three",1\n' + "2,,2\n" * 6, {"who": "id", "note": "text"}),
        ("who,y,note\n1,5\n2,6,late\n3,7\n4,8\n5,120,\n6,1\n7,2\n", {"who": "id"}),
    ],
    ids=["dropout", "no id", "M is a sex", "names", "mean is a level", "two lines", "short rows"],
)
def test_an_odd_last_row_is_still_an_observation(read, text, columns):
    assert read({"d.csv": text}, columns).main.frame.height == 7


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('who,y,note\np1,1,"so\np2,2,ok\np3,3,"so\n', "line 2: a quote opens"),
        ('who\ty\tnote\np1\t1\t"so\np2\t2\tok\np3\t3\tsix feet 2"\n', "row 2: a quote opens here"),
        ("who,y,note\np1,990,\np2,1,260,\n", "row 3: there are 4 fields"),
        ("who,y,note\np1,1,990,\np2,1,260,\n", "row 2: there are 4 fields"),
        ("who,y,note\np1,990\np2,1,260\n", "row 3: there are 3 fields where other rows have fewer"),
        ("who  y  z\np1   1  5\np2      6\n", "row 3: there are 2 fields.*write NA"),
        ("who;y\np1;945\np2;1.260\n", "row 3, column y: '1.260' is ambiguous"),
        ("who\ty\np1\t945\np2\t1.260\n", "row 3, column y: '1.260' is ambiguous"),
        ("who,y\np1,11¹\n", "'11¹' is not a number"),
        ("who,y\np1,2½\n", "'2½' is not a number"),
        ("who,y\nNA,1\n", "'NA' is ambiguous"),
        ("SQLite format 3\0\x10\0\1", "not a text file"),
        ("who,y\nGenève,1\nOrléans,2\n".encode("mac_roman"), "`encoding`"),
    ],
    ids=lambda value: "",
)
def test_what_could_shift_or_vanish_is_refused(read, monkeypatch, text, words):
    monkeypatch.setitem(sys.modules, "chardet", types.SimpleNamespace(detect=lambda content: {"encoding": "MacRoman"}))
    with pytest.raises(DataError, match=words):
        read({"d.csv": text}, {"who": "id"})


@pytest.mark.parametrize("text", ["who;y\np1;0.945\np2;1.260\n", "who\ty\np1\t2.945\np2\t1.260\n"])
def test_a_point_is_decimal_where_the_file_shows_it(read, text):
    assert 1.26 in ys(read({"d.csv": text}))


@pytest.mark.parametrize(
    ("name", "text", "column", "value"),
    [
        ("d.csv", "who,y\nNA,1\n", {"missing": "NA"}, None),
        ("d.csv", "who,y\nNA,1\n", {"codes": {"NA": "NA"}}, "NA"),
        ("d.json", '[{"who": "NA", "y": 1}]', {}, "NA"),
    ],
)
def test_the_id_na_is_settled_by_the_plan_or_the_format(read, name, text, column, value):
    assert read({name: text}, {"who": {"type": "id", **column}}).main.frame["who"][0] == value


def test_the_plan_may_name_the_encoding(read):
    data = read({"d.csv": "кто,y\nЮля,1\n".encode("cp1251")}, {"кто": "id"}, encoding="Windows-1251")
    assert data.main.frame["кто"][0] == "Юля"


@pytest.mark.parametrize(
    ("copy", "text"), [("d (1).csv", CSV), ("d - Copy.csv", CSV + "p9,a,1\n"), ("d 2.csv", CSV.replace("\n", "\r\n"))]
)
def test_a_second_download_is_not_counted_twice(read, copy, text):
    with pytest.raises(DataError, match=r"repeats the rows of d\.csv"):
        read({"d.csv": CSV, copy: text}, path="*.csv")


def test_numbered_files_with_rows_of_their_own_are_stacked(read):
    assert ys(read({"d.csv": "y\n1\n", "d (1).csv": "y\n2\n", "e.csv": "y\n1\n"}, path="*.csv")) == [1, 1, 2]


def seen_at(read, text, pattern=None):
    return read({"d.csv": f"y,at\n1,{text}\n"}, {"at": {"type": "datetime", "format": pattern}}).main.frame["at"][0]


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("2090/03/20 3:30:00 PM GMT-5", None),
        ("2090/03/21 2:00:00 AM GMT+5:30", None),
        ("Mon Mar 20 2090 15:30:00 GMT-0500 (Eastern Standard Time)", None),
        ("20 March 2090 21:30 UTC+01", None),
        ("2090-03-20 15:30 EST", None),
        ("20.03.2090 22:30 CEST", "%d.%m.%Y %H:%M %Z"),
        ("20/03/2090 20:30Z", None),
    ],
)
def test_a_zone_means_the_same_on_every_machine(read, text, pattern):
    assert seen_at(read, text, pattern) == datetime(2090, 3, 20, 20, 30)


@pytest.mark.parametrize(
    ("text", "pattern", "words"),
    [
        ("2090-03-20 15:30 CST", None, "CST is not the name of one zone"),
        ("25/03/65", None, "two digits"),
        ("3 Mar 27", None, "two digits"),
        ("25/03/65", "%d/%m/%y", "either century"),
    ],
)
def test_a_zone_or_a_century_is_not_guessed(read, text, pattern, words):
    with pytest.raises(DataError, match=words):
        seen_at(read, text, pattern)


def workbook(fill):
    book = xlsxwriter.Workbook(content := io.BytesIO())
    fill(book, book.add_worksheet())
    book.close()
    return {"d.xlsx": content.getvalue()}


def test_every_row_of_a_merged_cell_gets_its_value(read):
    def fill(book, sheet):
        sheet.merge_range("B1:C1", "A title")
        sheet.write_row("B2", ["arm", "y"])
        sheet.merge_range("B3:B4", "a")
        sheet.merge_range("B5:B6", "b")
        sheet.write_column("C3", [1, 2, 3, 0.1 + 0.2])

    table = read(workbook(fill), {"arm": ["a", "b"]}).main.frame
    assert table.rows() == [("a", 1), ("a", 2), ("b", pytest.approx(0.3)), ("b", 3)]


@pytest.mark.parametrize(("value", "words"), [("#DIV/0!", "#DIV/0!"), (0, "never computed")])
def test_a_cell_without_a_value_is_invalid(read, value, words):
    def fill(book, sheet):
        sheet.write_column("A1", ["who", "p1", "p2"])
        sheet.write_column("B1", ["y", 1])
        sheet.write_formula("B3", "=B2/0", None, value)

    with pytest.raises(DataError, match=f"row 3, column y.*{words}"):
        read(workbook(fill))
    assert ys(read(workbook(fill), invalid="missing")) == [1, None]


def test_a_duration_is_its_seconds(read, tmp_path):
    def fill(book, sheet):
        sheet.write("A1", "y")
        sheet.write_datetime("A2", time(0, 1, 30), book.add_format({"num_format": "h:mm:ss"}))
        sheet.write_datetime("A3", timedelta(hours=25), book.add_format({"num_format": "[h]:mm:ss"}))

    pyreadstat.write_sav(pd.DataFrame({"y": [90.0, 90000]}), str(tmp_path / "a.sav"), variable_format={"y": "TIME8"})
    pl.DataFrame({"y": [timedelta(seconds=90), timedelta(hours=25)]}).write_parquet(tmp_path / "a.parquet")
    others = ({name: (tmp_path / name).read_bytes()} for name in ("a.sav", "a.parquet"))
    assert [ys(read(files)) for files in (workbook(fill), *others)] == [[90, 90000]] * 3


def test_a_short_float_in_stata_is_the_number_as_typed(read):
    pd.DataFrame({"y": [2.3, 0.1]}, dtype="float32").to_stata(content := io.BytesIO(), write_index=False)
    assert ys(read({"d.dta": content.getvalue()})) == [0.1, 2.3]


RESPONSES = {
    "Status": ["Survey Preview", "IP Address", "0", "8", "Imported"],
    "ResponseId": [f"R_{k}" for k in range(5)],
}


def test_previews_and_spam_are_a_step_of_the_flow():
    plan = plan_of({"ResponseId": "id", "y": "number"}, {"test": "one_sample_t"}, sample={"collected": 3})
    analysis = analyse(plan, RESPONSES | {"y": ["test", "1", "2", "9", "6"]})
    assert [(step.step, step.rows) for step in analysis.flow] == [("read", 5), ("disowned", 3)]
    assert (analysis.comparisons[0].estimate.value, analysis.deviations) == (3, ())


def test_a_plans_own_rule_on_status_is_left_to_it(read):
    text = pl.DataFrame(RESPONSES | {"y": range(5)}).write_csv()
    rule = {"exclude": "Status = 'Survey Preview'"}
    assert read({"d.csv": text}, {"Status": "text"}, prepare=[rule]).main.frame.height == 5
    assert read({"d.csv": text}, {"Status": "text"}).main.frame.height == 3


def test_qualtrics_workbook_has_its_questions_in_the_second_row(read):
    def fill(book, sheet):
        rows = [["Status", "ResponseId", "y"], ["Antworttyp", "Antwort-ID", "Wie viel?"], [0, "R_1", 4], [1, "R_2", 5]]
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)

    assert ys(read(workbook(fill))) == [4]


def test_qualtrics_zone_z_is_utc(read):
    text = 'at,y\nStart,Y\n"{""ImportId"":""startDate"",""timeZone"":""Z""}",y\n2090-01-01 10:00:00,1\n'
    assert read({"d.csv": text}, {"at": "datetime"}).main.zones == {"at": "UTC"}
