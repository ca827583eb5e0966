"""`auto`: labels give a first belief about every pair, and context then revises it twice."""

from typing import NamedTuple

import numpy as np

from jaxmatch.process.collection import Collection
from jaxmatch.process.settings import Weights

ROUNDS = 2
SOFTNESS = 0.1
# Models with fewer activities than this tell a process coarsely: one step often stands for several.
COARSE_SIZE = 24
# Two models are of the same process when this share of the smaller one's activities match.
RELATED_SHARE = 0.15


class Judgement(NamedTuple):
    margins: np.ndarray
    """Above zero for a match."""
    evidence: dict[str, np.ndarray]
    witnesses: np.ndarray
    """How many other models tell the same process as both of the pair's."""
    coarse: np.ndarray


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def weigh(
    models: Collection,
    known: np.ndarray,
    rejected: np.ndarray,
    weights: Weights,
    vectors: np.ndarray | float = 0.0,
) -> Judgement:
    """Judge every pair of activities. `known` and `rejected` are symmetric masks."""
    undecided = models.across * ~(known | rejected)

    def believed(margins: np.ndarray) -> np.ndarray:
        return sigmoid(margins / SOFTNESS) * undecided + known

    def contested(scores: np.ndarray, one: float, two: float) -> np.ndarray:
        # A known partner is a strong rival, except where a step may stand for several.
        scores = np.where(known, np.maximum(scores, 1 - coarse), scores * undecided)
        return models.after_rivals(scores, one, two)

    local = models.label - weights.position * models.position_gap - weights.lane * models.lane_gap
    local += weights.vectors * vectors
    witnesses = _witnesses(models, known | (models.after_rivals(local * undecided, 1, 1) > 0.6))
    sizes = np.log(models.sizes / COARSE_SIZE)
    coarse = np.minimum(witnesses / 3, 1) * models.by_activity(
        sigmoid(-5 * (sizes[:, None] + sizes))
    )
    bar = weights.lone_bar + (weights.bar - weights.lone_bar) * np.minimum(witnesses / 6, 1)
    belief = believed(contested(local, 0.3, 0.3) - weights.first_bar)
    for _ in range(ROUNDS):
        neighbours = models.neighbours_match(belief)
        through = belief @ belief.T
        lengths = np.sqrt(np.diagonal(through) + 1)
        # The cosine of two activities' rows of beliefs, each believing in itself too.
        agreement = (through + 2 * belief) / lengths / lengths[:, None]
        scores = local + weights.neighbours * neighbours + weights.agreement * agreement
        scores += weights.through_others * coarse * np.sqrt(through / np.maximum(witnesses, 1))
        margins = contested(scores, weights.one_rival, weights.two_rivals) - bar
        group = coarse * _group_support(models, believed(margins))
        margins += weights.group * group
        belief = believed(margins)
    evidence = {
        "position": 1 - models.position_gap,
        "lane": 1 - models.lane_gap,
        "neighbours": neighbours,
        "agreement": agreement,
        "group": group,
    }
    return Judgement(keep_namesakes(models, margins), evidence, witnesses, coarse)


def _witnesses(models: Collection, plain: np.ndarray) -> np.ndarray:
    shared = models.by_model(plain.astype(np.float32)) / np.minimum.outer(
        models.sizes, models.sizes
    )
    related = np.minimum(shared / RELATED_SHARE, 1)
    return models.by_activity(related @ related)


def _group_support(models: Collection, belief: np.ndarray) -> np.ndarray:
    """How far an activity without a partner shares that of like-named steps near it in its lane."""

    def kin(model: int) -> np.ndarray:
        profile, rows = models.profiles[model], models.blocks[model]
        lanes = np.array(profile.lanes)
        nearness = np.exp(-profile.distances / 4) * (lanes[:, None] == lanes)
        return models.meaning[rows, rows] * nearness

    support = np.minimum(models.within(kin, belief) * (1 - models.best(belief) + belief), 1)
    return np.maximum(support, support.T)


def keep_namesakes(models: Collection, margins: np.ndarray) -> np.ndarray:
    """Two activities with the same label, once in each model, match wherever they stand.

    Two that each have such a namesake do not match each other as well.
    """
    same = models.words > 0.999
    counts = np.add.reduceat(same, models.starts, axis=1, dtype=np.int32).repeat(models.sizes, 1)
    alone = same & (counts == 1)
    namesakes = alone & alone.T
    settled = models.best(namesakes)
    margins = np.where(settled & settled.T & ~namesakes, np.minimum(margins, -SOFTNESS), margins)
    return np.where(namesakes, np.maximum(margins, SOFTNESS), margins)
