"""Sentences packed side by side into rows of one length: one compiled shape, and little padding."""

from bisect import bisect_left, insort

import numpy as np

from jaxmatch.runtime.runs import runs

_OPEN_ROWS = 32


def pack(starts: np.ndarray, lengths: np.ndarray, steps: int) -> np.ndarray:
    """[rows, steps] positions in a stream, with -1 after each sentence and as padding.

    Each sentence, shorter than `steps`, goes to the fullest open row that has room for it.
    """
    open_rows: list[tuple[int, int]] = []
    places, count = [], 0
    for size in (lengths + 1).tolist():
        at = bisect_left(open_rows, (size, 0))
        if at < len(open_rows):
            room, row = open_rows.pop(at)
        else:
            room, row, count = steps, count, count + 1
        places.append((row + 1) * steps - room)
        insort(open_rows, (room - size, row))
        del open_rows[:-_OPEN_ROWS]
    positions = np.full(count * steps, -1, np.int64)
    positions[runs(np.array(places, np.int64), lengths)] = runs(starts, lengths)
    return positions.reshape(count, steps)
