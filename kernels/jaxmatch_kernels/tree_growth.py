"""Grow classification trees on binned features, straight into the packed layout.

Splits maximise Σ_side Σ_class count² / size, which is to minimise Gini impurity.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from jaxmatch_kernels.forest_cpu import places, uncounted
from jaxmatch_kernels.native import native
from jaxmatch_kernels.packed_forest import PackedForest

BINS = 256


@native
def bin_columns(ordered: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut columns float32[features, rows] into bins, given each column sorted as `ordered`.

    Returns codes uint8[features, rows] and edges float32[features, BINS], such that
    ``code > c`` exactly when ``value > edges[c]``. NaN has the lowest bin to itself.
    """
    features, rows = columns.shape
    codes = np.zeros((features, rows), np.uint8)
    edges = np.full((features, BINS), np.inf, np.float32)
    rises = np.zeros(rows, np.bool_)
    for f in range(features):
        values, edge = ordered[f], edges[f]
        for row in range(rows - 1):
            rises[row] = values[row + 1] > values[row]
        gaps = places(rises)
        # With more values than bins, a bin takes at least its even share of the rows.
        stride = 1 if len(gaps) < BINS - 1 else rows // (BINS - 2) + 1
        used, last = 0, -stride
        if np.isnan(values[-1]):
            edge[0], used = -np.inf, 1
        for gap in gaps:
            if gap - last >= stride:
                middle = np.float32(0.5 * values[gap] + 0.5 * values[gap + 1])
                edge[used] = middle if middle < values[gap + 1] else values[gap]
                used, last = used + 1, gap
        for row in range(rows):
            value, code, half = columns[f, row], 0, BINS // 2
            while half:
                code += half * (value > edge[code + half - 1])
                half >>= 1
            codes[f, row] = code
    return codes, edges


