"""Fit a cascade: scan, then add levels for as long as they help on rows that they did not see."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from jaxmatch.graphs.cascade import ON_CORES, Cascade, Level, blend, forward, pruned
from jaxmatch.graphs.growth import Training, draw_seen, grow, held_out, weigh
from jaxmatch.graphs.machines import fit_radial
from jaxmatch.graphs.scanner import fit_scanner, lay_grains
from jaxmatch.graphs.settings import ForestSettings
from jaxmatch.runtime.progress import progress

EVEN_PULL = 3.0
"""How hard shares are pulled towards equality, in squared error. It matters only for few rows."""
VOTE_STEPS = 32
STANDARD_ERRORS = 2.0
"""How clearly a new level must beat the last."""


class Fitted(NamedTuple):
    cascade: Cascade
    importances: np.ndarray
    accuracies: np.ndarray
    """Held-out accuracy after each level kept."""


def fit_cascade(
    x: np.ndarray,
    y: np.ndarray,
    classes: int,
    settings: ForestSettings,
    random: np.random.Generator,
    advice: Sequence[np.ndarray] = (),
) -> Fitted:
    """Fit on x float32[rows, features] and y uint32[rows].

    `advice` holds other learners' held-out class vectors. To predict, append theirs to x.
    """
    fitted = _grow_levels(x, y, classes, settings, random, advice)
    levels = fitted.cascade.levels
    if len(levels) == 1:
        return fitted._replace(cascade=fitted.cascade._replace(levels=pruned(levels)))
    # Beyond the first level, held-out scores flatter: a row's class has shaped its neighbours'
    # inputs. So a second cascade, which never meets a quarter of the rows, settles the depth.
    unmet, met = np.split(random.permutation(len(y)), [len(y) // 4])
    capped = replace(settings, max_levels=len(levels))
    trial = _grow_levels(x[met], y[met], classes, capped, random, [a[met] for a in advice]).cascade
    rows, scores = np.hstack([x[unmet], *(each[unmet] for each in advice)]), []
    for depth in range(1, len(trial.levels) + 1):
        votes = forward(trial._replace(levels=trial.levels[:depth]), rows, ON_CORES)
        scores.append(np.mean(votes.argmax(axis=1) == y[unmet]))
    depth = int(np.argmax(scores)) + 1
    accuracies = np.array(scores[:depth]) if depth > 1 else fitted.accuracies[:1]
    cascade = fitted.cascade._replace(levels=pruned(levels[:depth]))
    return Fitted(cascade, fitted.importances, accuracies)


def _grow_levels(
    x: np.ndarray,
    y: np.ndarray,
    classes: int,
    settings: ForestSettings,
    random: np.random.Generator,
    advice: Sequence[np.ndarray],
) -> Fitted:
    features, stacked = x.shape[1], settings.recipe.stacked
    grains = lay_grains(settings, features, random)
    scans = [fit_scanner(grain, x, y, classes, settings, random) for grain in grains]
    kept = np.arange(features if stacked or not scans else 0, dtype=np.int32)
    base = inputs = np.hstack([x[:, : len(kept)], *(scan.votes for scan in scans)])
    targets = np.eye(classes, dtype=np.float32)[y]
    machine, carried = None, list(advice)
    if stacked:
        machine, votes = fit_radial(base, targets, random)
        carried.append(votes)

    copies = _copies(base)
    alone = np.bincount(copies)[copies] == 1
    levels: list[Level] = []
    hits: list[np.ndarray] = []
    with progress("levels") as advance:
        while len(levels) < settings.max_levels:
            training, forests, members, gains = Training.of(inputs, y, classes), [], [], []
            for place, kind in enumerate(settings.recipe.forests):
                seen = draw_seen(settings.n_trees, len(y), random)
                forest, gain = grow(training, kind, seen, settings.min_samples_split, random)
                votes, merit = held_out(forest, inputs, y, seen)
                if settings.recipe.weighted:
                    forest = weigh(forest, merit, [level.forests[place] for level in levels[-1:]])
                    votes, _ = held_out(forest, inputs, y, seen)
                forests.append(forest)
                members.append(votes)
                gains.append(gain)
            members += carried
            even = np.full(len(members), 1 / len(members), np.float32)
            shares = _fit_shares(members, targets) if stacked else even
            votes = blend(shares, members)
            right = votes.argmax(axis=1) == y
            advance()
            if not levels:
                importance = np.sum(gains, axis=0)
            elif not _clearly_better(right[alone], hits[-1][alone]):
                break
            levels.append(Level(tuple(forests), shares))
            hits.append(right)
            if right.mean() >= settings.target_accuracy:
                break
            inputs = np.hstack([base, *(_blurred(each, copies) for each in members)])
            carried = [votes] if stacked else []

    direct, *scanned = np.split(
        importance, np.cumsum([len(kept), *(s.votes.shape[1] for s in scans)])
    )
    credit = np.pad(direct, (0, features - len(kept)))
    credit += sum(scan.credit(part, features) for scan, part in zip(scans, scanned, strict=False))
    columns = features + np.arange(len(advice) * classes, dtype=np.int32).reshape(-1, classes)
    cascade = Cascade(tuple(scan.scanner for scan in scans), kept, columns, machine, tuple(levels))
    return Fitted(cascade, credit / (credit.sum() or 1), np.mean(hits, axis=1))


def _fit_shares(members: Sequence[np.ndarray], targets: np.ndarray) -> np.ndarray:
    """The convex mix with the least squared error on held-out class vectors."""
    errors = np.stack([(votes - targets).ravel() for votes in members], dtype=np.float64)
    # Where shares sum to one, their squared norm measures their distance from equality.
    cost = errors @ errors.T + EVEN_PULL * np.eye(len(members))
    root = np.linalg.cholesky(cost / cost.max()).T
    shares, _ = nnls(np.vstack([root, np.ones(len(members))]), np.eye(len(members) + 1)[-1])
    return (shares / shares.sum()).astype(np.float32)


def _clearly_better(right: np.ndarray, before: np.ndarray) -> bool:
    """A sign test on the rows where two levels differ."""
    return right.sum() - before.sum() > STANDARD_ERRORS * np.sqrt(np.sum(right != before))


def _copies(x: np.ndarray) -> np.ndarray:
    """A number for each row, the same for equal rows."""
    rows = np.ascontiguousarray(x).view(np.dtype((np.void, x.shape[1] * x.itemsize))).ravel()
    return np.unique(rows, return_inverse=True)[1]


def _blurred(votes: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Class vectors for the next level to learn from: one for all copies of a row, and rounded.

    Leaving a row out moves its vector a little away from its own class. Among rows that are
    otherwise alike, trees would read the class back from that, and fail on new rows. As the
    copies' mean includes their own classes, only rows without a copy may judge the level.
    """
    sums = np.zeros((copies.max() + 1, votes.shape[1]), np.float32)
    np.add.at(sums, copies, votes)
    means = sums[copies] / np.bincount(copies)[copies, None]
    return (np.round(means * VOTE_STEPS) / VOTE_STEPS).astype(np.float32)
