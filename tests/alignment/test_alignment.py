import pickle

import numpy as np
import pytest

from jaxmatch import Alignment, InputError, evaluate, nearest
from jaxmatch.alignment.candidates import Entities, every_pair, nearest_pairs
from jaxmatch.alignment.decisions import decisions_between, read_decisions
from jaxmatch.alignment.selection import select

LEFT = Entities("left side", ["a 1", "a#2", "007"], ["=SUM(A1)", "<b>\x0b", "检查"])
RIGHT = Entities("right", ["007", "b2", "http://example.org/o#C"], ["x", "y", "z"])
SCORES = np.array([[0.9, 0.8, 0.1], [0.85, 0.2, 0.1], [0.1, 0.6, 0.7]])
FORMATS = [".tsv", ".csv", ".jsonl", ".parquet", ".xlsx", ".rdf", ".sssom.tsv"]


def chosen(*args, **options):
    candidates = every_pair(SCORES)
    found = candidates.take(select(candidates, *args, **options))
    return list(zip(found.sources.tolist(), found.targets.tolist(), strict=True))


def alignment(known=(False, False, False)):
    matches = every_pair(SCORES).take(np.array([0, 4, 8]))
    return Alignment.between(LEFT, RIGHT, matches, {"why": matches.scores}, np.array(known))


def test_each_kind_of_selection():
    assert chosen("1:1", 0.5) == [(0, 0), (2, 2)]
    assert chosen("1:n", 0.5) == [(0, 0), (0, 1), (2, 2)]
    assert chosen("n:1", 0.5) == [(0, 0), (1, 0), (2, 2)]
    assert chosen("m:n", 0.5) == [(0, 0), (0, 1), (1, 0), (2, 2), (2, 1)]
    assert chosen(top_k=2) == [(0, 0), (0, 1), (1, 0), (1, 1), (2, 2), (2, 1)]


