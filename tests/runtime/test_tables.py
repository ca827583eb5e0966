import datetime

import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter

from jaxmatch import InputError
from jaxmatch.runtime.numerals import read_number
from jaxmatch.runtime.streams import open_text
from jaxmatch.runtime.table_output import WRITERS, write_table
from jaxmatch.runtime.tables import read_table

HEADINGS = {"id": ["id", "编号"], "text": ["text", "内容"]}
EXPECTED = {"id": ["007", "8", "9"], "text": ["检查信号机", "添乘", "巡视道岔"]}
CLEAN = "id,text\n007,检查信号机\n8,添乘\n9,巡视道岔\n"


def read(source):
    return read_table(source, HEADINGS, ["id", "text"]).columns


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").rstrip(),
        "七月计划, 第一车间\n\n" + CLEAN.replace("8,", ",\n\n8,"),
        CLEAN.replace("id,text", " ID , 内容 ").replace("添乘", ' "添乘"'),
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read(tmp_path / "t.csv") == EXPECTED


def test_tables_in_memory():
    frame = pd.DataFrame(EXPECTED)
    for source in (EXPECTED, frame, pa.table(EXPECTED), frame.to_dict("records")):
        assert read(source) == EXPECTED
    gaps = pd.DataFrame({"id": [1, None], "text": [pd.Timestamp("2024-07-03"), "x"]})
    assert read(gaps) == {"id": ["1", ""], "text": ["2024-07-03", "x"]}


def test_a_carriage_return_does_not_end_the_row(tmp_path):
    write_table({"id": ["1"], "text": ["a\rb"]}, tmp_path / "t.tsv")
    assert read(tmp_path / "t.tsv") == {"id": ["1"], "text": ["a\nb"]}


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for first, last, column, text in ((0, 1, 0, "id"), (0, 1, 1, "text"), (2, 3, 1, "shared")):
            sheet.merge_range(first, column, last, column, text)
        sheet.write_column(2, 0, ["a", "b"])
    assert read(tmp_path / "t.xlsx") == {"id": ["a", "b"], "text": ["shared", "shared"]}


def test_a_workbook_gives_the_sheet_with_the_columns(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write(0, 0, "Cover")
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["Id", "Text"])
        sheet.write(3, 1, 12)
        sheet.write(3, 2, datetime.date(2024, 7, 3), book.add_format({"num_format": "yyyy/m/d"}))
    assert read(tmp_path / "t.xlsx") == {"id": ["12"], "text": ["2024-07-03"]}


@pytest.mark.parametrize("suffix", WRITERS)
def test_text_stays_text_in_every_format(tmp_path, suffix):
    texts = ["=1+1", "'=2", "{=A1}", "@x", "-y", 'a\tb\n"c", d', "检查 😀", "'plain"]
    columns = {"id": [f"0{n}" for n in range(len(texts))], "text": texts}
    path = tmp_path / f"t{suffix}"
    write_table(columns, path)
    assert read(path) == columns
    if suffix in (".csv", ".tsv"):
        assert "'=1+1" in path.read_text()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id;note\n1;x\n", "no column 'text'.*found: id, note"),
        ("t.csv", "", "no column"),
        ("t.csv", 'id,text\n1,"open\n2,x\n', "row 2: a quotation mark"),
        ("t.csv", "id,text\n1,a,b\n", "row 2: 3 cells"),
        ("t.csv", "id,text,text\n1,a,b\n", "two columns"),
        ("t.jsonl", '{"id": 1, "text": "a"}\n{"id"', "row 2: not JSON"),
        ("t.xlsx", "id,text", "workbook"),
        ("t.parquet", "id,text", "Parquet"),
    ],
)
def test_a_broken_table_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize("text", ["Nuë Délä-Taçgôfâ", "烽闯负骄", "é", "50 ㎡ № 4"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "t.csv").write_text(f"id,text\n1,{text}\n" + "2,Inspect the pumps\n" * 25, "utf-8")
    assert read(tmp_path / "t.csv")["text"][0] == text
    with open_text(tmp_path / "t.csv") as stream:
        assert text in stream.read()


@pytest.mark.parametrize("footer", ["合计,", "Total:", "```"])
def test_a_footer_is_no_row(tmp_path, footer):
    (tmp_path / "t.csv").write_text(CLEAN + footer, "utf-8")
    with pytest.warns(UserWarning, match="row 5"):
        assert read(tmp_path / "t.csv") == EXPECTED
    assert read({"id": ["Total"], "text": ["Sum up"]})["id"] == ["Total"]


def test_numbers_of_any_region():
    for cell in (
        "1250.5",
        "1250,5",
        "1,250.5",
        "1.250,5",
        "1\u202f250,5",
        "１２５０．５",
        "1'250.5",
    ):
        assert read_number(cell, "") == 1250.5
    assert [read_number(cell, "") for cell in ("0,125", "1.250", "1,2,3")] == [0.125, 1.25, None]
    with pytest.raises(InputError, match=r"row 2.*thousands or decimals"):
        read_number("1,250", "row 2")
