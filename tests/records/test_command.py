import csv
import io
import runpy
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from jaxmatch import match_records
from jaxmatch.runtime.table_output import write_table

EXAMPLES = Path(__file__).parents[2] / "examples"
PLANS, LOG = EXAMPLES / "records/plans.csv", EXAMPLES / "records/log.csv"
MATCHED = ["R01", "R03", "R04", "R06", "R08", "R10", "R11"]


def rows(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


@pytest.fixture
def records(cli):
    return lambda *args: cli("records", *args, "--encoder", "none")


def test_the_summary(records, tmp_path):
    done = records(PLANS, LOG, "--summary", tmp_path / "s.csv")
    assert sorted(row["target_id"] for row in rows(done.stdout, "\t")) == MATCHED
    summary = rows((tmp_path / "s.csv").read_text("utf-8-sig"))

    def section(name, *columns):
        return [" ".join(map(row.get, columns)) for row in summary if row["section"] == name]

    assert section("items", "plan_id", "item", "quota", "count", "status") == [
        "P01 1 2 2 done", "P02 1 4 2 partly done", "P03 1 1 0 missed",
        "P04 1 2 2 done", "P05 1 1 1 done", "P05 2 1 0 missed",
    ]  # fmt: skip
    assert section("people", "person", "rate") == ["Maria Lopez 0.5714", "王伟 0.75"]
    assert section("unplanned", "record_id") == ["R02", "R05", "R07", "R09", "R12"]
    assert section("wrong_claims", "record_id", "plan_id") == [
        "R02 P01",
        "R05 P02",
        "R09 P04",
        "R12 P05",
    ]
    records(PLANS, LOG, "--summary", tmp_path / "s.xlsx")
    workbook = CalamineWorkbook.from_path(tmp_path / "s.xlsx")
    assert workbook.sheet_names == ["items", "people", "unplanned", "wrong_claims"]
    assert workbook.get_sheet_by_name("items").to_python()[1][-1] == "R01; R03"


@pytest.mark.parametrize("form", [".xlsx", ".parquet", ".jsonl", ".tsv", "gb18030", "utf-16"])
def test_every_form_of_table_gives_the_same_result(tmp_path, form):
    log = rows(LOG.read_text("utf-8"))
    headings = {
        "id": "编号",
        "person": "姓名",
        "date": "日期",
        "text": "写实内容",
        "plan_id": "计划编号",
    }
    columns = {heading: [row[name] for row in log] for name, heading in headings.items()}
    columns["日期"] = [f"2024年7月{int(day[-2:])}日" for day in columns["日期"]]
    path = tmp_path / f"log{form if form[0] == '.' else '.csv'}"
    if form[0] == ".":
        write_table(columns, path)
    else:
        lines = [["七月写实"], [], columns, *zip(*columns.values(), strict=True), []]
        path.write_bytes("\r\n".join(map(";".join, lines)).encode(form))
    found, expected = (match_records(PLANS, each, encoder="none") for each in (path, LOG))
    assert (found.columns, found.summary.tables()) == (expected.columns, expected.summary.tables())


def test_other_headings_and_the_optional_columns(records, tmp_path):
    (plans := tmp_path / "p.csv").write_text(
        "Key,Job,Site,Start,End,Quota\n007,Check the pumps,Dock 1,01/07/2024,09/07/2024,2\n"
    )
    (log := tmp_path / "l.csv").write_text(
        "id,text,site,date,plan_id\n1,Pumps checked,Dock 1,2024-07-09,7\n"
        "2,Pumps checked,Dock 2,2024-07-09,9\n3,Pumps checked,Dock 1,2024-07-10,\n"
    )
    named = "--plan-column", "id=Key", "--plan-column", "text=Job"
    assert "Headings found: Key, Job, Site" in records(plans, log).stderr
    assert "p.csv, row 2: cannot read the start '01/07/2024'" in records(plans, log, *named).stderr
    records(plans, log, *named, "--date-order", "dmy", "--summary", tmp_path / "s.csv")
    item, *_, claim = rows((tmp_path / "s.csv").read_text())
    assert (item["plan_id"], item["status"], item["records"]) == ("007", "partly done", "1")
    assert (claim["record_id"], claim["status"]) == ("2", "no such plan")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,text\n1,a\n1,b", "row 3: the id '1' is also in row 2"),
        ("id,text\n,a", "row 2: the id is empty"),
        ("id,text,quota\n1,a,many", "row 2: the quota 'many'"),
        ("id,text,start,end\n1,a,2024-07-09,2024-07-01", "row 2: the plan ends before"),
        ("id,text\n1," + "a" * 40_000, "longer than the limit"),
    ],
    ids=range(5),
)
def test_bad_plans_leave_earlier_output_alone(records, tmp_path, text, cause):
    (plans := tmp_path / "p.csv").write_text(text)
    (out := tmp_path / "out.tsv").write_text("earlier")
    done = records(plans, LOG, "-o", out)
    assert (done.exit_code, out.read_text()) == (2, "earlier")
    assert cause in done.stderr


def test_the_summary_never_replaces_an_input(records, tmp_path):
    (log := tmp_path / "log.csv").write_bytes(LOG.read_bytes())
    assert records(PLANS, log, "--summary", log).exit_code == 2
    assert log.read_bytes() == LOG.read_bytes()


def test_the_data_frame_example():
    done = runpy.run_path(str(EXAMPLES / "records_frames.py"))
    assert done["matches"]["target_id"].tolist() == ["R1", "R3"]
    assert done["items"]["status"].tolist() == ["partly done", "done"]


def test_the_crf_example():
    assert runpy.run_path(str(EXAMPLES / "crf_loss.py"))["main"]() > 0.95