def test_decisions_overrule_scores():
    assert chosen("1:1", 0.5, known=np.arange(9) == 2) == [(0, 2), (1, 0), (2, 1)]
    assert chosen("1:1", 0.5, rejected=np.arange(9) == 0) == [(0, 1), (1, 0), (2, 2)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_reads_back_as_decisions_and_as_gold(tmp_path, suffix):
    path = tmp_path / f"found{suffix}"
    alignment().save(path)
    assert decisions_between(LEFT, RIGHT, path).known.tolist() == [[0, 0], [1, 1], [2, 2]]
    assert decisions_between(RIGHT, LEFT, rejected=path).rejected.shape == (3, 2)
    assert evaluate(path, alignment()).f1 == evaluate(alignment(), path).f1 == 1


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_result_without_matches_scores_zero(tmp_path, suffix):
    Alignment.join([]).save(tmp_path / f"none{suffix}")
    assert evaluate(tmp_path / f"none{suffix}", alignment())[:3] == (0, 0, 0)


@pytest.mark.parametrize("suffix", [".tsv", ".xlsx", ".rdf"])
def test_pairs_marked_known_are_left_out_of_both_sides(tmp_path, suffix):
    alignment([True, False, False]).save(tmp_path / f"found{suffix}")
    assert evaluate(tmp_path / f"found{suffix}", alignment())[-3:] == (2, 2, 2)


def test_micro_and_macro_scores_ignore_direction():
    gold = [
        ("http://a#1", "http://b#1"),
        ("http://a#2", "http://b#2"),
        ("http://c#1", "http://a#1"),
    ]
    found = [("b", "1", "a", "1"), ("a", "1", "c", "1"), ("a", "2", "c", "2"), ("a", "3", "c", "3")]
    scores = evaluate(found, gold)
    assert scores[:3] == pytest.approx((2 / 4, 2 / 3, 4 / 7))
    assert scores[3:6] == pytest.approx(((1 + 1 / 3) / 2, (1 / 2 + 1) / 2, (2 / 3 + 1 / 2) / 2))
    with pytest.raises(InputError, match="share no id"):
        evaluate([("x", "1", "y", "1")], gold)


def test_row_numbers_without_names_keep_their_sides():
    found = [("plans", "1", "log", "2"), ("plans", "2", "log", "2")]
    assert evaluate(found, [("2", "1"), ("2", "2")]).correct == 1


def test_only_equivalences_count_in_alignment_rdf(tmp_path):
    cells = "".join(
        f"<map><Cell cid='{n}'><entity1 rdf:resource='http://a#{n}'/>"
        f"<entity2 rdf:resource='http://b#{n}'/><relation>{relation}</relation></Cell></map>"
        for n, relation in enumerate(["=", "&lt;", " = "])
    )
    (tmp_path / "gold.rdf").write_text(
        "<rdf:RDF xmlns='http://knowledgeweb.semanticweb.org/heterogeneity/alignment' xmlns:rdf="
        f"'http://www.w3.org/1999/02/22-rdf-syntax-ns#'><Alignment>{cells}</Alignment></rdf:RDF>"
    )
    assert evaluate([("a", "0", "b", "0"), ("a", "1", "b", "1")], tmp_path)[-3:] == (2, 2, 1)


def test_decisions_find_a_file_in_any_case_and_report_what_they_do_not_find():
    known = [("Left Side", "a 1", "RIGHT", "b2"), ("left side", "gone", "right", "b2")]
    with pytest.warns(UserWarning, match="1 pairs are not between these inputs.*gone"):
        assert decisions_between(LEFT, RIGHT, known).known.tolist() == [[0, 1]]


def test_unusable_decisions_are_explained():
    with pytest.raises(InputError, match="both known and rejected"):
        decisions_between(LEFT, RIGHT, [("a 1", "b2")], [("b2", "a 1")])
    with pytest.raises(InputError, match="none of its ids"):
        decisions_between(LEFT, RIGHT, [("p", "q")])
    with pytest.raises(InputError, match="add the columns"):
        read_decisions([LEFT, RIGHT, LEFT._replace(name="third")], [("007", "b2")])


def test_rows_frames_and_the_notebook_view():
    found = pickle.loads(pickle.dumps(alignment()))
    assert found.rows[2].source_label == "检查" and found[2].evidence == {"why": 0.7}
    assert found.to_pandas()["score"].tolist() == [0.9, 0.2, 0.7]
    assert "&lt;b&gt;" in found._repr_html_() and "<b>" not in found._repr_html_()


@pytest.mark.parametrize(("queries", "items", "k"), [(0, 5, 2), (3, 5, 5), (300, 140_001, 4)])
def test_nearest_is_exact(queries, items, k):
    rng = np.random.default_rng(items)
    a, b = rng.integers(-50, 50, (queries, 3)), rng.integers(-50, 50, (items, 3))
    scores, indices = nearest(a.astype(np.float64), b, k)
    every = a[:20] @ b.T
    assert scores.shape == indices.shape == (queries, k)
    np.testing.assert_array_equal(indices[:20], np.argsort(-every, kind="stable")[:, :k])
    np.testing.assert_array_equal(scores[:20], np.take_along_axis(every, indices[:20], 1))


@pytest.mark.parametrize(
    ("queries", "k", "message"),
    [
        ([[np.nan, 0]], 1, "NaN"),
        ([[1e300, 0]], 1, "too large"),
        ([[3e38, 3e38]], 1, "too large"),
        ([1, 0], 1, "2 axes"),
        ([[1, 0, 0]], 1, "width"),
        ([[1, 0]], 4, "number of items"),
    ],
)
def test_nearest_refuses_bad_arrays(queries, k, message):
    with pytest.raises(InputError, match=message):
        nearest(queries, np.ones((3, 2)), k)


def test_candidates_are_sought_from_both_sides():
    found = nearest_pairs(np.float32([[1, 0]]), np.float32([[1, 0], [0.5, 0]]), 1)
    assert found.targets.tolist() == [0, 1]
