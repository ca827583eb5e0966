"""`decode` beside pytorch-crf and a plain `vmap` of `scan`."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxmatch import decode
from jaxmatch.records.decoding import _on_devices


@jax.jit
def plain_viterbi(emissions, transitions, lengths):
    def one(emissions, length):
        def forward(alpha, step):
            emission, live = step
            scores = alpha[:, None] + transitions
            back = jnp.where(live, scores.argmax(0), jnp.arange(len(alpha)))
            return jnp.where(live, scores.max(0) + emission, alpha), back

        live = jnp.arange(len(emissions)) < length
        alpha, backs = jax.lax.scan(forward, emissions[0], (emissions[1:], live[1:]))
        first, rest = jax.lax.scan(
            lambda tag, back: (back[tag], tag), alpha.argmax(), backs, reverse=True
        )
        return jnp.where(live, jnp.append(first, rest), -1)

    return jax.vmap(one)(emissions, lengths)


@pytest.mark.parametrize(
    ("batch", "steps", "tags", "ragged", "targets"),
    [
        (8191, 32, 13, False, (100, 3)),
        (2047, 64, 33, False, (25, 8)),
        (4001, 97, 13, True, None),
        (1001, 50, 73, True, None),
        (1, 30, 13, False, None),
    ],
    ids=["13 tags", "33 tags", "ragged", "73 tags ragged", "one sentence"],
)
def test_decode(race, size, batch, steps, tags, ragged, targets):
    torch, torchcrf = pytest.importorskip("torch"), pytest.importorskip("torchcrf")
    random, batch = np.random.default_rng(0), size(batch, min(batch, 9))
    emissions = random.standard_normal((batch, steps, tags), np.float32)
    transitions = random.standard_normal((tags, tags), np.float32)
    lengths = random.integers(1, steps + 1, batch) if ragged else np.full(batch, steps)
    crf, nothing = torchcrf.CRF(tags, batch_first=True), np.zeros(tags, np.float32)
    crf.load_state_dict(
        dict(zip(crf.state_dict(), map(torch.tensor, (nothing, nothing, transitions)), strict=True))
    )
    some = max(1, batch // 8)  # pytorch-crf is fastest in batches that fit the cache.
    given = torch.tensor(emissions[:some]), torch.tensor(np.arange(steps) < lengths[:some, None])
    calls = 200 if batch == 1 else 1

    def repeated(function):
        return lambda: [function() for _ in range(calls)][-1]

    ours = repeated(lambda: decode(emissions, transitions, lengths))
    pytorch = repeated(torch.inference_mode()(lambda: crf.decode(*given)))
    plain = repeated(lambda: np.asarray(plain_viterbi(emissions, transitions, lengths)))
    tiled = repeated(
        lambda: _on_devices(emissions, lengths.astype("i4"), transitions, nothing, nothing)[0]
    )
    assert (ours() == plain()).all()
    assert (ours() == tiled()).all()
    assert [row[row >= 0].tolist() for row in ours()[:some]] == pytorch()
    peers = {
        "pytorch-crf": (pytorch, lengths[:some].sum() / lengths.sum()),
        "vmap of scan": plain,
        "our JAX kernel": tiled,
    }
    targets = dict(zip(peers, targets or (), strict=False))
    race(ours, peers, targets=targets, work=calls * lengths.sum(), unit="tokens", rounds=7)
