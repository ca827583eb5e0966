import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jaxmatch import InputError, evaluate, match_ontologies
from jaxmatch.ontology import Concept, Kind, Name, Ontology, meanings
from tests.ontology.sketches import EXAMPLES, sketch

LIBRARY, BOOKSHOP = EXAMPLES / "library.ttl", EXAMPLES / "bookshop.owl"


def matched(source, target, encoder="none", **options):
    if isinstance(source, str):
        source, target = sketch("a", source), sketch("b", target)
    found = match_ontologies(source, target, encoder=encoder, **options)
    return {(row.source_id, row.target_id) for row in found}


@pytest.mark.parametrize("method", ["auto", "pca", "pca-labels"])
def test_the_example_gives_its_gold_pairs(method):
    found = match_ontologies(LIBRARY, BOOKSHOP, encoder="none", method=method)
    assert evaluate(found, EXAMPLES / "gold.tsv").f1 >= (1 if method == "auto" else 0.9)
    assert pickle.loads(pickle.dumps(found)) == found
    if method == "pca":
        weights = found.settings["weights"]
        assert list(weights) == ["content", "distance", "attributes"]
        for row in found:
            total = sum(weights[name] * row.evidence[name] for name in weights)
            assert row.score == pytest.approx(total, abs=1e-3)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("HeadOfDepartment", "department_head"),
        ("hindlimb", "Hind limbs"),
        ("oesophagus tumour", "esophagus tumor"),
        ("third rib", "Rib III"),
        ("Café", "ＣＡＦＥ"),
        ("森林覆蓋率", "森林覆盖率"),
        ("Mercury (planet)", "mercury"),
        ("GIS", "geographic information system"),
        ("%", "%"),
    ],
)
def test_one_name_written_two_ways_matches(one, other):
    assert matched(f"{one}, stone", f"{other}, river") == {(one, other)}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("left anterior cerebral artery", "right anterior cerebral artery"),
        ("annual tax form 1040", "annual tax form 1041"),
        ("small cell lung carcinoma", "non-small cell lung carcinoma"),
        ("第二产业增加值比重", "第三产业增加值比重"),
        ("城镇居民人均可支配收入", "农村居民人均可支配收入"),
    ],
)
def test_near_names_of_different_things_do_not(one, other):
    assert matched(f"top, {one}<top", f"top, {other}<top") == {("top", "top")}


def test_parents_tell_equal_labels_apart():
    def table(first, second):
        rows = [
            ("f", "finance", ""),
            ("r", "river", ""),
            ("1", "bank", first),
            ("2", "bank", second),
        ]
        return [dict(zip(("id", "label", "parent"), row, strict=True)) for row in rows]

    assert matched(table("f", "r"), table("r", "f")) >= {("1", "2"), ("2", "1")}


def test_a_label_used_under_every_parent_finds_its_own_partner():
    def table(order):
        parents = [{"id": f"p{n}", "label": f"district {n}"} for n in range(40)]
        return parents + [{"id": n, "label": "other", "parent": f"p{order(n)}"} for n in range(40)]

    found = matched(table(lambda n: n), table(lambda n: 39 - n))
    assert found >= {(str(n), str(39 - n)) for n in range(40)}


def test_properties_match_by_their_domains_and_never_a_class():
    def ontology(name, *properties):
        relations = (
            Concept(id, [Name("name")], Kind.DATA_PROPERTY, domains=[domain])
            for id, domain in properties
        )
        return Ontology(name, [*sketch(name, "city, person").concepts, *relations])

    ours = ontology("a", ("p", "city"), ("q", "person"))
    assert matched(ours, ontology("b", ("r", "person"))) & {("p", "r"), ("q", "r")} == {("q", "r")}
    assert not matched(ours, sketch("b", "name"))


