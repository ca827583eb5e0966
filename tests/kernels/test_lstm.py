import jax
import numpy as np
import pytest
from scipy.special import expit

from jaxmatch_kernels import lstm
from jaxmatch_kernels.lstm_cpu import bilstm_into, fold
from tests.kernels.portable import assert_portable


def oracle(weights, inputs, mask):
    """One row, in float64."""
    hidden = weights.recurrent.shape[1]
    states = np.zeros((len(inputs), 2, hidden))
    for side, order in enumerate([range(len(inputs)), reversed(range(len(inputs)))]):
        into, recurrent, bias = (np.asarray(part[side], float) for part in weights)
        h = c = np.zeros(hidden)
        for t in order:
            i, f, g, o = np.split(inputs[t] @ into + h @ recurrent + bias, 4)
            c = (expit(f) * c + expit(i) * np.tanh(g)) * mask[t]
            states[t, side] = h = expit(o) * np.tanh(c)
    return states.reshape(len(inputs), -1)


def problem(steps=9, batch=3, width=5, hidden=4, scale=1):
    random = np.random.default_rng(steps)
    shapes = (2, width, 4 * hidden), (2, hidden, 4 * hidden), (2, 4 * hidden)
    weights = lstm.Weights(*(0.4 * random.standard_normal(shape, np.float32) for shape in shapes))
    inputs = scale * random.standard_normal((steps, batch, width), np.float32)
    return weights, inputs, random.random((steps, batch)) < 0.8


def test_states_equal_the_oracle():
    weights, inputs, mask = problem()
    found = jax.jit(lstm.bilstm)(weights, inputs, mask)
    for row in range(3):
        np.testing.assert_allclose(
            found[:, row], oracle(weights, inputs[:, row], mask[:, row]), atol=1e-5
        )


@pytest.mark.parametrize(
    ("steps", "hidden", "scale"), [(1, 4, 1), (7, 16, 1), (200, 21, 1), (50, 8, 30)]
)
def test_the_cpu_twin_equals_the_oracle(steps, hidden, scale):
    weights, inputs, mask = problem(steps, 1, hidden=hidden, scale=scale)
    mask[-1] = False
    vectors = np.vstack([np.zeros((1, 5), np.float32), inputs[:, 0]])
    indices = np.random.default_rng(0).integers(0, steps + 1, (steps, 3), np.int32)
    net, inputs = fold(vectors, *weights), vectors[indices].sum(1, keepdims=True)
    states = np.empty((steps, 2 * net.forward.depth), np.float32)
    bilstm_into(net, indices, np.append(0, np.flatnonzero(~mask) + 1), states)
    found = states.reshape(steps, 2, -1)[..., :hidden].reshape(steps, -1)
    np.testing.assert_allclose(found, oracle(weights, inputs[:, 0], mask[:, 0]), atol=1e-4)


def gradients(weights, inputs, mask):
    return jax.grad(lambda *given: (lstm.bilstm(*given, mask) ** 3).sum(), (0, 1))(weights, inputs)


def test_the_gradient_equals_finite_differences():
    weights, inputs, mask = problem(batch=1)
    found = jax.tree.leaves(jax.jit(gradients)(weights, inputs, mask))
    for number, gradient in enumerate(found):
        direction = np.random.default_rng(number).standard_normal(gradient.shape)

        def total(step, number=number, direction=direction):
            moved = [*weights, inputs]
            moved[number] = moved[number] + step * direction
            return (oracle(lstm.Weights(*moved[:3]), moved[3][:, 0], mask[:, 0]) ** 3).sum()

        slope = (total(1e-5) - total(-1e-5)) / 2e-5
        assert (gradient * direction).sum() == pytest.approx(slope, rel=1e-3, abs=1e-5)


def test_portable():
    def both(weights, inputs, mask):
        fresh = lstm.init(jax.random.key(0), 5, 4)
        return lstm.bilstm(fresh, inputs, mask), gradients(weights, inputs, mask)

    assert_portable(both, *problem())
