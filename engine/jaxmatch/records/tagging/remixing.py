"""New training text for every pass, made by exchanging entities of one type.

A network soon knows its few thousand names by heart, and then learns nothing more about where an
unseen one ends. Short entities stay, since what they are often depends on their sentence.
"""

import numpy as np

from jaxmatch.records.tagging.spans import from_tags
from jaxmatch.runtime.runs import run_offsets, runs

SHORTEST = 4
SWAPPED, CROSSED = 0.4, 0.3
"""The shares of entities that are replaced by another, and that get only another's first words."""


def remix(
    tags: np.ndarray, word_starts: np.ndarray, types: int, random: np.random.Generator
) -> np.ndarray:
    """The positions in a stream that spell the new text. Taken at them, its tags stay legal.

    Args:
        word_starts: The sorted positions at which words begin, with the stream's length last.
    """
    spans = from_tags(tags, types)
    starts, ends, kinds = spans[spans[:, 1] - spans[:, 0] >= SHORTEST].T
    by_kind, counts = np.argsort(kinds, kind="stable"), np.bincount(kinds)
    donors = by_kind[run_offsets(counts)[kinds] + random.integers(counts[kinds])]

    def inner_cuts(which: np.ndarray | slice) -> np.ndarray:
        """A word's start inside each entity, or else the entity's end."""
        low = np.searchsorted(word_starts, starts[which], "right")
        high = np.searchsorted(word_starts, ends[which])
        return np.minimum(word_starts[random.integers(low, np.maximum(high, low + 1))], ends[which])

    theirs, ours, draw = inner_cuts(donors), inner_cuts(slice(None)), random.random(len(starts))
    ways = [draw < SWAPPED, (draw > 1 - CROSSED) & (theirs < ends[donors]) & (ours < ends)]
    borrowed = np.select(ways, [ends[donors], theirs], starts[donors]) - starts[donors]
    # The stream is copied up to each entity, and taken up again within or after it.
    resumed = np.append(0, np.select(ways, [ends, ours], starts))
    copied = np.append(starts, len(tags)) - resumed
    firsts = np.column_stack([resumed, np.append(starts[donors], 0)])
    return runs(firsts.ravel(), np.column_stack([copied, np.append(borrowed, 0)]).ravel())
