"""A scikit-learn random forest, run by `Forest`."""

from collections.abc import Callable
from typing import Any

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from jaxmatch.graphs.forest import Forest
from jaxmatch.hardware.workloads.workload import Workload, deviation


def fit_forest(
    trees: int = 100, depth: int | None = None, features: int = 32, classes: int = 2
) -> RandomForestClassifier:
    x, y = make_classification(4000, features, n_informative=16, n_classes=classes, random_state=0)
    return RandomForestClassifier(trees, max_depth=depth, random_state=0, n_jobs=-1).fit(x, y)


class ForestInference(Workload):
    unit = "rows"
    shape = "a row of 32 features through 100 fully grown trees"
    counting = (
        "a comparison and an addition for each node passed, and an addition a class for each "
        "leaf; the rows, the trees and the probabilities move once"
    )
    core_batch, accelerator_batch = 32_771, 2_000_001

    def __init__(self, batch: int, model: RandomForestClassifier | None = None) -> None:
        super().__init__(batch)
        self.model = fit_forest() if model is None else model
        self.forest = Forest.from_sklearn(self.model)
        self.rows = 2 * self.normal(batch, self.model.n_features_in_)
        trees, classes = len(self.model), self.model.n_classes_
        some = self.rows[self.sample(500)]
        passed = self.model.decision_path(some)[0].nnz / len(some) - trees
        self.work, self.operations = batch, batch * (2 * passed + trees * classes)
        tables = sum(each.nbytes for each in self.forest.packed)
        self.traffic = self.rows.nbytes + tables + 8 * batch * classes

    def call(self, rows: int) -> Callable[[], Any]:
        return lambda: self.forest.predict_proba(self.rows[:rows])

    def error(self, answer: Any) -> float:
        rows = self.sample(1000)
        return deviation(answer[rows], self.model.predict_proba(self.rows[rows]))
