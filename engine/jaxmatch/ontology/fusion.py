"""The default method: names, then the agreement of neighbours, then the lead over rivals."""

import numpy as np
from scipy.sparse import csr_array

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.alignment.decisions import Decisions
from jaxmatch.alignment.selection import select
from jaxmatch.alignment.sparse_search import as_rows
from jaxmatch.ontology.model import Kind
from jaxmatch.ontology.pool import Pool, relation, tidy
from jaxmatch.ontology.settings import Weights
from jaxmatch_kernels.word_overlap import pair_products

ROUNDS = 2
_FEW_TOPS = 12


def fuse(
    pool: Pool, pairs: Candidates, decisions: Decisions, weights: Weights
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Scores from 0 to 1 for pairs scored by name, and the evidence that was added.

    The pairs that pass are anchors, which the next round's neighbours are judged by.
    """
    known, rejected = pairs.among(decisions.known), pairs.among(decisions.rejected)
    ends = pool.seats(pairs.sources, pairs.targets)
    seats = np.unique(np.concatenate(ends), return_inverse=True)[1].reshape(2, -1)
    total = pairs.scores
    for _ in range(ROUNDS):
        passed = select(
            Candidates(seats[0], seats[1], total),
            "1:1",
            weights.even,
            known=known,
            rejected=rejected,
        )
        structure = _structure(pool, pairs, pairs.take(passed), weights)
        total = np.where(rejected, 0, np.where(known, 2, pairs.scores + structure))
        lead = total - _best_rival(seats, total)
        total = total - weights.rivalry * np.maximum(weights.lead - lead, 0)
    scores = 1 / (1 + np.exp((weights.even - total.astype(np.float64)) / weights.scale))
    return scores, {"structure": structure, "lead": lead}


def _structure(pool: Pool, pairs: Candidates, anchors: Candidates, weights: Weights) -> np.ndarray:
    a, b, _ = pairs
    one_way = relation(anchors.sources, anchors.targets, len(pool))
    mapped = tidy(one_way + one_way.T)
    # Which ontologies each concept has an anchor in.
    reaches = mapped @ pool.members.T

    def agreement(near: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The anchored neighbours' cosine, damped where they are few; and if both have any."""
        shared = pair_products(as_rows(tidy(near @ one_way)), as_rows(near), a, b)
        anchored = (near.multiply(near) @ reaches).toarray()
        most = np.sqrt(anchored[a, pool.owner[b]] * anchored[b, pool.owner[a]])
        return shared / (most + 0.3), most > 0

    parents, _ = agreement(pool.above)
    children, both = agreement(pool.below)
    # Top classes share the implied root, which says less the more of them there are.
    top = (np.diff(pool.above.indptr) == 0) & (pool.kind == Kind.CLASS)
    top = top * np.minimum(_FEW_TOPS / np.bincount(pool.owner, top).clip(1), 1)[pool.owner]
    size = np.log1p(pool.below.sum(axis=1))
    bonus = (
        weights.parents * parents
        + weights.tops * np.sqrt(top[a] * top[b])
        + weights.children * children
        - weights.other_children * both
        - weights.size * abs(size[a] - size[b]) / (1 + size[a] + size[b])
    )

    if len(pool.names) > 2:
        # The other ontologies vote: for a pair if they match both ends alike, else against.
        votes = pair_products(as_rows(mapped), as_rows(mapped), a, b)
        reached, degree = reaches.toarray(), mapped.sum(axis=1)
        voters = np.maximum(
            degree[a] - reached[a, pool.owner[b]], degree[b] - reached[b, pool.owner[a]]
        )
        bonus += (weights.peers * votes - weights.other_peers * (voters - votes)) / (voters + 1)

    rows = np.flatnonzero(pool.kind[a] != Kind.CLASS)
    a, b = a[rows], b[rows]
    bonus[rows] -= weights.property + weights.other_kind * (pool.kind[a] != pool.kind[b])
    for classes, gain, loss in (
        (pool.domains, weights.domain, weights.other_domain),
        (pool.ranges, weights.range, weights.other_range),
    ):
        images = as_rows(tidy(classes @ mapped))
        kin = as_rows(tidy(classes + 0.6 * (classes @ pool.above + classes @ pool.below)))
        fit = np.maximum(pair_products(images, kin, a, b), pair_products(images, kin, b, a))
        stated = (np.diff(classes.indptr) > 0) / 2
        bonus[rows] += gain * np.minimum(fit, 1) - loss * (stated[a] + stated[b])
    return bonus


def _best_rival(seats: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each pair, the best score of another pair that wants one of its two seats [2, pairs]."""
    seat, score, place = seats.ravel(), np.tile(scores, 2), np.arange(seats.size)
    first, second = np.zeros((2, seat.max(initial=0) + 1), score.dtype)
    np.maximum.at(first, seat, score)
    holder = np.zeros(len(first), np.int64)
    leading = score == first[seat]
    holder[seat[leading]] = place[leading]
    holds = holder[seat] == place
    np.maximum.at(second, seat[~holds], score[~holds])
    return np.where(holds, second[seat], first[seat]).reshape(2, -1).max(axis=0)
