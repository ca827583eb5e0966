"""Fast inference for a forest of classification trees, on any device."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jaxmatch.graphs import storage
from jaxmatch.graphs.rows import chunk_rows, fill, float_tile, tile_rows, use_jax
from jaxmatch.runtime.arrays import real_array
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.tiles import map_tiles
from jaxmatch_kernels import forest_cpu
from jaxmatch_kernels.packed_forest import PackedForest, is_sound, join

KIND, FORMAT = "forest", 1

# Cells of rows × trees × classes in one call: a share of a core's cache, or enough to fill a GPU.
CPU_CELLS = 1 << 17
ACCELERATOR_CELLS = 1 << 27


@dataclass(frozen=True, eq=False)
class Forest:
    """Packed trees whose weighted mean vote gives class probabilities.

    >>> Forest.from_sklearn(model).predict_proba(X)  # doctest: +SKIP
    """

    packed: PackedForest
    classes_: np.ndarray
    n_features_in_: int
    feature_names_in_: list[str] | None = None

    @classmethod
    def from_sklearn(cls, model: Any, weights: Any = None) -> "Forest":
        """Pack a fitted random forest, extra trees or single tree, with a weight a tree."""
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
        from sklearn.tree import DecisionTreeClassifier

        kinds = RandomForestClassifier, ExtraTreesClassifier, DecisionTreeClassifier
        if not isinstance(model, kinds):
            names = ", ".join(kind.__name__ for kind in kinds)
            raise InputError(f"Forest takes a {names}, not a {type(model).__name__}")
        if not hasattr(model, "classes_"):
            raise InputError(f"this {type(model).__name__} is not fitted")
        if model.n_outputs_ != 1:
            raise InputError(f"Forest takes one output, but this model has {model.n_outputs_}")
        packed = join([_pack(tree.tree_) for tree in getattr(model, "estimators_", [model])])
        if weights is not None:
            given = real_array(weights, "weights", 1)
            if len(given) != len(packed.roots) or given.min() < 0 or not given.any():
                raise InputError(f"weights must be {len(packed.roots)} numbers ≥ 0, not all zero")
            packed = packed._replace(weights=(given / given.sum(dtype=float)).astype(np.float32))
        columns = list(getattr(model, "feature_names_in_", ())) or None
        return cls(packed, model.classes_, model.n_features_in_, columns)

    def predict_proba(
        self, X: Any, *, device: str | None = None, backend: str = "auto"
    ) -> np.ndarray:
        """Return float64[rows, classes] for an array, data frame or sparse matrix. NaN is missing.

        `backend="jax"` runs the accelerators' kernel on a CPU too.
        """
        x, packed = self._matrix(X), self.packed
        out = np.empty((x.shape[0], len(self.classes_)))

        def on_core(part: slice) -> np.ndarray:
            return forest_cpu.predict(packed, *float_tile(x, part))

        with using(device):
            if not use_jax(backend):
                return fill(on_core, out, tile_rows(x.shape[1]))
            return on_devices(_predict, x, packed, out, len(packed.roots) * out.shape[1])

    def predict(self, X: Any, **where: Any) -> np.ndarray:
        """Return each row's likeliest class. Takes the options of `predict_proba`."""
        return self.classes_[self.predict_proba(X, **where).argmax(axis=1)]

    def save(self, path: StrPath) -> None:
        storage.save(path, KIND, FORMAT, vars(self))

    @classmethod
    def load(cls, path: StrPath) -> "Forest":
        with storage.loading(path, KIND, FORMAT) as state:
            forest = cls(**state)
            storage.require(is_sound(forest.packed, forest.n_features_in_, len(forest.classes_)))
            return forest

    def _matrix(self, X: Any) -> Any:
        try:
            x = X.tocsr() if hasattr(X, "tocsr") else np.asarray(X)
        except ValueError as error:
            raise InputError(f"X must be a matrix of numbers: {error}") from error
        if x.ndim != 2:
            raise InputError(f"X must have 2 axes, rows and features, but its shape is {x.shape}")
        if x.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {x.shape[1]} features, but the forest was fitted on {self.n_features_in_}"
            )
        names = getattr(X, "column_names", getattr(X, "columns", ()))
        for given, known in zip(names, self.feature_names_in_ or (), strict=False):
            if isinstance(given, str) and given != known:
                raise InputError(f"X has the column {given!r} where the forest had {known!r}")
        return x


def on_devices(kernel: Any, x: Any, model: Any, out: np.ndarray, cells: int) -> np.ndarray:
    """Fill `out` with the JAX ``kernel(rows, model)``, which needs `cells` of memory for a row."""
    import jax

    def rows(budget: int) -> int:
        return 1 << max(budget // (cells + x.shape[1]), 1).bit_length() - 1

    def run(part: slice) -> np.ndarray:
        tile, _ = float_tile(x, part)
        return map_tiles(
            kernel, [tile], placed, tile=rows(CPU_CELLS), accelerator_tile=rows(ACCELERATOR_CELLS)
        )

    placed = jax.device_put(model)
    return fill(run, out, 1 << chunk_rows(x.shape[1]).bit_length(), workers=1)


def _predict(x: Any, packed: PackedForest) -> Any:
    from jaxmatch_kernels.forest import predict

    return predict(packed, x)


def _pack(tree: Any) -> PackedForest:
    """Lay one scikit-learn tree out breadth first."""
    left, right = tree.children_left, tree.children_right
    levels = [np.zeros(1, np.intp)]
    while len(inner := levels[-1][left[levels[-1]] >= 0]):
        levels.append(np.column_stack([left[inner], right[inner]]).ravel())
    order = np.concatenate(levels)
    leaf = left[order] < 0
    shares = tree.value[order[leaf], 0]
    shares /= shares.sum(axis=1, keepdims=True)
    classes, mixed = shares.shape[1], shares.max(axis=1) < 1
    vote = np.zeros(len(order), np.uint32)
    vote[leaf] = np.where(mixed, classes + np.cumsum(mixed) - 1, shares.argmax(axis=1))
    # scikit-learn tests float32 values on float64 thresholds. Rounding down keeps each outcome.
    exact = np.where(leaf, np.inf, tree.threshold[order])
    threshold = exact.astype(np.float32)
    return PackedForest(
        feature=np.where(leaf, 0, tree.feature[order]).astype(np.uint32),
        threshold=np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold),
        left=np.where(leaf, np.arange(len(order)), 2 * np.cumsum(~leaf) - 1).astype(np.uint32),
        missing_right=~leaf & (tree.missing_go_to_left[order] == 0),
        vote=vote,
        votes=np.vstack([np.eye(classes), shares[mixed]], dtype=np.float32),
        roots=np.zeros(1, np.uint32),
        weights=np.ones(1, np.float32),
    )
