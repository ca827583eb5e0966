import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from jaxmatch import Forest, InputError


def table(rows=300, missing=0.0):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 6))
    y = np.array(list("abcde"))[(x[:, 0] + x[:, 1] * x[:, 2]).round().astype(int) % 5]
    return np.where(random.random(x.shape) < missing, np.nan, x), y


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(10, random_state=0).fit(*table())


@pytest.mark.parametrize("backend", ["auto", "jax"])
@pytest.mark.parametrize(
    ("trees", "missing"),
    [
        (RandomForestClassifier(300, max_depth=3, class_weight="balanced", random_state=0), 0),
        (ExtraTreesClassifier(20, random_state=0), 0.2),
        (DecisionTreeClassifier(max_leaf_nodes=40, random_state=0), 0.2),
    ],
)
def test_equals_scikit_learn_on_thresholds_and_missing_values(trees, missing, backend):
    trees.fit(*table(missing=missing))
    cuts = np.concatenate([t.tree_.threshold for t in getattr(trees, "estimators_", [trees])])
    on = np.random.default_rng(1).choice(cuts[np.isfinite(cuts)], (400, 6)).astype(np.float32)
    x = np.vstack([on, np.nextafter(on, 9), np.nextafter(on, -9), table(333, missing=0.3)[0]])
    found = Forest.from_sklearn(trees).predict_proba(x, backend=backend)
    np.testing.assert_allclose(found, trees.predict_proba(x), atol=1e-6, rtol=0)


def test_weights(model):
    x, weights = table()[0], np.arange(10)
    expected = np.average([t.predict_proba(x) for t in model.estimators_], 0, weights)
    found = Forest.from_sklearn(model, weights).predict_proba(x)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    with pytest.raises(InputError, match="10 numbers"):
        Forest.from_sklearn(model, [1, 2])


def test_kinds_of_matrix_and_threads(model):
    forest, x = Forest.from_sklearn(model), table(3001)[0].round()
    kinds = [x.tolist(), x.astype(int), np.asfortranarray(x), pd.DataFrame(x), csc_array(x)]
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(forest.predict, kinds):
            np.testing.assert_array_equal(found, forest.predict(x))
    for backend in ("auto", "jax"):
        assert forest.predict_proba(x[:0], backend=backend).shape == (0, 5)


def test_saves_and_pickles(model, tmp_path):
    forest, x = Forest.from_sklearn(model), table()[0]
    forest.save(tmp_path / "forest")
    for copy in (Forest.load(tmp_path / "forest"), pickle.loads(pickle.dumps(forest))):
        np.testing.assert_array_equal(copy.predict(x), model.predict(x))


def test_a_file_whose_trees_point_outside_is_refused(model, tmp_path):
    packed = Forest.from_sklearn(model).packed
    Forest(packed._replace(left=packed.left * 9), model.classes_, 6).save(tmp_path / "forest")
    with pytest.raises(InputError, match="damaged"):
        Forest.load(tmp_path / "forest")


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.ones((2, 5)), "5 features, but the forest was fitted on 6"),
        (np.ones(6), "2 axes"),
        ([[0] * 6, [0, 0, 1e39, 0, 0, 0]], r"X\[1, 2\] is infinite"),
        ([["a"] * 6], "real numbers"),
        ([[1], [1, 2]], "matrix of numbers"),
    ],
)
def test_bad_rows(model, x, message):
    with pytest.raises(InputError, match=message):
        Forest.from_sklearn(model).predict_proba(x)


def test_bad_models_columns_and_devices(model):
    with pytest.raises(InputError, match="not fitted"):
        Forest.from_sklearn(RandomForestClassifier())
    with pytest.raises(InputError, match="LogisticRegression"):
        Forest.from_sklearn(LogisticRegression())
    with pytest.raises(InputError, match="no device"):
        Forest.from_sklearn(model).predict_proba(table()[0], device="cpu:99")
    frame = pd.DataFrame(table()[0], columns=list("uvwxyz"))
    named = Forest.from_sklearn(DecisionTreeClassifier().fit(frame, table()[1]))
    with pytest.raises(InputError, match="'z' where the forest had 'u'"):
        named.predict(frame.iloc[:, ::-1])
