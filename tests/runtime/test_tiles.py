import threading

import jax.numpy as jnp
import numpy as np
import pytest

from jaxmatch import InputError
from jaxmatch.runtime.buckets import aligned, bucket
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.progress import progress, showing
from jaxmatch.runtime.tiles import map_tiles, spread


def test_buckets_are_few_and_hold_their_sizes():
    for steps, most in ((1, 12), (4, 44)):
        sizes = [bucket(size, steps=steps) for size in range(10_000)]
        assert all(
            size <= held <= max(8, size * (1 + 1 / steps)) for size, held in enumerate(sizes)
        )
        assert len(set(sizes)) <= most


def test_aligned_arrays_keep_their_rows():
    array = np.arange(15, dtype=np.float32).reshape(5, 3)[1:]
    copy = aligned(array, 6)
    assert copy.ctypes.data % 64 == 0
    np.testing.assert_array_equal(copy, np.pad(array, ((0, 2), (0, 0))))


def test_any_number_of_rows_takes_few_traces():
    traces = []

    def kernel(rows, offset, *, power):
        traces.append(rows.shape)
        return {"powers": rows**power + offset, "sums": jnp.sum(rows, 1)}

    for count in (*range(40), 1001):
        rows = np.arange(2 * count, dtype=np.float32).reshape(count, 2)
        found = map_tiles(kernel, [rows], np.float32(1), tile=16, smallest=4, power=2)
        np.testing.assert_array_equal(found["powers"], rows**2 + 1)
        np.testing.assert_array_equal(found["sums"], rows.sum(1))
    assert len(set(traces)) == 3


def test_spread_keeps_order_reads_little_ahead_and_passes_errors_on():
    taken = []
    results = spread(lambda n: 10 // (30 - n), (taken.append(n) or n for n in range(10_000)), 2)
    assert [next(results) for _ in range(25)] == [10 // (30 - n) for n in range(25)]
    with pytest.raises(ZeroDivisionError):
        list(results)
    assert len(taken) < 50


def test_spread_runs_items_side_by_side():
    meeting = threading.Barrier(2, timeout=30)
    assert sorted(spread(lambda _: meeting.wait(), range(2), 2)) == [0, 1]


@pytest.mark.parametrize("device", ["abacus", "cpu:99", "cpu:x"])
def test_an_absent_device_is_an_error(device):
    with pytest.raises(InputError, match="no device"), using(device):
        pass


def test_progress_shows_only_when_asked(capsys, monkeypatch):
    monkeypatch.setattr("jaxmatch.runtime.progress.QUIET_SECONDS", 0)
    for shown in (False, True):
        with showing(shown), progress("Counting", 4) as advance:
            advance(4)
        assert capsys.readouterr().err.count("4/4") == shown
