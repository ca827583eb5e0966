"""Predict missing links in a knowledge graph with the ComplEx kernels.

    python examples/link_prediction.py [TRIPLES.tsv]

The file has a subject, a relation and an object on each line, separated by tabs. Without one, a
small company is made up. A tenth of the triples is held out, and their objects are predicted.
"""

import sys
from pathlib import Path

import jax
import numpy as np
import optax

from jaxmatch import nearest
from jaxmatch_kernels.triples import corrupt, logistic_loss, rotate, score

WIDTH, STEPS, BATCH, NEGATIVES = 32, 1500, 256, 8


def company():
    for person in range(120):
        team = person % 12
        yield f"person {person}", "is in", f"team {team}"
        yield f"team {team}", "has member", f"person {person}"
        yield f"person {person}", "reports to", f"manager {team}"
        yield f"person {person}", "works at", f"site {team % 4}"


def train(triples, entities, relations):
    """Vectors `[entities, WIDTH]` and `[relations, WIDTH]`, for numbered `triples[n, 3]`."""
    optimiser = optax.adamw(0.02, weight_decay=0.1)

    def loss(vectors, key):
        def scores(batch):
            things, links = vectors
            return score(things[batch[:, 0]], links[batch[:, 1]], things[batch[:, 2]])

        choosing, corrupting = jax.random.split(key)
        true = jax.random.choice(choosing, triples, (BATCH,))
        false = corrupt(corrupting, true.repeat(NEGATIVES, 0), entities, relations)
        return logistic_loss(scores(true), 1.0) + logistic_loss(scores(false), -1.0)

    def step(state, key):
        vectors, moments = state
        updates, moments = optimiser.update(jax.grad(loss)(vectors, key), moments, vectors)
        return (optax.apply_updates(vectors, updates), moments), None

    first, second = jax.random.split(jax.random.key(0))
    keys = jax.random.split(jax.random.key(1), STEPS)
    start = (
        0.1 * jax.random.normal(first, (entities, WIDTH)),
        0.1 * jax.random.normal(second, (relations, WIDTH)),
    )
    (vectors, _), _ = jax.lax.scan(step, (start, optimiser.init(start)), keys)
    return vectors


if len(sys.argv) > 1:
    lines = Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()
    facts = [tuple(line.split("\t")) for line in lines if line]
else:
    facts = list(company())
subjects, predicates, objects = zip(*dict.fromkeys(facts), strict=True)
names, ends = np.unique([subjects, objects], return_inverse=True)
verbs, middles = np.unique(predicates, return_inverse=True)
numbered = np.stack([ends[0], middles, ends[1]], axis=1).astype(np.int32)
held_out, seen = np.split(np.random.default_rng(0).permutation(numbered), [len(numbered) // 10])

things, links = train(seen, len(names), len(verbs))
queries = rotate(things[held_out[:, 0]], links[held_out[:, 1]])
_, candidates = nearest(queries, things, min(50, len(names)))

# As is usual, an object that training already gave for this subject and relation does not count.
given = set(map(tuple, seen.tolist()))
guesses = [
    next((each for each in row if (subject, relation, each) not in given), row[0])
    for (subject, relation, _), row in zip(held_out.tolist(), candidates.tolist(), strict=True)
]
for (subject, relation, _), guess in zip(held_out[:5], guesses, strict=False):
    print(names[subject], verbs[relation], names[guess], sep=" | ")
print(f"hits@1 {np.mean(guesses == held_out[:, 2]):.2f} on {len(held_out)} held-out triples")
