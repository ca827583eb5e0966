"""The CRF as the loss of your own flax model.

The task is to label each run of equal tokens B, I, …, E. A model that sees only a token's
neighbours scores the tags, and the CRF, with its illegal moves forbidden, keeps the runs whole.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from jaxmatch import decode
from jaxmatch_kernels import crf

OUTSIDE, BEGIN, INSIDE, END = range(4)
ALLOWED = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1], [1, 1, 0, 0]], bool)


class Model(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        hidden = nn.relu(nn.Conv(32, [3])(nn.Embed(3, 8)(tokens)))
        transitions = self.param("transitions", nn.initializers.zeros, ALLOWED.shape)
        return nn.Dense(len(ALLOWED))(hidden), jnp.where(ALLOWED, transitions, -jnp.inf)


def examples(seed, batch=128, steps=16):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, steps + 1, batch)
    live = np.arange(steps) < lengths[:, None]
    tokens = random.integers(1, 3, (batch, steps)) * live
    repeats = np.pad(tokens[:, 1:] == tokens[:, :-1], [(0, 0), (1, 1)])
    before, after = repeats[:, :-1], repeats[:, 1:]
    tags = np.select([before & after, after, before], [INSIDE, BEGIN, END], OUTSIDE)
    return tokens, np.where(live, tags, -1), lengths


def main():
    model, optimiser = Model(), optax.adam(0.03)
    params = jax.jit(model.init)(jax.random.key(0), examples(0)[0])
    state = optimiser.init(params)

    def loss(params, tokens, tags, lengths):
        return -crf.log_likelihood(*model.apply(params, tokens), tags, lengths).mean()

    @jax.jit
    def step(params, state, batch):
        updates, state = optimiser.update(jax.grad(loss)(params, *batch), state)
        return optax.apply_updates(params, updates), state

    for seed in range(60):
        params, state = step(params, state, examples(seed))
    tokens, tags, lengths = examples(1000)
    found = decode(*jax.jit(model.apply)(params, tokens), lengths)
    accuracy = (found == tags).all(1).mean()
    print(f"sequences tagged without a fault: {accuracy:.0%}")
    return accuracy


if __name__ == "__main__":
    main()
