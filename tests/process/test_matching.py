import shutil
from itertools import combinations, pairwise
from pathlib import Path

import pytest

from jaxmatch import InputError, evaluate, match_processes
from jaxmatch.process import Node, ProcessModel
from jaxmatch.process.collection import gatherings
from jaxmatch.process.settings import PAPER_METHODS, Settings, Weights

EXAMPLES = Path(__file__).parents[2] / "examples" / "process"
ORDERS, GOLD = EXAMPLES / "orders", EXAMPLES / "orders-gold.tsv"
SHOP, WHOLESALER = ORDERS / "webshop.bpmn", ORDERS / "wholesaler.bpmn"


def chain(name, *labels):
    ids = [f"{name}{n}" for n in range(len(labels))]
    return ProcessModel(name, tuple(map(Node, ids, labels)), tuple(pairwise(ids)))


def ids(alignment):
    return {(match.source_id, match.target_id) for match in alignment}


def test_a_collection_is_matched_without_known_pairs():
    found = match_processes(ORDERS)
    assert evaluate(found, GOLD).f1 > 0.85
    assert list(dict.fromkeys((m.source, m.target) for m in found)) == list(
        combinations(["bookshop", "webshop", "wholesaler"], 2)
    )
    assert found.settings["encoder"].endswith("all-MiniLM-L6-v2")
    assert {"label", "position", "neighbours", "agreement"} < set(found[0].evidence)


def test_chinese_labels_work_by_default():
    found = match_processes(
        EXAMPLES / "chinese" / "甲公司.bpmn", EXAMPLES / "chinese" / "乙公司.bpmn"
    )
    assert ids(found) == {(f"a{n}", f"b{n + (n > 5)}") for n in range(1, 8)}


def test_a_stranger_between_matching_neighbours_is_no_match():
    first = chain("a", "Receive order", "Check stock", "Ship goods")
    second = chain("b", "Receive order", "Water the plants", "Ship goods")
    assert ids(match_processes(first, second)) == {("a0", "b0"), ("a2", "b2")}


def test_the_flow_tells_repeated_labels_apart():
    labels = ["Draft", "Review", "Print", "Bind", "Review", "Deliver"]
    found = match_processes(chain("a", *labels), chain("b", *labels), encoder="none")
    assert ids(found) == {(f"a{n}", f"b{n}") for n in range(6)}


def test_equal_labels_match_wherever_they_stand():
    first, second = (
        chain("a", "Pay", "Cook", "Eat", "Wash"),
        chain("b", "Fly", "Land", "Rest", "Pay"),
    )
    assert ids(match_processes(first, second, encoder="none")) == {("a0", "b3")}


def test_opposites_and_other_numbers_are_no_match():
    first = chain("a", "Receive claim", "Approve claim", "Task 1", "Task 2", "Not paid")
    second = chain("b", "Receive claim", "Reject claim", "Task 1", "Task 3", "Paid")
    assert ids(match_processes(first, second)) == {("a0", "b0"), ("a2", "b2")}


def test_one_activity_can_match_several():
    first = chain("a", "Open case", "Check documents", "Pay")
    second = chain("b", "Open case", "Check documents for gaps", "Check documents for fraud", "Pay")
    assert {("a1", "b1"), ("a1", "b2")} < ids(match_processes(first, second))


def test_models_with_one_activity_or_none():
    models = [chain("a"), chain("b", "Pay"), chain("c", "Pay"), chain("d", "", "?")]
    assert ids(match_processes(models, encoder="none")) == {("b0", "c0")}
    assert "label" in match_processes(models[:2], encoder="none").columns
    assert ids(match_processes(models[1:3], encoder="none", method="direct")) == {("b0", "c0")}


def test_decisions_are_kept():
    found = match_processes(SHOP, WHOLESALER, known=[("archive", "w2")], rejected=[("pack", "w6")])
    assert [(m.source_id, m.target_id, m.score) for m in found if m.known] == [("archive", "w2", 1)]
    assert ("pack", "w6") not in ids(found) and ("invoice", "w8") in ids(found)


