"""HowNet similarity against people's ratings: `python -m bench.quality_hownet`."""

import numpy as np
from scipy.stats import pearsonr, spearmanr

from bench.data import data_folder, print_table
from jaxmatch.records import HowNet

RATED = {"MC30": ("mc30_zh.tsv", 1), "COS960": ("COS960_all.txt", 0), "PKU-500": ("pku-500.csv", 1)}


def pairs(path, skip=0):
    rows = [line.split() for line in path.read_text("utf-8-sig").splitlines()[skip:]]
    a, b, ratings = zip(*(row[:3] for row in rows if row), strict=True)
    return a, b, np.array(ratings, float)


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


if __name__ == "__main__":
    main()
