import pickle
import shutil

import pytest

from jaxmatch import InputError, cluster_concepts
from jaxmatch.ontology import read_ontology
from tests.ontology.sketches import EXAMPLES, sketch

INDICATORS = EXAMPLES / "indicators"
PETS = [
    sketch("a", "animal, dog<animal, cat<animal"),
    sketch("b", "animal, dogs<animal, cat<animal"),
    sketch("c", "animal, dog<animal, horse<animal"),
]


def labels(clusters):
    return {tuple(member.label for member in group) for group in clusters.groups()}


@pytest.fixture(scope="module")
def indicators():
    return cluster_concepts(INDICATORS, encoder="none")


def test_indicator_systems_become_one_set_of_concepts(indicators):
    found = set(map(frozenset, labels(indicators)))
    assert {"人均地区生产总值", "人均GDP", "人均生产总值"} in found
    assert {"城镇居民人均可支配收入"} in found and {"第二产业增加值占比"} in found
    assert all(len({m.source for m in group}) == len(group) for group in indicators.groups())
    assert indicators.settings["objective"] <= indicators.settings["start"]
    assert pickle.loads(pickle.dumps(indicators)) == indicators
    assert indicators == cluster_concepts(sorted(INDICATORS.iterdir())[::-1], encoder="none")


def test_the_most_frequent_label_represents_its_cluster():
    clusters = cluster_concepts(PETS, encoder="none")
    assert labels(clusters) == {("animal",) * 3, ("dog", "dogs", "dog"), ("cat",) * 2, ("horse",)}
    assert {m.representative for m in clusters if m.label == "dogs"} == {"dog"}
    assert len(clusters.pairs()) == 7 and len(clusters.to_pandas()) == 9


@pytest.mark.parametrize("k", [1, 2, 4, 7, 9])
def test_a_given_k_is_met_exactly(k):
    clusters = cluster_concepts(PETS, k, encoder="none")
    assert (clusters.count, len(clusters)) == (k, 9)


def test_known_pairs_join_and_rejected_ones_part():
    clusters = cluster_concepts(
        PETS,
        encoder="none",
        known=[("a", "cat", "c", "horse")],
        rejected=[("a", "dog", "c", "dog")],
    )
    number = {member[:2]: member.cluster for member in clusters}
    assert number["a", "cat"] == number["c", "horse"]
    assert number["a", "dog"] != number["c", "dog"]


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".rdf"])
def test_the_merged_hierarchy_reads_back_from_skos(indicators, tmp_path, suffix):
    indicators.save(tmp_path / f"merged{suffix}")
    concepts = {c.label: c for c in read_ontology(tmp_path / f"merged{suffix}").concepts}
    assert len(concepts) == indicators.count
    assert concepts["森林覆盖率"].parents == [concepts["生态环境"].id]
    assert "生态环境质量" in [name.text for name in concepts["生态环境"].names]


def test_skos_has_no_cycle_where_an_input_has(tmp_path):
    ontologies = [sketch("a", "cat<dog, dog<cat"), sketch("b", "ox")]
    cluster_concepts(ontologies, encoder="none").save(tmp_path / "merged.ttl")
    assert (tmp_path / "merged.ttl").read_text().count("skos:broader") == 1


@pytest.mark.parametrize(
    ("ontologies", "options", "message"),
    [
        (PETS, {"k": 10}, "from 1 to"),
        (PETS[:1], {}, "takes 2 to"),
        (PETS, {"k": 2, "known": []}, "fixed k"),
    ],
)
def test_bad_requests_are_refused(ontologies, options, message):
    with pytest.raises(InputError, match=message):
        cluster_concepts(ontologies, encoder="none", **options)


def test_the_command_writes_a_row_a_concept_and_spares_its_inputs(cli, indicators, tmp_path):
    folder = shutil.copytree(INDICATORS, tmp_path / "systems")
    header, *rows = cli("cluster", folder, "--encoder", "none").stdout.splitlines()
    assert header.split("\t")[:5] == ["source", "id", "label", "cluster", "representative"]
    assert len(rows) == len(indicators)
    assert cli("cluster", folder, "-o", next(folder.iterdir())).exit_code == 2
