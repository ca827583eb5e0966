import jax
import numpy as np
import pytest

from jaxmatch.hardware import measuring, workloads
from jaxmatch.hardware.timing import Effort
from jaxmatch.hardware.workloads import bilstm
from jaxmatch.hardware.workloads.forest import fit_forest

ONCE = Effort(0, 1, 4)
SMALL = {
    "top_k_40": lambda: {"items": 999},
    "top_k_384": lambda: {"items": 999},
    "forest": lambda: {"model": fit_forest(3)},
    "viterbi": lambda: {"ragged": True},
    "encoder": lambda: {"layers": 1},
}


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_the_check_passes_the_answer_and_fails_one_with_its_rows_shifted(name):
    kind = getattr(workloads, workloads.WORKLOADS[name][1])
    workload = kind(7, **SMALL.get(name, dict)())
    answer = workload.call(7)()
    assert workload.error(answer) <= workload.tolerance
    assert min(workload.work, workload.operations, workload.traffic) > 0
    shifted = jax.tree.map(lambda each: np.roll(each, 1, 0), answer)
    assert workload.error(shifted) > 10 * workload.tolerance


def test_the_accelerators_bilstm_passes_the_same_check(monkeypatch):
    monkeypatch.setattr(bilstm, "on_cpu", lambda: False)
    workload = bilstm.BiLstm(3)
    assert workload.error(workload.call(3)()) <= workload.tolerance


def test_ants_that_ignore_their_chances_are_caught():
    workload = workloads.AntColony(500)
    colony = workload.call(500)()
    assert workload.error(colony) <= workload.tolerance
    colony.choices[:] = workload.random.integers(50, size=colony.choices.shape)
    assert workload.error(colony) == 1


@pytest.mark.parametrize(("spoil", "error"), [(1.01, pytest.approx(0.01, 1e-3)), (np.nan, None)])
def test_a_wrong_answer_is_not_timed(monkeypatch, spoil, error):
    from jaxmatch_kernels import triples

    score = triples.score
    monkeypatch.setattr(triples, "score", lambda *given: spoil * score(*given))
    monkeypatch.setattr(measuring, "quartiles", None)
    kernel = measuring.measure_kernel("complex_scoring", ONCE, 1e-4)
    assert (kernel.correct, kernel.error, kernel.throughput) == (False, error, 0)


def test_figures_follow_from_the_clock(monkeypatch):
    monkeypatch.setattr(workloads.Viterbi, "full_batch", lambda: 40)
    monkeypatch.setattr(measuring, "quartiles", lambda *_: [1.0, 2.0, 4.0])
    kernel = measuring.measure_kernel("viterbi", ONCE)
    assert (kernel.throughput_low, kernel.throughput, kernel.throughput_high) == (320, 640, 1280)
    assert [(at.batch, at.throughput) for at in kernel.curve] == [
        (n, 16 * n) for n in (1, 4, 16, 40)
    ]
    assert kernel.latency_seconds == 2
    assert kernel.operations == 40 * 32 * 2 * 13 * 13
