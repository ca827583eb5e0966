"""HowNet similarity against people's ratings: `python -m bench.quality_hownet`."""

from itertools import product
from types import SimpleNamespace

import numpy as np
from scipy.stats import pearsonr, spearmanr

from bench.data import data_folder, print_table
from jaxmatch.ontology.measures import _attributes, weigh
from jaxmatch.ontology.model import Attribute
from jaxmatch.records import HowNet
from jaxmatch_kernels.attributes import attribute_similarity
from jaxmatch_kernels.taxonomy import content_similarity, distance_similarity
from jaxmatch_kernels.taxonomy_index import build_taxonomy

RATED = {"MC30": ("mc30_zh.tsv", 1), "COS960": ("COS960_all.txt", 0), "PKU-500": ("pku-500.csv", 1)}


def pairs(path, skip=0):
    rows = [line.split() for line in path.read_text("utf-8-sig").splitlines()[skip:]]
    a, b, ratings = zip(*(row[:3] for row in rows if row), strict=True)
    return a, b, np.array(ratings, float)


def ontology_measures(lexicon, a, b):
    """Ye et al.'s measures and fusions, each for its best pair of senses, and the pairs scored.

    A sense sits in the taxonomy at its first sememe, and its other sememes are its attributes.
    """
    numbers = {name: n for n, name in reversed(list(enumerate(lexicon.names)))}
    edges = np.array([edge for edge in enumerate(lexicon.parents) if edge[0] != edge[1]]).T
    taxonomy, concepts, nodes = build_taxonomy(len(lexicon.names), *edges), [], []

    def placed(word):
        first = len(concepts)
        for sense in lexicon.senses(word):
            if sense.first and sense.first[0][1] in numbers:
                members = sense.others + sense.relations + sense.symbols
                attributes = [Attribute(name, key) for key, name in members]
                concepts.append(SimpleNamespace(label=word, attributes=attributes))
                nodes.append(numbers[sense.first[0][1]])
        return range(first, len(concepts))

    senses = [
        (n, *pair)
        for n, words in enumerate(zip(a, b, strict=True))
        for pair in product(*map(placed, words))
    ]
    owners, left, right = np.array(senses, np.int32).T
    ends = np.array(nodes, np.int32)[left], np.array(nodes, np.int32)[right]
    measures = {
        "content": content_similarity(taxonomy, *ends),
        "distance": distance_similarity(taxonomy, *ends),
        "attributes": attribute_similarity(
            _attributes(SimpleNamespace(concepts=concepts)), left, right
        ),
    }
    scored, firsts = np.unique(owners, return_index=True)
    best = {name: np.maximum.reduceat(np.asarray(each), firsts) for name, each in measures.items()}
    return [*best.values(), weigh(best, "variance")[0], weigh(best, "loadings")[0]], scored


def ontology_rows(hownet):
    for name, (file, skip) in RATED.items():
        a, b, ratings = pairs(data_folder("text", "wordsim", file), skip)
        columns, scored = ontology_measures(hownet.lexicon, a, b)
        columns.append(hownet.paired(a, b)[scored])
        yield name, len(scored), *(float(pearsonr(each, ratings[scored])[0]) for each in columns)


def main():
    hownet = HowNet.load(data_folder("text", "hownet"))
    known, rows = hownet.lexicon.definitions, []
    for name, (file, skip) in RATED.items():
        a, b, ratings = pairs(data_folder("text", "wordsim", file), skip)
        scores = hownet.paired(a, b)
        listed = np.array([x in known and y in known for x, y in zip(a, b, strict=True)])
        correlations = pearsonr(scores, ratings)[0], spearmanr(scores, ratings)[0]
        within = pearsonr(scores[listed], ratings[listed])[0]
        rows.append((name, len(a), *map(float, correlations), listed.sum(), float(within)))
    print_table(
        ("Set", "Pairs", "Pearson", "Spearman", "Both words listed", "Pearson on those"), rows
    )
    a, b, published = pairs(data_folder("text", "hownet", "liu_li_2002_tables.tsv"))
    scores = hownet.paired(a, b)
    agree, pearson = (abs(scores - published) < 0.0015).sum(), pearsonr(scores, published)[0]
    print(f"\nPublished scores: {agree} of {len(a)} equal to three places; Pearson {pearson:.3f}\n")
    header = "Set", "Pairs", "Content", "Distance", "Attributes", "PCA, variance", "PCA, loadings"
    print_table((*header, "Liu and Li"), ontology_rows(hownet))


if __name__ == "__main__":
    main()
