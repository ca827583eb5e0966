"""The vector of a triple, pooled from the vectors of its subject and its object."""

import jax
import jax.numpy as jnp
from jax import Array, lax

SEQUENCE, PARALLEL, EXCLUSIVE, INCLUSIVE, LOOP = range(5)
RELATIONS = 5


def pool(subjects: Array, relations: Array, objects: Array) -> Array:
    """Sequence gives `o - s`, parallel `(s + o) / 2`, and exclusive the maximum of each element.

    A loop pools as a sequence and an inclusive choice as an exclusive one. Vectors are
    `[..., width]` and `relations` are the integers `[...]`.
    """
    of_subject, of_object = _shares(subjects, relations, objects)
    return of_subject * subjects + of_object * objects


def _shares(subjects: Array, relations: Array, objects: Array) -> tuple[Array, Array]:
    """Every rule is a weighted sum, and these weights are its derivatives too."""
    relations = relations[..., None]
    ordered = (relations == SEQUENCE) | (relations == LOOP)
    larger = (subjects >= objects).astype(subjects.dtype)
    share = jnp.where(relations == PARALLEL, 0.5, larger)
    return jnp.where(ordered, -1, share), jnp.where(ordered, 1, 1 - share)


def take(rows: Array, indices: Array) -> Array:
    """`rows[indices]` for indices that are known to be in range."""
    return rows.at[indices].get(mode="promise_in_bounds", wrap_negative_indices=False)


@jax.custom_vjp
def pool_tree(leaves: Array, triples: Array) -> Array:
    """The vectors of all nodes of a binary tree: `leaves[n, width]`, then those of its triples.

    Row t of `triples[T, 3]` is `(subject, relation, object)` and defines node `n + t` from earlier
    nodes. No node has two parents. A row of padding names its own node twice.
    """
    count = len(leaves)

    def add(nodes: Array, step: tuple[Array, Array]) -> tuple[Array, None]:
        node, (subject, relation, object) = step
        vector = pool(take(nodes, subject), relation, take(nodes, object))
        return _put(nodes, vector, node), None

    # A triple at a time does the least arithmetic. A batch of trees makes each step wide.
    nodes = jnp.pad(leaves, ((0, len(triples)), (0, 0)))
    return lax.scan(add, nodes, (jnp.arange(count, len(nodes), dtype=jnp.int32), triples))[0]


def _put(rows: Array, row: Array, index: Array) -> Array:
    return lax.dynamic_update_index_in_dim(rows, row, index, 0, allow_negative_indices=False)


def _forward(leaves: Array, triples: Array) -> tuple[Array, tuple[Array, Array]]:
    nodes = pool_tree(leaves, triples)
    return nodes, (nodes, triples)


def _backward(saved: tuple[Array, Array], gradients: Array) -> tuple[Array, None]:
    """A node has one parent, so it fetches its gradient; autodiff would scatter at every step."""
    nodes, triples = saved
    count = len(nodes) - len(triples)
    subjects, relations, objects = triples.T
    inner = jnp.arange(count, len(nodes), dtype=jnp.int32)
    children = jnp.concatenate([subjects, objects])
    # Each node's place among `children`. A root gets the row of zeros that follows them.
    places = jnp.full(len(nodes), len(children), jnp.int32)
    places = places.at[children].set(jnp.arange(len(children), dtype=jnp.int32))
    parents = take(jnp.concatenate([inner, inner, jnp.zeros(1, jnp.int32)]), places)
    both = _shares(take(nodes, subjects), relations, take(nodes, objects))
    shares = jnp.concatenate([*both, jnp.zeros_like(nodes[:1])])

    def fetch(totals: Array, node: Array) -> tuple[Array, None]:
        def at(rows: Array) -> Array:
            return lax.dynamic_index_in_dim(rows, node, 0, False, allow_negative_indices=False)

        total = at(totals) + take(shares, at(places)) * take(totals, at(parents))
        return _put(totals, total, node), None

    totals = lax.scan(fetch, gradients, inner, reverse=True)[0]
    return totals[:count] + take(shares, places[:count]) * take(totals, parents[:count]), None


pool_tree.defvjp(_forward, _backward)
