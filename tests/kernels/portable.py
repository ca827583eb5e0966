"""The checks that every JAX kernel must pass to be safe inside a caller's program."""

import jax
import numpy as np


def assert_portable(kernel, *args, tolerance=1e-4):
    """Same answer under jit, under vmap and in 64-bit mode; lowers for CUDA and TPU."""

    def same(found):
        for got, want in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
            assert got.dtype == want.dtype
            np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)

    expected = jax.jit(kernel)(*args)
    twice = jax.tree.map(lambda leaf: jax.numpy.stack([leaf, leaf]), args)
    same(jax.tree.map(lambda leaf: leaf[1], jax.jit(jax.vmap(kernel))(*twice)))
    with jax.enable_x64(True):
        same(jax.jit(kernel)(*args))
    leaves, structure = jax.tree.flatten(args)
    flat = jax.jit(lambda *leaves: jax.tree.leaves(kernel(*structure.unflatten(leaves))))
    assert jax.export.export(flat, platforms=["cuda", "tpu"])(*leaves).mlir_module()
