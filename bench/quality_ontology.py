"""Matching quality on the OAEI tracks: python -m bench.quality_ontology"""

from statistics import fmean

from bench.data import data_folder, print_table
from jaxmatch import evaluate, match_ontologies
from jaxmatch.ontology import read_ontology

TRACKS = ("anatomy", "conference", "multifarm", "humanities")
VARIANTS = {
    "defaults": {},
    "--encoder none": {"encoder": "none"},
    "--no-repair": {"repair": False},
    "--method pca": {"method": "pca"},
    "--method pca --pca-weights loadings": {"method": "pca", "pca_weights": "loadings"},
    "--method pca-labels": {"method": "pca-labels"},
}


def tasks(track):
    """(source, target, gold) for each task."""
    folder = data_folder("ontology", track)
    if track == "anatomy":
        files = [(folder / "mouse.owl", folder / "human.owl", folder / "reference.rdf")]
    elif track == "conference":
        golds = sorted(folder.glob("ra1/*.rdf"))
        files = [
            (*(folder / f"{name}.owl" for name in gold.stem.split("-")), gold) for gold in golds
        ]
    else:
        names = ("source.owl", "target.owl", "reference.rdf")
        files = [[task / name for name in names] for task in sorted(folder.iterdir())]
    return [(read_ontology(source), read_ontology(target), gold) for source, target, gold in files]


def score(track_tasks, by_task=False, **options):
    """Precision, recall and F1: of all pairs together, or the means `by_task`."""
    counts = []
    for source, target, gold in track_tasks:
        found = match_ontologies(source, target, **options)
        try:
            counts.append(evaluate(found, gold)[-3:])
        except ValueError:  # Nothing found is anywhere in the gold standard.
            counts.append((len(found), evaluate([], gold).gold, 0))
    counts = counts if by_task else [tuple(map(sum, zip(*counts, strict=True)))]
    rows = [
        (hit / max(found, 1), hit / gold, 2 * hit / (found + gold)) for found, gold, hit in counts
    ]
    return [fmean(column) for column in zip(*rows, strict=True)]


def main():
    loaded = {track: tasks(track) for track in TRACKS}

    def row(name, options):
        scores = (score(loaded[track], track == "humanities", **options) for track in TRACKS)
        return [f"`{name}`", *("{2:.3f} ({0:.2f}, {1:.2f})".format(*each) for each in scores)]

    print_table(["F1 (precision, recall)", *TRACKS], [row(*each) for each in VARIANTS.items()])


if __name__ == "__main__":
    main()