@native
def grow(
    codes: np.ndarray,
    edges: np.ndarray,
    y: np.ndarray,
    classes: int,
    seen: np.ndarray,
    seeds: np.ndarray,
    candidates: int,
    best_cut: bool,
    smallest_split: int,
) -> tuple[PackedForest, np.ndarray]:
    """Grow one tree for each row of seen bool[trees, rows] and of seeds uint64[trees].

    A node tries `candidates` features, each at its best cut (a random forest) or at a random one
    (extra trees; with one candidate, completely random trees). It is a leaf when it is pure, has
    fewer than `smallest_split` rows, or no feature varies in it. y is uint32[rows].
    Also returns float64[features], the impurity that each feature removed.
    """
    room = 2 * seen.size
    feature, left = np.zeros(room, np.uint32), np.empty(room, np.uint32)
    threshold, vote = np.full(room, np.inf, np.float32), np.zeros(room, np.uint32)
    span = np.empty((room, 2), np.uint32)
    roots = np.empty(len(seen), np.uint32)
    votes = [np.float32(i == k) for i in range(classes) for k in range(classes)]
    labels, spare = np.empty(len(y), np.uint32), np.empty(len(y), np.uint32)
    values = np.empty(len(y), np.uint8)
    total, below = np.zeros(classes, np.int64), np.zeros(classes, np.int64)
    present = np.empty(classes + 1, np.uint32)
    lists = np.zeros(BINS, np.uint32), spare, np.empty_like(spare), np.zeros(BINS // 64, np.uint64)
    gains = np.zeros(len(codes))
    node = nodes = 0
    for tree in range(len(seen)):
        state, order = seeds[tree], places(np.ones(len(codes), np.bool_))
        rows = places(seen[tree])
        roots[tree], span[node, 0], span[node, 1] = node, 0, len(rows)
        nodes += 1
        while node < nodes:
            start, size = np.uint64(span[node, 0]), np.uint64(span[node, 1] - span[node, 0])
            kinds = np.uint64(0)
            for i in range(size):
                labels[i] = present[kinds] = label = y[rows[start + i]]
                kinds += np.uint64(total[label] == 0)
                total[label] += 1
            best, chosen, chosen_cut = -1.0, 0, 0
            for tried in range(len(order) if kinds > 1 and size >= smallest_split else 0):
                if tried >= candidates and best >= 0:
                    break
                state, pick = _draw(state, len(order) - tried)
                f = order[tried + pick]
                order[tried + pick], order[tried] = order[tried], f
                low, high = _gather(codes, f, rows, start, size, values)
                if low == high:
                    continue
                if best_cut:
                    score, cut = _best_cut(
                        values, labels, size, total, below, present, kinds, low, lists
                    )
                else:
                    state, cut = _draw(state, high - low)
                    cut += low
                    score = _score_cut(values, labels, size, total, below, present, kinds, cut)
                if score > best:
                    best, chosen, chosen_cut = score, f, cut
            if best < 0:
                left[node] = node
                vote[node] = labels[0] if kinds == 1 else len(votes) // classes
                for k in range(classes if kinds > 1 else 0):
                    votes.append(np.float32(total[k] / size))
            else:
                middle = _partition(codes, chosen, chosen_cut, rows, start, size, spare)
                feature[node], threshold[node] = chosen, edges[chosen, chosen_cut]
                left[node] = nodes
                span[nodes, 0], span[nodes, 1] = start, middle
                span[nodes + 1, 0], span[nodes + 1, 1] = middle, start + size
                nodes += 2
                gains[chosen] += best
                for i in range(kinds):
                    gains[chosen] -= total[present[i]] ** 2 / size
            for i in range(kinds):
                total[present[i]] = 0
            node += 1
    forest = PackedForest(
        feature[:nodes].copy(),
        threshold[:nodes].copy(),
        left[:nodes].copy(),
        np.zeros(nodes, np.bool_),
        vote[:nodes].copy(),
        np.array(votes).reshape(-1, classes),
        roots,
        np.full(len(seen), 1 / len(seen), np.float32),
    )
    return forest, gains


@native
def _draw(state: np.uint64, bound: int) -> tuple[np.uint64, np.int64]:
    """Step a linear congruential generator; its high bits give an integer below `bound`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(((state >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@uncounted
def _gather(
    codes: np.ndarray,
    feature: int,
    rows: np.ndarray,
    start: np.uint64,
    size: np.uint64,
    values: np.ndarray,
) -> tuple[int, int]:
    """Copy a node's codes of one feature to `values`; return the least and the greatest."""
    low, high = BINS, 0
    for i in range(size):
        values[i] = code = codes[feature, rows[start + i]]
        low, high = min(low, code), max(high, code)
    return low, high


@uncounted
def _score_cut(
    values: np.ndarray,
    labels: np.ndarray,
    size: np.uint64,
    total: np.ndarray,
    below: np.ndarray,
    present: np.ndarray,
    kinds: np.uint64,
    cut: int,
) -> float:
    if kinds == 2:  # Plain sums run in SIMD.
        first = both = np.uint32(0)
        label, edge = present[0], np.uint8(cut)
        for i in range(size):
            first = np.uint32(first + ((values[i] <= edge) & (labels[i] == label)))
            both = np.uint32(both + (values[i] <= edge))
        below[label], below[present[1]] = first, both - first
    else:
        for i in range(size):
            below[labels[i]] += values[i] <= cut
    count = squares_below = squares_above = 0
    for i in range(kinds):
        k = present[i]
        count += below[k]
        squares_below += below[k] ** 2
        squares_above += (total[k] - below[k]) ** 2
        below[k] = 0
    return squares_below / count + squares_above / (np.int64(size) - count)


@uncounted
def _best_cut(
    values: np.ndarray,
    labels: np.ndarray,
    size: np.uint64,
    total: np.ndarray,
    above: np.ndarray,
    present: np.ndarray,
    kinds: np.uint64,
    low: int,
    lists: tuple[np.ndarray, ...],
) -> tuple[float, int]:
    """Sweep the cut down from the highest bin, moving each row that it passes to the upper side.

    Rows hang in a list for each bin and a bit marks each bin in use, so that the many small nodes
    pay for neither a sort nor a histogram of bins × classes. The lowest bin, which in sparse data
    holds nearly every row, is never passed, and so is never listed.
    """
    head, after, listed, occupied = lists
    entries = np.uint64(0)
    for i in range(size):
        listed[entries] = i
        entries += np.uint64(values[i] > low)
    for entry in range(entries):
        row = listed[entry]
        code = values[row]
        after[row], head[code] = head[code], row + 1
        occupied[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
    count = squares_below = squares_above = previous = cut = 0
    for i in range(kinds):
        squares_below += total[present[i]] ** 2
    occupied[low >> 6] |= np.uint64(1) << np.uint64(low & 63)
    best = -1.0
    for word in range(len(occupied) - 1, -1, -1):
        bits, occupied[word] = occupied[word], 0
        while bits:
            bit = 63 - np.int64(leading_zeros(bits))  # type: ignore[call-arg]
            bits ^= np.uint64(1) << np.uint64(bit)
            code = 64 * word + bit
            if count:
                score = squares_above / count + squares_below / (np.int64(size) - count)
                if score > best:
                    best, cut = score, (previous + code - 1) // 2
            link, head[code], previous = head[code], 0, code
            while link:
                passed = np.uint64(link - 1)
                k, link = labels[passed], after[passed]
                squares_above += 2 * above[k] + 1
                squares_below -= 2 * (total[k] - above[k]) - 1
                above[k] += 1
                count += 1
    for i in range(kinds):
        above[present[i]] = 0
    return best, cut


@uncounted
def _partition(
    codes: np.ndarray,
    feature: int,
    cut: int,
    rows: np.ndarray,
    start: np.uint64,
    size: np.uint64,
    spare: np.ndarray,
) -> np.uint64:
    """Move the rows at or below the cut to the front, in order; return where the rest begin."""
    middle, others = start, np.uint64(0)
    for i in range(start, start + size):
        rows[middle] = spare[others] = row = rows[i]
        above = np.uint64(codes[feature, row] > cut)
        middle += np.uint64(1) - above
        others += above
    for i in range(others):
        rows[middle + i] = spare[i]
    return middle
