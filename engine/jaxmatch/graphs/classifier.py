"""Classify graphs: patterns → vectors and kernel machines → deep forest."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, column_or_1d

from jaxmatch.graphs import cascade
from jaxmatch.graphs.bag_machine import MAX_SUPPORT, BagMachine, fit_bag_machine
from jaxmatch.graphs.bags import BagIndex, Vocabulary
from jaxmatch.graphs.estimators import CascadeClassifier, input_errors
from jaxmatch.graphs.features import Description
from jaxmatch.graphs.machines import choose_support
from jaxmatch.graphs.readers.batch import BATCH_NODES
from jaxmatch.graphs.readers.objects import as_graphs
from jaxmatch.graphs.settings import ForestSettings, GraphSettings
from jaxmatch.graphs.training import fit_cascade
from jaxmatch.graphs.views import ATTRIBUTES, STRUCTURE, Views
from jaxmatch.runtime.blas import one_blas_thread
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError


class GraphClassifier(CascadeClassifier):
    """A deep forest on features of graphs. X is anything that `as_graphs` takes.

    Args:
        method: "auto" adds kernel machines on all of a graph's patterns to the first level.
            "df", "cmdf", "wcdf" and "idf" are the paper's deep forests on `GraphFeatures`.
        rounds, n_patterns: As in `GraphFeatures`.
        n_trees, max_levels, random_state, device, backend: As in `DeepForestClassifier`.
    """

    _KIND = "graph classifier"
    _PARTS = BagIndex, BagMachine, Description, Views, Vocabulary

    def __init__(
        self,
        method: str = ForestSettings.method,
        *,
        rounds: int = GraphSettings.rounds,
        n_patterns: int = GraphSettings.n_patterns,
        n_trees: int = GraphSettings.n_trees,
        max_levels: int = ForestSettings.max_levels,
        random_state: Any = 0,
        device: str | None = None,
        backend: str = "auto",
    ) -> None:
        self.method = method
        self.rounds = rounds
        self.n_patterns = n_patterns
        self.n_trees = n_trees
        self.max_levels = max_levels
        self.random_state = random_state
        self.device = device
        self.backend = backend

    def fit(self, X: Any, y: Any) -> Self:
        settings = ForestSettings(self.method, self.n_trees, self.max_levels)
        graphs, random = as_graphs(X), self._random()
        if y is None:
            raise InputError("training needs a class for each graph, but y is None")
        with input_errors():
            y = column_or_1d(y)
        if len(y) != len(graphs):
            raise InputError(f"there are {len(graphs):,} graphs but {len(y):,} classes")
        views = Views.of(graphs, self.rounds, fine=settings.recipe.stacked)
        classes, codes = self._encode(y)
        with using(self.device), one_blas_thread():
            bags = views.all_bags(graphs)
            description = Description.of(views, bags, self.n_patterns)
            targets = np.eye(len(classes), dtype=np.float32)[codes]
            support = choose_support(len(graphs), MAX_SUPPORT, random)
            advisers = [
                fit_bag_machine(group, bags, targets, support)
                for group in (STRUCTURE, (ATTRIBUTES,))
                if settings.recipe.stacked and group[0] in bags
            ]
            x, advice = description.vectors(graphs, bags), [votes for _, votes in advisers]
            fitted = fit_cascade(x, codes, len(classes), settings, random, advice)
        self.description_, self.machines_ = description, [machine for machine, _ in advisers]
        return self._keep(classes, fitted)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return float64[graphs, classes]."""
        check_is_fitted(self)
        graphs, views = as_graphs(X), self.description_.views
        views.check(graphs)
        out = np.empty((len(graphs), len(self.classes_)))
        with using(self.device), one_blas_thread():
            for part in graphs.parts(BATCH_NODES):
                batch = graphs[part]
                bags = views.all_bags(batch)
                advice = [machine.predict(bags, len(batch)) for machine in self.machines_]
                x = np.hstack([self.description_.vectors(batch, bags), *advice])
                out[part] = cascade.predict(self.cascade_, x, self.backend)
        return out

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """What each of `feature_importances_` measures."""
        check_is_fitted(self)
        return np.array(self.description_.names(), object)

    def _is_sound(self) -> bool:
        views, patterns = self.description_
        classes = len(self.classes_)
        return (
            views.is_sound()
            and all(vocabulary.is_sound() for vocabulary in patterns.values())
            and all(
                i.is_sound(len(m.coefficients)) for m in self.machines_ for i in m.indexes.values()
            )
            and self.cascade_.advice.shape == (len(self.machines_), classes)
            and cascade.cascade_is_sound(self.cascade_, len(self.description_.names()), classes)
        )
