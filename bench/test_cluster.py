"""The ant colony beside NumPy and the memory bus; KMACC beside FasterPAM, and at scale."""

import time

import numpy as np
import pytest

from bench.generated_ontologies import write_variants
from bench.quality_cluster import searches
from jaxmatch.alignment.decisions import Decisions
from jaxmatch.ontology import kmacc
from jaxmatch.ontology.clustering import label_values
from jaxmatch.ontology.scoring import read_pool, score_pairs
from jaxmatch.ontology.settings import Scoring
from jaxmatch.runtime.tiles import slices, spread
from jaxmatch_kernels.ant_colony import ColonySettings, iterate, lay_pheromone, update_pheromone
from jaxmatch_kernels.k_modes_graph import Neighbours

SETTINGS = ColonySettings()


def random_colony(concepts, width):
    """Every concept has `width` candidate centres."""
    rng = np.random.default_rng(0)
    distances = np.sort(3 * rng.random((concepts, width), np.float32), axis=1)
    graph = Neighbours(
        rng.integers(0, concepts, distances.shape, np.int32), distances, np.float32(4)
    )
    return lay_pheromone(graph, graph.indices[:, 1], SETTINGS)


def numpy_iteration(colony, rng):
    """The same iteration in whole-array operations; a binary search beats comparing all slots."""
    pheromone, closeness, attraction, choices = colony
    count, width = pheromone.shape
    weights = pheromone * attraction
    running = weights.cumsum(axis=1)
    draws = rng.random(choices.shape, np.float32)
    marks = (draws - SETTINGS.greed) * (running[:, -1:] / (1 - SETTINGS.greed))
    first = np.arange(0, count * width, width)[:, None]
    cells = np.repeat(first, SETTINGS.ants, axis=1)
    left = width
    while left > 1:
        cells += (running.take(cells + (left // 2 - 1)) <= marks) * (left // 2)
        left -= left // 2
    cells = np.where(marks < 0, first + weights.argmax(axis=1)[:, None], cells)
    choices[:] = cells - first
    visits = np.bincount(cells.ravel(), minlength=count * width).astype(np.float32)
    pheromone *= 1 - SETTINGS.evaporation
    pheromone += SETTINGS.deposit / SETTINGS.ants * closeness * visits.reshape(count, width)


@pytest.mark.parametrize("width", [13, 50])
def test_colony_iteration(race, size, width):
    concepts, rng = size(20_000, 2_000), np.random.default_rng(0)
    ours, theirs = random_colony(concepts, width), random_colony(concepts, width)
    iterate(ours, 0, 0, SETTINGS, spread)
    numpy_iteration(theirs, rng)
    np.testing.assert_allclose(ours.pheromone.mean(0), theirs.pheromone.mean(0), atol=1e-3)
    race(
        lambda: [iterate(ours, 0, step, SETTINGS, spread) for step in range(10)],
        {"NumPy": lambda: [numpy_iteration(theirs, rng) for _ in range(10)]},
        targets={"NumPy": 10},
        work=10,
        unit="iterations",
    )


def test_pheromone_update_against_bandwidth(race, report, size):
    """Far larger than the caches. The ceiling is an in-place addition of the same two tables."""
    colony = random_colony(size(1_000_000, 2_000), 50)
    iterate(colony, 0, 0, SETTINGS, spread)
    pheromone, closeness, _, choices = colony
    parts, rates = slices(len(choices), 50_000), (np.float32(0.9), np.float32(0.003))

    def update(rows):
        update_pheromone(pheromone[rows], closeness[rows], choices[rows], *rates)

    def add(rows):
        np.add(pheromone[rows], closeness[rows], out=pheromone[rows])

    seconds = race(
        lambda: list(spread(update, parts)), {"addition": lambda: list(spread(add, parts))}
    )
    ours = (3 * pheromone.nbytes + choices.nbytes) / seconds["jaxmatch"] / 1e9
    ceiling = 3 * pheromone.nbytes / seconds["addition"] / 1e9
    report("share of bandwidth", f"{ours:.1f} of {ceiling:.1f} GB/s, {ours / ceiling:.0%}")


def test_kmacc(race, report, size, tmp_path):
    pytest.importorskip("kmedoids")
    concepts = size(500, 30)
    pool = read_pool(write_variants(tmp_path, concepts, count=10), None)
    pairs = score_pairs(pool, Decisions(), None, Scoring(encoder="none")).pairs
    search = searches(kmacc.distance_graph(len(pool), pairs), label_values(pool), concepts * 5 // 4)
    names, seeds = ("K-Modes start", "KMACC", "FasterPAM"), range(size(20, 1))
    objectives = np.array([[search[name](seed) for seed in seeds] for name in names])
    assert (objectives[1] <= objectives[0]).all()
    for name, found in zip(names, objectives, strict=True):
        report(f"objective of {name}", f"mean {found.mean():.1f}, worst {found.max():.1f}")
    race(lambda: search["KMACC"](0), {"FasterPAM": lambda: search["FasterPAM"](0)}, unit="runs")


def test_large_collection(report, command, size, tmp_path):
    concepts, count = size(1_000, 30), size(50, 3)
    files = write_variants(tmp_path, concepts, count)
    began = time.perf_counter()
    megabytes = command("cluster", *files, "--encoder", "none", "-o", tmp_path / "found.tsv")
    figure = f"{time.perf_counter() - began:.1f} s, {megabytes:,.0f} MB"
    rows = [line.split("\t") for line in (tmp_path / "found.tsv").read_text().splitlines()[1:]]
    right = np.mean([row[1].partition("#")[2] == row[6].partition("#")[2] for row in rows])
    assert right > 0.9
    matrix = f"n x n floats take {4 * len(rows) ** 2 >> 20:,} MB"
    report(f"{len(rows):,} concepts of {count} ontologies", figure, matrix)
    report(
        "clusters; concepts with a right representative", f"{int(rows[-1][3]) + 1:,}; {right:.3f}"
    )
