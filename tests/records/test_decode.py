import numpy as np
import pytest

from jaxmatch import InputError, decode
from jaxmatch.records import decoding

RANDOM = np.random.default_rng(0)
EMISSIONS, MOVES = RANDOM.standard_normal((3, 4, 2)), RANDOM.standard_normal((2, 2))


def test_threads_and_devices_give_the_same_tags(monkeypatch):
    emissions, moves = RANDOM.standard_normal((131, 11, 5)), RANDOM.standard_normal((5, 5))
    given = emissions, moves, RANDOM.integers(0, 12, 131)
    expected = decode(*given, start=moves[0], end=moves[1])
    monkeypatch.setattr(decoding, "_THREAD_WORK", 100)
    np.testing.assert_array_equal(decode(*given, start=moves[0], end=moves[1]), expected)
    monkeypatch.setattr(decoding, "on_cpu", lambda: False)
    np.testing.assert_array_equal(decode(*given, start=moves[0], end=moves[1]), expected)
    emissions[given[2].argmax(), 0, 1] = np.nan
    with pytest.raises(InputError, match="NaN"):
        decode(*given)


def test_transitions_go_from_row_to_column():
    assert decode(np.zeros((1, 2, 2)), [[0, 5], [-5, 0]]).tolist() == [[0, 1]]


def test_a_mask_stands_for_lengths():
    mask = np.arange(4) < np.array([[4], [0], [2]])
    np.testing.assert_array_equal(
        decode(EMISSIONS, MOVES, mask), decode(EMISSIONS, MOVES, [4, 0, 2])
    )


@pytest.mark.parametrize("shape", [(0, 4, 2), (3, 0, 2)])
def test_empty_input(shape):
    assert decode(np.zeros(shape), MOVES).shape == shape[:2]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ((EMISSIONS[0], MOVES), "3 axes"),
        ((EMISSIONS, np.zeros((3, 3))), "shape"),
        ((EMISSIONS * np.nan, MOVES), "NaN"),
        ((EMISSIONS + np.inf, MOVES), "inf"),
        ((EMISSIONS, MOVES * np.nan), "NaN"),
        ((EMISSIONS, MOVES - np.inf), "forbidden"),
        ((EMISSIONS, MOVES, [1, 2, 5]), "between 0 and 4"),
        ((EMISSIONS, MOVES, [1, 2, 2**32]), "between 0 and 4"),
        ((EMISSIONS, MOVES, [1.5, 2, 3]), "whole numbers"),
        ((EMISSIONS, MOVES, [[1, 0, 1, 0]] * 3), "hole"),
    ],
)
def test_bad_input_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        decode(*given)
