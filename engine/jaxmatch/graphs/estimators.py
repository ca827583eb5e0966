"""What the two classifiers share: classes, seeds, and saving without pickle."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from jaxmatch.graphs import storage
from jaxmatch.graphs.cascade import PARTS, Cascade
from jaxmatch.graphs.training import Fitted
from jaxmatch.runtime.errors import InputError, StrPath

FORMAT = 1
MAX_CLASSES = 4096


class CascadeClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose model is a cascade.

    Attributes:
        classes_: The classes, in the order of `predict_proba`'s columns.
        n_levels_: The depth that the cascade chose.
        level_scores_: Accuracy after each level, from learners that did not see the row.
        feature_importances_: Each feature's share of the impurity that the first level removed.
    """

    _KIND: ClassVar[str]
    _PARTS: ClassVar[tuple[Any, ...]] = ()
    random_state: Any
    cascade_: Cascade

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def save(self, path: StrPath) -> None:
        """Write one safetensors file. The device is left out, to be chosen where it is loaded."""
        check_is_fitted(self)
        seed = self.random_state if isinstance(self.random_state, int | np.integer) else None
        settings = self.get_params() | {"device": None, "random_state": seed}
        learned = {name: value for name, value in vars(self).items() if name.endswith("_")}
        storage.save(path, self._KIND, FORMAT, {"settings": settings, "learned": learned})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with storage.loading(path, cls._KIND, FORMAT, *PARTS, *cls._PARTS) as state:
            model = cls(**state["settings"])
            model.__dict__.update({k: v for k, v in state["learned"].items() if k.endswith("_")})
            storage.require(model._is_sound())
            return model

    def _is_sound(self) -> bool:
        raise NotImplementedError

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct classes, and each row's place among them."""
        with input_errors():
            check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) > MAX_CLASSES:
            raise InputError(f"{len(classes):,} classes are over the limit of {MAX_CLASSES:,}")
        return classes, codes.astype(np.uint32)

    def _keep(self, classes: np.ndarray, fitted: Fitted) -> Self:
        self.classes_, self.n_levels_ = classes, len(fitted.cascade.levels)
        self.cascade_, self.feature_importances_, self.level_scores_ = fitted
        return self


@contextmanager
def input_errors() -> Iterator[None]:
    """scikit-learn's complaints about input, as the package's own kind of `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error
