"""What known pairs say about the other pairs of a collection.

Known pairs are taken as a sample of all true ones. Two activities probably match if known pairs
chain them, and if their look-alikes are known to match about as often as sure matches are. Where
many such pairs could have been known and none is, they probably do not.
"""

import numpy as np

from jaxmatch.process.collection import Collection
from jaxmatch.process.evidence import SOFTNESS, Judgement, keep_namesakes, sigmoid
from jaxmatch.process.settings import ChainWeights

SCALE = 6


def follow_known(
    models: Collection, known: np.ndarray, before: Judgement, weights: ChainWeights
) -> Judgement:
    from scipy.sparse.csgraph import connected_components

    links = known.astype(np.float32)
    itself = np.eye(len(links), dtype=np.float32)
    prior = np.clip(before.margins, -1, 1)
    belief = np.maximum(sigmoid(prior / SOFTNESS) * models.across, links)
    share = _known_share(models, links)

    degrees = np.sqrt(links.sum(1) + 1)
    step = (links + itself) / degrees / degrees[:, None]
    paths = np.sqrt(step @ step @ step)
    component = connected_components(known, directed=False)[1]
    partners = _cosines(links + 0.15 * (belief - links) + itself)
    alike = partners**2 + 0.7 * np.clip((models.meaning - 0.6) / 0.4, 0, 1) ** 2
    expected = share * (alike @ models.across @ alike)
    seen = alike @ links @ alike
    beside = models.around(links)
    taken = models.best(links) - links

    scores = (
        weights.prior * prior
        + weights.profile * _cosines(partners)
        + weights.connected * (component[:, None] == component).astype(np.float32)
        + weights.paths * paths
        + weights.seen * np.sqrt(seen / (expected + 0.5))
        - weights.expected * expected / (expected + 0.5)
        + weights.beside_known * (beside + beside.T)
        + weights.neighbours * models.neighbours_match(belief)
        + weights.label * models.label * (1 - before.coarse)
        - weights.taken * (taken + taken.T) * (1 - before.coarse)
    )
    bar = weights.bar + weights.coarse_bar * before.coarse + weights.known_bar * share
    margins = (models.after_rivals(scores, weights.one_rival, weights.two_rivals) - bar) / SCALE
    # With few known pairs, or no third model to chain through, the earlier judgement stands.
    trust = 1 - np.exp(-weights.trust * (share * before.witnesses) ** 2)
    return before._replace(
        margins=keep_namesakes(models, trust * margins + (1 - trust) * before.margins),
        evidence=before.evidence | {"chain": paths},
    )


def _known_share(models: Collection, links: np.ndarray) -> float:
    """The share of true pairs that is known, judged by those whose labels leave little doubt."""
    sure = models.across * (models.after_rivals(models.label - models.lane_gap, 1, 1) > 0.8)
    return float((links * sure).sum() / (sure.sum() + 4))


def _cosines(rows: np.ndarray) -> np.ndarray:
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit @ unit.T
