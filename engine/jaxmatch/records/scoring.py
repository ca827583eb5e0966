"""The default score of a pair of tasks, from their comparison and the meaning of what differs.

    score = (1 - w) · σ(bias - Σ penalty × shortfall) + w · cosine of the whole texts

A plan that states no task, being a bare name or a long description, is compared whole. Work that
was not done, and another numbered asset, always score below one half.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from jaxmatch.records.segmenting import numbered
from jaxmatch.records.tasks import Tasks
from jaxmatch.runtime.runs import run_offsets, runs
from jaxmatch.runtime.tiles import slices

if TYPE_CHECKING:
    from jaxmatch.labels.encoder import Encoder

# Chosen by scripts/fit_record_weights.py on model-labelled text: with a tagger, and without.
BIAS = (3.4, 3.0)
PENALTIES = {
    "place lacking": (0.5, 3.2),
    "place replaced": (5.4, 3.3),
    "head replaced": (0.5, 0.5),
    "mark lacking": (1.0, 1.7),
    "mark replaced": (0.5, 0.6),
    "action replaced": (5.3, 4.5),
    "object lacking": (2.5, 3.7),
    "nothing found": (2.6, 2.2),
    "object swapped": (1.4, 1.4),
    "phrase swapped": (0.7, 1.7),
    "slot swapped": (1.5, 1.2),
    "known swapped": (1.1, 0.7),
    "copy swapped": (1.5, 1.5),
    "verb swapped": (0.5, 1.3),
}
WORDING_SHARE = 0.2
# Encoder cosines from which different words begin to count as the same, and count fully.
# Short Chinese phrases lie closer together than English ones.
ENGLISH_RANGE, OTHER_RANGE = (0.2, 0.7), (0.4, 0.95)


def shortfalls(comparison: np.ndarray, likeness: np.ndarray | float) -> dict[str, np.ndarray]:
    """Each from 0 to 1. `likeness` is that of the plan's unmet words to the record's spare ones."""
    c = {name: comparison[name] for name in comparison.dtype.names or ()}
    swapped = (c["spare"] != 0) * np.float32(1 - likeness)
    unmet = np.where(c["wanted"] != 0, c["object_lacking"], 1) * np.where(
        c["spare"] != 0, swapped, 1
    )
    return {
        "place lacking": c["place_lacking"],
        "place replaced": c["place_replaced"],
        "head replaced": c["head_replaced"],
        "mark lacking": c["mark_lacking"],
        "mark replaced": c["mark_replaced"],
        "action replaced": c["action_replaced"],
        "object lacking": c["object_lacking"] ** 2,
        "nothing found": unmet * np.maximum(1 - c["place_found"], c["action_lacking"]),
        "object swapped": swapped * c["object_lacking"] * c["object_spare"],
        "phrase swapped": swapped * c["phrase_lacking"],
        "slot swapped": swapped * c["object_replaced"],
        "known swapped": swapped * c["object_opposed"],
        "copy swapped": swapped * c["same_verb"] * (c["unmet"] != 0),
        "verb swapped": swapped * c["action_lacking"],
    }


def score(
    comparison: np.ndarray, cosines: np.ndarray, likeness: np.ndarray | float, tagged: bool = True
) -> np.ndarray:
    """From 0 to 1. `tagged` says whether a tagger told places from objects."""
    column = 0 if tagged else 1
    lacks = shortfalls(comparison, likeness)
    belief = expit(BIAS[column] - sum(PENALTIES[name][column] * lacks[name] for name in lacks))
    another = comparison["mark_replaced"] >= 1
    as_task = (1 - WORDING_SHARE) * belief * ~another + WORDING_SHARE * cosines

    marks = np.where(comparison["marks_found"] < 0, cosines, comparison["marks_found"])
    as_description = 0.85 * cosines + 0.15 * marks
    as_name = 0.4 * cosines + 0.25 * comparison["endings"] + 0.2 * marks
    as_name += 0.15 * comparison["unit_found"]
    scores = as_task + comparison["description"] * (as_description - as_task)
    scores = np.where(comparison["name"], as_name, scores)
    # Squeezed under the threshold and not zeroed, so that near misses still rank in order.
    scores = np.where(another, np.minimum(scores, 0.45 + 0.04 * scores), scores)
    return np.where(comparison["denied"], WORDING_SHARE * cosines, scores).astype(np.float32)


def agreements(comparison: np.ndarray) -> dict[str, np.ndarray]:
    """The comparison as a person reads it: from 0 to 1, how much of the plan's part is there."""

    def without(*faults: str) -> np.ndarray:
        return (1 - np.max([comparison[name] for name in faults], 0)).clip(0, 1)

    return {
        "same_place": without("place_lacking", "place_replaced", "head_replaced"),
        "same_action": without("action_lacking", "action_replaced"),
        "same_object": without("object_lacking"),
        "same_marks": without("mark_lacking", "mark_replaced"),
        "done": 1 - comparison["denied"].astype(np.float32),
    }


def contested(scores: np.ndarray, tasks: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """Scores lowered by how much better the same task of a record fits another plan item.

    Args:
        tasks: A number for each pair's record task.
        sure: Pairs that are known to match.
    """
    _, task = np.unique(tasks, return_inverse=True)
    best = np.full(len(scores), 1e-6, np.float32)
    np.maximum.at(best, task, np.where(sure, 1, scores))
    return scores * (scores / best[task]) ** 2


def phrases(tasks: Tasks, which: np.ndarray, masks: np.ndarray) -> list[str]:
    """For each task, the words that hold the atoms whose bits are set."""
    owners, bits = np.nonzero(masks[:, None] >> np.arange(63) & 1)
    atoms = tasks.atoms[tasks.atom_bounds[which][owners] + bits]
    fresh = (np.diff(atoms["start"], prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    starts, sizes = atoms["start"][fresh], (atoms["end"] - atoms["start"])[fresh]
    codes = tasks.stream.codes[runs(starts, sizes + 1)]
    # The character after a word makes room for a space, which Chinese does without.
    gaps = run_offsets(sizes + 1)[1:] - 1
    codes[gaps] = np.where(codes[gaps - 1] < 0x3000, ord(" "), 0)
    ends = run_offsets(sizes + 1)[
        np.searchsorted(owners[fresh], np.arange(len(which) + 1))
    ].tolist()
    text = codes.tobytes().decode("utf-32-le")
    return [text[a:b].replace("\0", "").strip() for a, b in pairwise(ends)]


def encoder_likeness(encoder: "Encoder", a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """From 0 to 1 for each `a[i]` and `b[i]`. Each distinct phrase is encoded once."""
    which, distinct = numbered([*a, *b])
    vectors = encoder.encode(distinct)
    cosines = np.empty(len(a), np.float32)
    for part in slices(len(a), 8192):
        cosines[part] = np.vecdot(vectors[which[part]], vectors[which[len(a) :][part]])
    english = np.array(list(map(str.isascii, distinct)), bool)[which[: len(a)]]
    return np.where(
        english, *(np.interp(cosines, ends, (0, 1)) for ends in (ENGLISH_RANGE, OTHER_RANGE))
    )
