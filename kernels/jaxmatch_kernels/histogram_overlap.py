"""The overlap Σ_j min(a_j, b_j) of sparse histograms, through an inverted index."""

import numpy as np

from jaxmatch_kernels.native import native


@native
def overlap(
    query_bounds: np.ndarray,
    query_columns: np.ndarray,
    query_values: np.ndarray,
    column_bounds: np.ndarray,
    column_items: np.ndarray,
    column_values: np.ndarray,
    items: int,
) -> np.ndarray:
    """Return float32[queries, items], for queries as CSR arrays and items as CSC arrays.

    Values are float32 and not negative. A column that holds every item must list them in order.
    """
    out = np.zeros((len(query_bounds) - 1, items), np.float32)
    for query in range(len(out)):
        row = out[query]
        for entry in range(query_bounds[query], query_bounds[query + 1]):
            value, column = query_values[entry], query_columns[entry]
            start, stop = np.uint64(column_bounds[column]), np.uint64(column_bounds[column + 1])
            if stop - start == items:  # No indirection, so this loop runs in SIMD.
                for item in range(np.uint64(items)):
                    other = column_values[start + item]
                    row[item] += value if value < other else other
            else:
                for i in range(start, stop):
                    other = column_values[i]
                    row[np.uint32(column_items[i])] += value if value < other else other
    return out