def test_repair_breaks_cycles_and_keeps_disjoint_classes_apart():
    crossed = "cat, dog<cat", "dog, cat<dog"
    assert (len(matched(*crossed)), len(matched(*crossed, repair=False))) == (1, 2)
    ours = sketch("a", "plant, animal, coral<plant", disjoint=[("plant", "animal")])
    theirs = sketch("b", "plant, animal, coral reef=coral<animal")
    assert matched(ours, theirs) == {("plant", "plant"), ("animal", "animal")}
    assert ("coral", "coral reef") in matched(ours, theirs, known=[("coral", "coral reef")])


@pytest.mark.parametrize("method", ["auto", "pca"])
def test_own_cycles_and_deep_chains_are_no_obstacle(method):
    assert len(matched(*["cat<dog, dog<cat, ox<dog"] * 2, method=method)) == 3
    chain = ", ".join(f"step {number}<step {number - 1}" for number in range(10_000))
    assert len(matched(chain, chain, method=method)) == 10_000


def test_decisions_override_scores_and_free_the_runner_up():
    ours, theirs = "car, lorry", "car, cars, truck"
    found = match_ontologies(
        sketch("a", ours),
        sketch("b", theirs),
        encoder="none",
        known=[("lorry", "truck")],
        rejected=[("a", "car", "b", "car")],
    )
    assert [(row.target_id, row.known) for row in found] == [("cars", False), ("truck", True)]


def test_a_background_lends_synonyms_and_tells_look_alikes_apart():
    ours, theirs = "lorry, ileum", "truck, ilium"
    assert matched(ours, theirs) == {("ileum", "ilium")}
    background = sketch("c", "truck=lorry, gut, bone, ileum<gut, ilium<bone")
    assert matched(ours, theirs, background=background) == {("lorry", "truck")}


def test_top_k_lists_candidates_best_first():
    ours, theirs = sketch("a", "red wine"), sketch("b", "red wine, wine, red rose, stone")
    found = match_ontologies(ours, theirs, encoder="none", top_k=2)
    assert [row.target_id for row in found] == ["red wine", "wine"]


def test_the_encoder_bridges_languages_and_skips_settled_labels(monkeypatch):
    class Dictionary:
        name, read = "dictionary", ()

        def encode(self, texts):
            Dictionary.read = texts
            axes = [{"猫": 0, "cat": 0, "狗": 1, "dog": 1}.get(text, 2) for text in texts]
            return np.eye(3, dtype=np.float32)[axes]

    monkeypatch.setattr(meanings, "choose_encoder", lambda *_: Dictionary())
    found = matched("猫, 狗, DNA", "cat, dog, fish, DNA", encoder="auto")
    assert found == {("猫", "cat"), ("狗", "dog"), ("DNA", "DNA")}
    assert "dna" not in Dictionary.read
    assert matched("cat", "cat", encoder="auto") == {("cat", "cat")}


def test_threads_and_the_order_of_the_sides_change_nothing():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: matched(LIBRARY, BOOKSHOP), range(4)))
    assert results == [{pair[::-1] for pair in matched(BOOKSHOP, LIBRARY)}] * 4


@pytest.mark.parametrize(
    "options", [{"method": "x"}, {"threshold": 2}, {"pca_weights": "variance"}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        matched("a", "b", **options)


def test_the_command_keeps_decisions_across_runs(cli, tmp_path):
    saved = tmp_path / "kept.sssom.tsv"
    run = ("ontology", LIBRARY, BOOKSHOP, "--encoder", "none")
    assert cli(*run, "-o", saved).exit_code == 0
    assert cli(*run, "--known", saved).stdout.count("\ttrue\t") == 13
    assert len(cli(*run, "--rejected", saved).stdout.splitlines()) < 4
    failed = cli("ontology", LIBRARY, tmp_path / "absent.owl", "-o", saved)
    assert failed.exit_code == 2 and "absent.owl" in failed.stderr
    assert evaluate(saved, EXAMPLES / "gold.tsv").f1 == 1


def test_without_an_encoder_jax_is_not_imported(python):
    program = (
        "import sys, jaxmatch; jaxmatch.match_ontologies(*sys.argv[1:], encoder='none');"
        "print('jax' in sys.modules)"
    )
    assert python(program, LIBRARY, BOOKSHOP).strip() == "False"
