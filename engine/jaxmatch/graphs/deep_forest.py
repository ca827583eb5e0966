"""The deep forest as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from jaxmatch.graphs import cascade
from jaxmatch.graphs.estimators import CascadeClassifier, input_errors
from jaxmatch.graphs.rows import float_tile
from jaxmatch.graphs.settings import ForestSettings
from jaxmatch.graphs.training import fit_cascade
from jaxmatch.runtime.blas import one_blas_thread
from jaxmatch.runtime.devices import using

# Tiles are converted and checked as they are used, so a large X is never copied whole.
_LAZILY: dict[str, Any] = {"accept_sparse": "csr", "ensure_all_finite": False}


class DeepForestClassifier(CascadeClassifier):
    """A cascade of forests that chooses its own depth, after optional multi-grained scanning.

    X is an array, data frame or sparse matrix of numbers; NaN means missing.

    Args:
        method: "auto" stacks random and extra trees with a kernel machine. "df", "cmdf", "wcdf"
            and "idf" are the paper's: plain or compound scanning, equal or weighted trees.
        n_trees: Trees in each forest. A level has two forests.
        max_levels: The greatest depth.
        min_samples_split: A node with fewer rows is a leaf. Raise it for a smaller model.
        target_accuracy: Stop adding levels at this held-out accuracy.
        windows: A window size or a list of them, each a width or (height, width). By default
            "auto" does not scan, and the paper's methods take a quarter of each side.
        image_shape: (height, width), when each row is a flattened matrix.
        random_state: The seed; results do not depend on the number of cores.
        device: Where to predict: "cpu", "gpu", "tpu", or one, as "gpu:1". Fitting uses the CPU.
        backend: "jax" runs the accelerators' kernels on a CPU too.
    """

    _KIND = "deep forest"

    def __init__(
        self,
        method: str = ForestSettings.method,
        *,
        n_trees: int = ForestSettings.n_trees,
        max_levels: int = ForestSettings.max_levels,
        min_samples_split: int = ForestSettings.min_samples_split,
        target_accuracy: float = ForestSettings.target_accuracy,
        windows: Any = ForestSettings.windows,
        image_shape: tuple[int, int] | None = ForestSettings.image_shape,
        random_state: Any = 0,
        device: str | None = None,
        backend: str = "auto",
    ) -> None:
        self.method = method
        self.n_trees = n_trees
        self.max_levels = max_levels
        self.min_samples_split = min_samples_split
        self.target_accuracy = target_accuracy
        self.windows = windows
        self.image_shape = image_shape
        self.random_state = random_state
        self.device = device
        self.backend = backend

    def fit(self, X: Any, y: Any) -> Self:
        settings = ForestSettings.of(self)
        with input_errors():
            x, y = validate_data(self, X, y, **_LAZILY)
        classes, codes = self._encode(y)
        x, _ = float_tile(x, slice(0, len(y)))
        with using(self.device), one_blas_thread():
            fitted = fit_cascade(x, codes, len(classes), settings, self._random())
        return self._keep(classes, fitted)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return float64[rows, classes]."""
        check_is_fitted(self, "cascade_")
        with input_errors():
            x = validate_data(self, X, reset=False, ensure_min_samples=0, **_LAZILY)
        with using(self.device), one_blas_thread():
            return cascade.predict(self.cascade_, x, self.backend)

    def _is_sound(self) -> bool:
        sizes = self.n_features_in_, len(self.classes_)
        return cascade.cascade_is_sound(self.cascade_, *sizes) and not self.cascade_.advice.size

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
