"""Whatever is done to a file, a command gives a result, or one message and leaves its output."""

import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from jaxmatch.runtime.table_output import write_table
from jaxmatch.runtime.tables import read_table
from tests.records.conftest import GLOSSARY, TREE

EXAMPLES = Path(__file__).parents[1] / "examples"
ROUNDS = 60
OBO = '[Term]\nid: T:1\nname: book\nsynonym: "volume" EXACT []\n\n[Term]\nid: T:2\nis_a: T:1 ! x\n'
PROCESS = "process process/orders --encoder none"
ONTOLOGY = "ontology ontology/library.ttl {} --encoder none"
RECORDS = "records {} records/log.csv --encoder none"
HOWNET = RECORDS.format("records/plans.csv") + " --method hownet --hownet hownet"
QUERY = "--query process/orders/webshop.bpmn --encoder none"
CASES = {
    "ontology/bookshop.owl": ONTOLOGY,
    "ontology/indicators/绿色发展.csv": ONTOLOGY,
    "books.ttl": ONTOLOGY,
    "books.obo": ONTOLOGY,
    **dict.fromkeys(("records/plans.csv", "plans.xlsx", "plans.parquet", "plans.jsonl"), RECORDS),
    **dict.fromkeys(("known.rdf", "known.sssom.tsv", "known.tsv"), PROCESS + " --known {}"),
    **dict.fromkeys(("hownet/WHOLE.DAT", "hownet/glossary.dat"), HOWNET),
    **dict.fromkeys(("records/tagged.jsonl", "tagged.bio"), "tagger evaluate starter {}"),
    "graphs.model": "graphs predict {} graphs/unknown.csv",
    "graphs.index": "graphs nearest {} graphs/unknown.csv",
    "graphs/unknown.smi": "graphs predict graphs.model {}",
    "process.index": "process {} " + QUERY,
}


@pytest.fixture(scope="module")
def files(tmp_path_factory, cli):
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("damaged") / "files")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        plans = read_table("records/plans.csv", {"id": ["id"]}, ["id"])
        for suffix in ("xlsx", "parquet", "jsonl"):
            write_table(plans.columns | plans.others, f"plans.{suffix}")
        shutil.copy("ontology/library.ttl", "books.ttl")
        Path("hownet").mkdir()
        texts = {"books.obo": OBO, "hownet/WHOLE.DAT": TREE, "hownet/glossary.dat": GLOSSARY}
        for name, text in (texts | {"tagged.bio": "在 O\n北 B-PLACE\n京 E-PLACE\n\n" * 3}).items():
            Path(name).write_text(text, "utf-8")
        for line in (
            *(f"{PROCESS} -o known.{suffix}" for suffix in ("rdf", "sssom.tsv", "tsv")),
            f"{PROCESS} --index process.index",
            "graphs train graphs/molecules.csv --trees 2 -o graphs.model",
            "graphs index graphs/molecules.csv -o graphs.index",
        ):
            assert cli(*line.split()).exit_code == 0
        yield folder


def damaged(whole, draw):
    at, size = draw.randrange(len(whole)), draw.choice([1, 1, 4, 40])
    before, part, after = whole[:at], whole[at : at + size], whole[at + size :]
    return before + draw.choice([b"", after, draw.randbytes(len(part)) + after, 2 * part + after])


@pytest.mark.parametrize("name", CASES)
def test_a_result_or_one_message(files, cli, name):
    line = [*CASES[name].format(name).split(), "-q", "-o", "out.tsv"]
    path, output, draw = files / name, files / "out.tsv", random.Random(0)
    whole, statuses = path.read_bytes(), []
    for content in (*(damaged(whole, draw) for _ in range(ROUNDS)), whole):
        path.write_bytes(content)
        output.write_text("earlier")
        done = cli(*line)
        statuses.append(done.exit_code)
        if done.exit_code:
            assert done.stderr.startswith("Error: ") and output.read_text() == "earlier"
    assert (set(statuses), statuses[-1]) == ({0, 2}, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("process/orders/webshop.bpmn", "process {} process/orders --encoder none"),
        ("process/orders/bookshop.pnml", "process {} --index named.index " + QUERY),
        *((name, CASES[name]) for name in ("books.ttl", "records/plans.csv")),
    ],
)
def test_a_file_name_that_is_not_utf_8(files, cli, name, line):
    """Unzipping an archive from Chinese Windows leaves names in GBK."""
    copy = shutil.copy(name, os.fsdecode("计划".encode("gbk")) + Path(name).suffix)
    assert cli(*line.format(copy).split(), "-o", "named.parquet").exit_code == 0
    assert "\\xbc" in str(read_table("named.parquet", {"id": ["source_id"]}, ["id"]).others)
