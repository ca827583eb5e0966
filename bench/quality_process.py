"""Micro F1 of process matching on the contest's two collections.

python -m bench.quality_process [headline] [evidence] [paper] [alpha]
"""

import random
import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import combinations
from statistics import fmean

from bench.data import data_folder, print_table
from jaxmatch import Alignment, evaluate, match_processes
from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.alignment.references import Pair
from jaxmatch.process.readers import read_models
from jaxmatch.process.settings import PAPER_METHODS, Settings, Training, Weights

SETS = ("admissions", "births")


@cache
def load(name):
    folder = data_folder("process", name)
    return read_models([folder / "models"]), read_pairs(folder / "gold")


def sample(name, share, seed):
    gold = load(name)[1]
    return random.Random(seed).sample(gold, round(share * len(gold)))


def f1(name, share=0, seeds=5, **options):
    """The mean over random choices of the known pairs, scored on the others."""
    models, gold = load(name)
    return fmean(
        evaluate(match_processes(models, known=sample(name, share, seed), **options), gold).f1
        for seed in range(seeds if share else 1)
    )


def two_at_a_time(name, share=0):
    models, gold = load(name)

    def between(pair, two):
        return {end.id.partition("#")[0] for end in pair[:2]} == {f"http://{m.name}" for m in two}

    known = sample(name, share, 0)
    found = (
        match_processes(two, known=[pair for pair in known if between(pair, two)])
        for two in combinations(models, 2)
    )
    return evaluate(Alignment.join(found), gold).f1


def chained(name, share, seeds=5):
    """Pairs that follow from two known ones through a third model."""

    def score(known):
        partners = defaultdict(set)
        for source, target, _ in known:
            partners[source].add(target)
            partners[target].add(source)
        found = [
            Pair(a, b)
            for each in partners.values()
            for a, b in combinations(each, 2)
            if a.key.partition("#")[0] != b.key.partition("#")[0]
        ]
        return evaluate(found, load(name)[1], known=known).f1

    return fmean(score(sample(name, share, seed)) for seed in range(seeds))


def row(title, measure, *args, **options):
    return [title, *(measure(name, *args, **options) for name in SETS)]


def headline():
    yield row("auto, no known pairs", f1)
    yield row("auto, half known", f1, 0.5, seeds=10)
    yield row("chaining, half known", chained, 0.5, seeds=10)
    yield row("auto, two files at a time", two_at_a_time)
    yield row("auto, two files at a time, half known", two_at_a_time, 0.5)
    yield row("labels", f1, method="labels")


def evidence():
    yield row("auto", f1)
    yield row("without the encoder", f1, encoder="none")
    for kind in ("position", "lane", "neighbours", "agreement", "through_others", "group"):
        yield row(f"without {kind}", f1, settings=Settings(replace(Weights(), **{kind: 0})))
    for weight in (0.05, 0.2):
        settings = Settings(Weights(vectors=weight))
        yield row(f"with learned vectors at {weight}", f1, settings=settings)
        yield row("the same, half known", f1, 0.5, seeds=10, settings=settings)


def paper():
    for share in (0.5, 0.6, 0.7, 0.8, 0.9):
        for method in (*PAPER_METHODS, "auto"):
            yield row(f"{share:.0%} known, {method}", f1, share, method=method)
        yield row(f"{share:.0%} known, chaining", chained, share)


def alpha():
    for method in PAPER_METHODS:
        for value in (0, 1, 1.5, 2, 2.5):
            settings = Settings(training=Training(alpha=value))
            yield row(f"{method}, alpha {value}", f1, 0.5, method=method, settings=settings)


if __name__ == "__main__":
    for table in (headline, evidence, paper, alpha):
        if table.__name__ in (sys.argv[1:] or [table.__name__]):
            print_table([table.__name__, *SETS], table())
            print()
