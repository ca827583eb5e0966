"""Count and look up 64-bit hashes, with open-addressed tables."""

import numpy as np

from jaxmatch_kernels.native import native


@native
def count_tokens(
    offsets: np.ndarray, tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn runs of hashes, tokens[offsets[g]:offsets[g + 1]], into bags.

    Returns bounds int64[graphs + 1], and between them each bag's distinct tokens and their float32
    counts.
    """
    bounds = np.zeros(len(offsets), np.int64)
    distinct, counts = np.empty(len(tokens), np.uint64), np.zeros(len(tokens), np.float32)
    used = 0
    for graph in range(len(offsets) - 1):
        run = tokens[offsets[graph] : offsets[graph + 1]]
        table = _table(len(run))
        for token in run:
            slot = _slot(table, distinct, token)
            if table[slot] < 0:
                table[slot], distinct[used] = used, token
                used += 1
            counts[table[slot]] += 1
        bounds[graph + 1] = used
    return bounds, distinct[:used].copy(), counts[:used].copy()


@native
def index_tokens(vocabulary: np.ndarray) -> np.ndarray:
    """Return the hash table in which `look_up` finds the distinct uint64 of `vocabulary`."""
    table = _table(len(vocabulary))
    for place, token in enumerate(vocabulary):
        table[_slot(table, vocabulary, token)] = place
    return table


@native
def look_up(table: np.ndarray, vocabulary: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return each token's place in the vocabulary, int32, or −1."""
    places = np.empty(len(tokens), np.int32)
    for i, token in enumerate(tokens):
        places[i] = table[_slot(table, vocabulary, token)]
    return places


@native
def _table(entries: int) -> np.ndarray:
    size = 2
    while size < 2 * entries:
        size *= 2
    return np.full(size, -1, np.int32)


@native
def _slot(table: np.ndarray, keys: np.ndarray, token: np.uint64) -> np.uint64:
    """Probe linearly for the token's slot, or the empty one where it would go."""
    mask = np.uint64(len(table) - 1)
    slot = token & mask
    while table[slot] >= 0 and keys[table[slot]] != token:
        slot = (slot + np.uint64(1)) & mask
    return slot


@native
def transpose(
    bounds: np.ndarray, columns: np.ndarray, counts: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn CSR arrays of `width` columns into CSC arrays, each column's rows in order."""
    starts = np.zeros(width + 2, np.int64)
    for column in columns:
        starts[column + 2] += 1
    starts = np.cumsum(starts)
    rows, values = np.empty(len(columns), np.int32), np.empty_like(counts)
    for row in range(len(bounds) - 1):
        for entry in range(bounds[row], bounds[row + 1]):
            place = starts[columns[entry] + 1]
            rows[place], values[place] = row, counts[entry]
            starts[columns[entry] + 1] += 1
    return starts[:-1], rows, values
