import numpy as np
import pytest

from jaxmatch.hardware.workloads.encoder import plain_encode
from jaxmatch.labels import forward
from jaxmatch_kernels.encoder_weights import Affine, Layer, Weights

WIDTH, HEADS = 36, 12
LENGTHS = np.array([1, 7, 40, 2, 16, 3, 201, 5, 17])


@pytest.fixture(scope="module", params=[1, 4], ids=["mild", "peaked attention"])
def problem(request):
    random = np.random.default_rng(0)

    def affine(*shape, gain=1):
        weight = gain * random.standard_normal(shape) / np.prod(shape[1:]) ** 0.5
        return Affine(weight.astype("f"), random.standard_normal(shape[0], "f"))

    def layer():
        attention = [affine(WIDTH, WIDTH, gain=request.param) for _ in range(4)]
        wide = affine(50, WIDTH, gain=request.param), affine(WIDTH, 50)
        return Layer(*attention, affine(WIDTH), *wide, affine(WIDTH))

    labels = [random.standard_normal((length, WIDTH), "f") for length in LENGTHS]
    return labels, Weights(affine(WIDTH), (layer(), layer()))


@pytest.mark.parametrize("run", [forward.on_cores, forward.on_devices])
def test_equals_the_plain_pass(problem, run):
    labels, weights = problem
    expected = np.vstack([plain_encode(label, weights) for label in labels])
    np.testing.assert_allclose(
        run(np.vstack(labels), LENGTHS, weights, heads=HEADS), expected, atol=1e-3, rtol=1e-4
    )


def test_a_label_is_bit_equal_in_any_company(problem):
    labels, weights = problem

    def encoded(order):
        hidden = forward.on_cores(
            np.vstack([labels[n] for n in order]), LENGTHS[order], weights, heads=HEADS
        )
        return dict(zip(order, np.split(hidden, LENGTHS[order].cumsum()[:-1]), strict=True))

    alone = {n: encoded([n])[n] for n in range(len(labels))}
    for seed in range(5):
        np.testing.assert_equal(
            encoded(np.random.default_rng(seed).permutation(len(labels))), alone
        )
