"""Each method's scores and evidence for the activities of a collection."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import every_pair
from jaxmatch.alignment.decisions import Decisions
from jaxmatch.alignment.selection import select
from jaxmatch.process.chaining import follow_known
from jaxmatch.process.collection import Collection
from jaxmatch.process.evidence import sigmoid, weigh
from jaxmatch.process.settings import PAPER_METHODS, Settings

Pair = tuple[int, int]

ANCHOR_LABEL = 0.8
MARGIN_SCALE = 0.25
_AUTO_EVIDENCE = ("position", "lane", "neighbours", "agreement", "group", "chain")


class Scored(NamedTuple):
    scores: np.ndarray
    """From 0 to 1; NaN between two models that the method has nothing to go on for."""
    evidence: dict[str, np.ndarray]


def evidence_names(method: str, settings: Settings) -> tuple[str, ...]:
    if method == "auto":
        return ("label", *_AUTO_EVIDENCE, *["vectors"] * bool(settings.weights.vectors))
    return ("label", "anchor") if method in PAPER_METHODS else ("words", "meaning")


def score_collection(
    models: Collection,
    pairs: Iterable[Pair],
    decisions: Mapping[Pair, Decisions],
    method: str,
    settings: Settings,
    seed: int,
) -> Scored:
    """Matrices over all activities, filled in at least for the given `pairs` of models."""
    if method == "labels":
        return Scored(models.label, {"words": models.words, "meaning": models.meaning})
    if method in PAPER_METHODS:
        return learn_collections([(models, pairs, decisions)], method, settings, seed)[0]

    known, rejected = _masks(models, decisions)
    vectors = np.zeros_like(models.across)
    if settings.weights.vectors:
        [(learned, _)] = learn_collections([(models, pairs, decisions)], "direct", settings, seed)
        vectors = np.nan_to_num(learned) + np.nan_to_num(learned.T)
    judged = weigh(models, known, rejected, settings.weights, vectors)
    evidence = {"label": models.label, "vectors": vectors, "chain": np.zeros_like(vectors)}
    if known.any() and judged.witnesses.any():
        judged = follow_known(models, known, judged, settings.chain)
    return Scored(sigmoid(judged.margins / MARGIN_SCALE), evidence | judged.evidence)


def learn_collections(
    collections: Sequence[tuple[Collection, Iterable[Pair], Mapping[Pair, Decisions]]],
    kind: str,
    settings: Settings,
    seed: int,
) -> list[Scored]:
    """Train on the known pairs of each two models or, where they have none, on label anchors.

    Pairs of a like size share a compiled call, whichever collection they are from.
    """
    from jaxmatch.process.learning import Anchored, learned_similarities

    scored, cells, problems = [], [], []
    for models, pairs, decisions in collections:
        known, rejected = _masks(models, decisions)
        scores, anchored = np.full_like(models.across, np.nan), np.zeros_like(known)
        scored.append(Scored(scores, {"label": models.label, "anchor": anchored}))
        for i, j in pairs:
            cell = models.blocks[i], models.blocks[j]
            anchors = np.argwhere(known[cell])
            if not len(anchors):
                alike = every_pair(models.label[cell])
                sure = select(alike, "1:1", ANCHOR_LABEL, rejected=rejected[cell].ravel())
                anchors = np.stack(alike.take(sure)[:2], axis=1)
            if len(anchors):
                anchored[cell][tuple(anchors.T)] = True
                cells.append(scores[cell])
                problems.append(Anchored(models.profiles[i], models.profiles[j], anchors))
    learned = learned_similarities(problems, kind, settings.training, seed)
    for block, similarities in zip(cells, learned, strict=True):
        block[:] = similarities
    return scored


def _masks(models: Collection, decisions: Mapping[Pair, Decisions]) -> np.ndarray:
    """`[2, activities, activities]`: the known pairs and the rejected ones, both ways round."""
    masks = np.zeros((2, *models.across.shape), bool)
    for (i, j), decided in decisions.items():
        for mask, places in zip(masks, decided, strict=True):
            rows, columns = (places + models.starts[[i, j]]).T
            mask[rows, columns] = mask[columns, rows] = True
    return masks
