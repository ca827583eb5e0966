"""The default score of a pair of tasks, from their comparison and the meaning of what differs.

    score = (1 - w) · σ(bias - Σ penalty × shortfall) + w · cosine of the whole texts

The first term is 0 for work that was not done, and for another numbered asset.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from jaxmatch.records.segmenting import numbered, run_offsets, runs
from jaxmatch.records.tasks import Tasks
from jaxmatch.runtime.tiles import slices

if TYPE_CHECKING:
    from jaxmatch.labels.encoder import Encoder

# Chosen by scripts/fit_record_weights.py on model-labelled text.
BIAS = 3.6
PENALTIES = {
    "place lacking": 0.9,
    "place replaced": 5.3,
    "head replaced": 0.0,
    "mark lacking": 2.3,
    "mark replaced": 1.0,
    "action replaced": 5.4,
    "object lacking": 2.7,
    "nothing found": 2.3,
    "object swapped": 1.5,
    "phrase swapped": 1.7,
    "slot swapped": 0.1,
    "verb swapped": 0.3,
}
WORDING_SHARE = 0.2
# Encoder cosines from which different words begin to count as the same, and count fully.
UNRELATED, SYNONYMOUS = 0.2, 0.8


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
        "verb swapped": swapped * c["action_lacking"],
    }


def score(comparison: np.ndarray, cosines: np.ndarray, likeness: np.ndarray | float) -> np.ndarray:
    penalty = sum(PENALTIES[name] * each for name, each in shortfalls(comparison, likeness).items())
    # A plan of nothing but filler words has only its wording to go by.
    belief = np.where(comparison["blank"], cosines, expit(BIAS - penalty))
    belief *= ~comparison["denied"] & (comparison["mark_replaced"] < 1)
    return ((1 - WORDING_SHARE) * belief + WORDING_SHARE * cosines).astype(np.float32)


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
    return [text[a:b].replace("\0", "").strip() for a, b in zip(ends, ends[1:], strict=False)]


def encoder_likeness(encoder: "Encoder", a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """From 0 to 1 for each `a[i]` and `b[i]`. Each distinct phrase is encoded once."""
    which, distinct = numbered([*a, *b])
    vectors = encoder.encode(distinct)
    cosines = np.empty(len(a), np.float32)
    for part in slices(len(a), 8192):
        cosines[part] = np.vecdot(vectors[which[part]], vectors[which[len(a) :][part]])
    return np.clip((cosines - UNRELATED) / (SYNONYMOUS - UNRELATED), 0, 1)
