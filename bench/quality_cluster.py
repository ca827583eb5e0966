"""Clustering the seven Conference ontologies: python -m bench.quality_cluster [PLOT.svg]"""

import sys
import time
from statistics import fmean

import jax
import numpy as np

from bench.data import data_folder, print_table
from bench.quality_ontology import score, tasks
from jaxmatch import evaluate
from jaxmatch.alignment.decisions import Decisions
from jaxmatch.ontology import kmacc
from jaxmatch.ontology.clustering import cluster_scored, label_values
from jaxmatch.ontology.scoring import read_pool, score_pairs
from jaxmatch.ontology.settings import Scoring
from jaxmatch_kernels import ant_colony_moves, k_modes

SEEDS = range(20)


def full_matrix(graph):
    """The graph's distances as the n × n matrix that FasterPAM needs."""
    matrix = np.full((len(graph.indices),) * 2, graph.far, np.float32)
    rows, slots = np.nonzero(graph.indices >= 0)
    matrix[rows, graph.indices[rows, slots]] = graph.distances[rows, slots]
    return matrix


def searches(graph, values, k):
    """Functions from a seed to an objective."""

    def start(seed):
        seeded = k_modes.seed_centres(jax.random.key(seed), graph, np.int32(k))
        return k_modes.k_modes(graph, seeded, values)

    def without_ants(seed):
        state = ant_colony_moves.start(graph, np.asarray(start(seed).centres))
        while ant_colony_moves.try_centres(graph, state, np.arange(len(values))):
            pass
        return state.distance[:, 0].sum()

    found = {
        "K-Modes start": lambda seed: float(start(seed).objective),
        "KMACC": lambda seed: kmacc.kmacc(graph, values, k, seed).objective,
        "Swaps without ants": without_ants,
    }
    try:
        from kmedoids import fasterpam
    except ImportError:
        return found
    matrix = full_matrix(graph)
    return found | {"FasterPAM": lambda seed: fasterpam(matrix, k, random_state=seed, n_cpu=1).loss}


def compare(graph, values, k):
    objectives = {}
    for name, search in searches(graph, values, k).items():
        search(0)
        began = time.perf_counter()
        found = objectives[name] = np.array([search(seed) for seed in SEEDS])
        spread = f"{found.min():.2f} to {found.max():.2f}"
        milliseconds = 1000 * (time.perf_counter() - began) / len(SEEDS)
        yield k, name, f"{fmean(found):.2f}", spread, f"{milliseconds:.1f}"
    assert (objectives["KMACC"] <= objectives["K-Modes start"] * (1 + 1e-6)).all()


def plot(ks, curve, chosen, repaired, pairwise, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(pairwise, color="grey", linestyle="--", label="pairwise matching")
    axes.plot(ks, curve, label="k given")
    axes.axvline(chosen, color="C3", linewidth=0.8)
    axes.plot(chosen, repaired, "o", color="C3", label=f"k chosen ({chosen}), with repair")
    axes.set(xlabel="k", ylabel="F1 of the implied pairs", ylim=(0, 0.85))
    axes.legend(loc="lower center")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "k"}):
        figure.savefig(path, metadata={"Date": None})


def main(picture=None):
    folder = data_folder("ontology", "conference")
    pool = read_pool(sorted(folder.glob("*.owl")), None)
    scored = score_pairs(pool, Decisions(), None, Scoring())

    def cluster(k=None, seed=0):
        return cluster_scored(pool, scored, Decisions().rejected, k, Scoring().threshold, seed)

    def quality(clusters):
        return evaluate(clusters.pairs(), folder / "ra1")[:3]

    pairwise, clusters = score(tasks("conference")), cluster()
    chosen, mean = clusters.settings["k"], np.mean([quality(cluster(seed=s)) for s in SEEDS], 0)
    rows = [("Pairwise", *pairwise), (f"{clusters}", *quality(clusters)), ("20 seeds", *mean)]
    print_table(["", "Precision", "Recall", "F1"], rows)
    graph, values = kmacc.distance_graph(len(pool), scored.pairs), label_values(pool)
    rows = [row for k in (chosen, 400, 100) for row in compare(graph, values, k)]
    print_table(["k", "Search", "Mean objective", "Range", "ms"], rows)
    if picture:
        ks = range(400, len(pool), 10)
        plot(
            ks,
            [quality(cluster(k))[2] for k in ks],
            chosen,
            quality(clusters)[2],
            pairwise[2],
            picture,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