def test_known_pairs_chain_through_other_models():
    words = ["north", "quartz", "violin", "maple", "tiger"]
    models = [
        chain(name, "Start", word, "Finish") for name, word in zip("abcde", words, strict=True)
    ]
    known = [(f"{a}{n}", f"{b}{n}") for a, b in ("ac", "bc", "ad", "bd", "ce") for n in range(3)]
    assert ("a1", "b1") not in ids(match_processes(models, encoder="none"))
    assert ("a1", "b1") in ids(match_processes(models, encoder="none", known=known))


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_the_methods_of_the_paper_learn_their_anchors(method):
    labels = ["Receive order", "Check stock", "Pack goods", "Send invoice", "Archive"]
    found = match_processes(chain("a", *labels), chain("b", *labels), method=method, encoder="none")
    assert ids(found) == {(f"a{n}", f"b{n}") for n in range(5)}
    assert all(found.columns["anchor"])


def test_learning_without_any_anchor_is_refused():
    with pytest.raises(InputError, match="give --known"):
        match_processes(chain("a", "Fly"), chain("b", "Cook"), method="linear", encoder="none")


def test_learned_vectors_can_join_the_evidence():
    found = match_processes(ORDERS, settings=Settings(Weights(vectors=0.1)))
    assert max(found.columns["vectors"]) > 0.5


def test_top_k_lists_candidates_for_every_activity():
    found = match_processes(SHOP, WHOLESALER, top_k=3, encoder="none")
    assert len(found) == 9 * 3
    assert all(a.score >= b.score for a, b in pairwise(found) if a.source_id == b.source_id)


@pytest.mark.parametrize("sizes", [[5, 5], [0, 3, 0], [150] * 7, [900, 0, 20, 900, 0], [30] * 60])
def test_every_pair_of_a_repository_is_decided_once(sizes):
    meetings = list(gatherings(sizes))
    expected = [(i, j) for i, j in combinations(range(len(sizes)), 2) if sizes[i] and sizes[j]]
    assert sorted(pair for _, pairs in meetings for pair in pairs) == expected
    assert all(set(pair) <= set(members) for members, pairs in meetings for pair in pairs)


def test_the_command_writes_what_evaluate_reads(cli, tmp_path):
    piped = cli("process", ORDERS)
    assert cli("process", ORDERS, "-o", tmp_path / "found.tsv").exit_code == 0
    assert piped.stdout == (tmp_path / "found.tsv").read_text()
    assert piped.stdout.startswith("source\tsource_id\tsource_label\ttarget\ttarget_id\t")
    header, micro, _ = cli("evaluate", tmp_path / "found.tsv", GOLD).stdout.splitlines()
    assert float(dict(zip(header.split(), micro.split(), strict=True))["f1"]) > 0.85


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
        shutil.copy(SHOP, tmp_path / folder)
    found = match_processes(tmp_path / "old", tmp_path / "new", encoder="none")
    assert found[0].source == "old/webshop" and all(a == b for a, b in ids(found))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([SHOP], "two models"),
        ([SHOP, "absent.bpmn"], "absent.bpmn: No such file"),
        ([SHOP, GOLD], "XML"),
        ([ORDERS, "--known", SHOP], "no column"),
        ([ORDERS, "--device", "tpu:9"], "no device"),
        ([ORDERS, "--epochs", "0"], "at least 1"),
    ],
)
def test_bad_input_exits_2_and_leaves_the_output_alone(cli, tmp_path, arguments, message):
    (tmp_path / "out.tsv").write_text("earlier")
    result = cli("process", *arguments, "-o", tmp_path / "out.tsv")
    assert result.exit_code == 2 and message in result.stderr and result.stderr.count("\n") == 1
    assert (tmp_path / "out.tsv").read_text() == "earlier"


@pytest.mark.parametrize("arguments", [["--help"], ["evaluate", GOLD, GOLD]])
def test_light_commands_do_not_import_jax(python, arguments):
    program = """if True:
        import sys
        from jaxmatch.cli import jaxmatch
        jaxmatch(standalone_mode=False)
        print({"jax", "numba", "sklearn"} & set(sys.modules))
    """
    assert python(program, *arguments).endswith("set()\n")
