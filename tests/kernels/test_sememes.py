import jax
import numpy as np
import pytest

from jaxmatch_kernels.sememes import Sets, item_similarity, sense_similarity, set_similarity
from tests.kernels.portable import assert_portable
from tests.kernels.sememe_oracle import sememe_score, sense_score

ITEMS = [(0,), (0, 1), (0, 1, 2), (0, 1, 3), (0, 4), (5,), (5, 6), "(a)", "(b)"]


def problem(seed, senses=12):
    random = np.random.default_rng(seed)
    literal = np.array([isinstance(item, str) for item in ITEMS])
    paths = np.array(
        [[-1] * 3 if isinstance(x, str) else [*x, -1, -1][:3] for x in ITEMS], np.int32
    )
    parts = []
    for width, keys in ((1, 1), (4, 1), (2, 2), (3, 3)):
        items = random.integers(0, len(ITEMS), (senses, width), np.int32)
        items[np.arange(width) >= random.integers(0, width + 1, (senses, 1))] = -1
        parts.append(Sets(items, random.integers(0, keys, (senses, width), np.int32)))
    rows = np.column_stack([*[np.arange(senses)] * 4, random.random(senses) < 0.2])
    return paths, literal, parts, rows.astype(np.int32)


def all_pairs(paths, literal, parts, rows):
    items = item_similarity(paths, literal)
    return sense_similarity(rows, rows, tuple(set_similarity(part, part, items) for part in parts))


@pytest.mark.parametrize("seed", range(4))
def test_senses_equal_plain_python(seed):
    *_, parts, rows = given = problem(seed)

    def members(part, n):
        return [
            (key, ITEMS[item])
            for item, key in zip(part.items[n], part.keys[n], strict=True)
            if item >= 0
        ]

    senses = [[*(members(part, n) for part in parts), row[4]] for n, row in enumerate(rows)]
    expected = [[sense_score(a, b, sememe_score) for b in senses] for a in senses]
    np.testing.assert_allclose(jax.jit(all_pairs)(*given), expected, atol=1e-6)


def test_portable():
    assert_portable(all_pairs, *problem(0))
