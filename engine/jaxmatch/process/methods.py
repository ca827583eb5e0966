"""Each method's scores and evidence for the activities of a collection."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import every_pair
from jaxmatch.alignment.decisions import Decisions
from jaxmatch.alignment.selection import select
from jaxmatch.process.chaining import follow_known
from jaxmatch.process.collection import Collection
from jaxmatch.process.evidence import sigmoid, weigh
from jaxmatch.process.settings import PAPER_METHODS, Settings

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
    pairs: Iterable[tuple[int, int]],
    decisions: Mapping[tuple[int, int], Decisions],
    method: str,
    settings: Settings,
    seed: int,
) -> Scored:
    """Matrices over all activities, filled in at least for the given `pairs` of models."""
    if method == "labels":
        return Scored(models.label, {"words": models.words, "meaning": models.meaning})
    known, rejected = np.zeros((2, *models.across.shape), bool)
    for (i, j), decided in decisions.items():
        for mask, places in zip((known, rejected), decided, strict=True):
            rows, columns = (places + models.starts[[i, j]]).T
            mask[rows, columns] = mask[columns, rows] = True
    if method in PAPER_METHODS:
        return _learned(models, pairs, known, rejected, method, settings, seed)

    vectors = np.zeros_like(models.across)
    if settings.weights.vectors:
        learned = _learned(models, pairs, known, rejected, "direct", settings, seed).scores
        vectors = np.nan_to_num(learned) + np.nan_to_num(learned.T)
    judged = weigh(models, known, rejected, settings.weights, vectors)
    evidence = {"label": models.label, "vectors": vectors, "chain": np.zeros_like(vectors)}
    if known.any() and judged.witnesses.any():
        judged = follow_known(models, known, judged, settings.chain)
    return Scored(sigmoid(judged.margins / MARGIN_SCALE), evidence | judged.evidence)


def _learned(
    models: Collection,
    pairs: Iterable[tuple[int, int]],
    known: np.ndarray,
    rejected: np.ndarray,
    kind: str,
    settings: Settings,
    seed: int,
) -> Scored:
    """Train on the known pairs of each two models or, where they have none, on label anchors."""
    from jaxmatch.process.learning import Anchored, learned_similarities

    scores, anchored = np.full_like(models.across, np.nan), np.zeros_like(known)
    cells, problems = [], []
    for i, j in pairs:
        cell = models.blocks[i], models.blocks[j]
        anchors = np.argwhere(known[cell])
        if not len(anchors):
            alike = every_pair(models.label[cell])
            sure = alike.take(select(alike, "1:1", ANCHOR_LABEL, rejected=rejected[cell].ravel()))
            anchors = np.stack([sure.sources, sure.targets], axis=1)
        if len(anchors):
            anchored[cell][tuple(anchors.T)] = True
            cells.append(cell)
            problems.append(Anchored(models.profiles[i], models.profiles[j], anchors))
    learned = learned_similarities(problems, kind, settings.training, seed)
    for cell, similarities in zip(cells, learned, strict=True):
        scores[cell] = similarities
    return Scored(scores, {"label": models.label, "anchor": anchored})
