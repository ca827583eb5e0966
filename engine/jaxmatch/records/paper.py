"""The paper's score: HowNet similarity of like entities, weighed with place and task above time."""

from typing import TYPE_CHECKING

import numpy as np

from jaxmatch.records.evidence import Pairs
from jaxmatch.records.segmenting import numbered, segment
from jaxmatch.records.tasks import Tasks

if TYPE_CHECKING:
    from jaxmatch.records.hownet.similarity import HowNet

# The paper gives the order of the weights, and not their values.
WEIGHTS = {"time": 0.1, "place": 0.45, "task": 0.45}


def paper_scores(hownet: "HowNet", items: Tasks, pairs: Pairs) -> np.ndarray:
    """The weighted mean over the roles that the item has; whole texts if either side has none."""
    total, weight = np.zeros((2, len(pairs.items)), np.float32)
    tagged = np.zeros((2, len(pairs.items)), bool)
    for role, share in WEIGHTS.items():
        ours, theirs = items.found(role, pairs.items), pairs.texts[role]
        present = np.array([list(map(bool, side)) for side in (ours, theirs)], bool)
        counted = present.all(0) if role == "time" else present[0]
        total += share * counted * _similarity(hownet, ours, theirs)
        weight += share * counted
        tagged |= present & (role != "time")
    scores = total / np.maximum(weight, 1e-6)
    bare = np.flatnonzero(~tagged.all(0))
    whole = items.texts(pairs.items[bare]), [pairs.texts["text"][n] for n in bare]
    scores[bare] = _similarity(hownet, *whole)
    return scores


def _similarity(hownet: "HowNet", a: list[str], b: list[str]) -> np.ndarray:
    which, distinct = numbered([*a, *b])
    folded = segment(distinct).text.replace(" ", "").split("\n")
    words = [folded[n] for n in which.tolist()]
    return hownet.paired(words[: len(a)], words[len(a) :]) * np.array(list(map(bool, a)), bool)
