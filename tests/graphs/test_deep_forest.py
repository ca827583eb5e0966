from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info

from jaxmatch import DeepForestClassifier, InputError
from jaxmatch.graphs import cascade, deep_forest, machines, training
from jaxmatch.graphs.growth import weigh
from jaxmatch.runtime import tiles
from jaxmatch.runtime.model_files import save_model
from tests.kernels.portable import assert_portable
from tests.kernels.trees import random_forest

X, Y = load_digits(return_X_y=True)


@pytest.mark.parametrize("method", ["auto", "idf"])
def test_check_estimator(method):
    check_estimator(DeepForestClassifier(method, n_trees=16), on_skip=None)


@pytest.mark.parametrize("method", ["auto", "df", "cmdf", "wcdf", "idf"])
def test_each_method_learns_digits_and_survives_saving(method, tmp_path):
    model = DeepForestClassifier(method, n_trees=32, windows=[5, (6, 4)], image_shape=(8, 8))
    model.fit(X[:500], Y[:500].astype(str))
    assert model.score(X[500:900], Y[500:900].astype(str)) > 0.8
    assert bool(model.cascade_.scanners[0].grain.draws.size) == (method in ("cmdf", "idf"))
    assert all(np.ptp(each.weights) > 0 for each in model.cascade_.levels[0].forests) == (
        method not in ("df", "cmdf")
    )
    model.save(tmp_path / "model")
    loaded = DeepForestClassifier.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X[900:999]), model.predict_proba(X[900:999]))
    assert loaded.get_params() == model.get_params()


def test_the_whole_cascade_runs_in_jax(monkeypatch):
    monkeypatch.setattr(training, "_clearly_better", lambda *_: True)
    monkeypatch.setattr(deep_forest, "fit_cascade", partial(training._grow_levels, advice=()))
    x = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X).astype(np.float32)
    model = DeepForestClassifier(n_trees=8, max_levels=2, windows=60).fit(x[:200], Y[:200] % 3)
    assert model.n_levels_ == 2
    expected = model.predict_proba(x[200:211])
    found = model.set_params(backend="jax").predict_proba(x[200:211])
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert_portable(cascade._forward_in_jax, x[:2], jax.tree.map(np.asarray, model.cascade_))


def test_held_out_scores_do_not_learn_noise():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(400, 12)), random.integers(0, 2, 400)
    for method in ("auto", "idf"):
        assert DeepForestClassifier(method, n_trees=32).fit(x, y).level_scores_.max() < 0.62


def test_depth_grows_while_it_helps():
    x = np.random.default_rng(0).uniform(-1, 1, (4000, 18))
    y = (x[:, :2] > 0).sum(axis=1) % 2
    model = DeepForestClassifier().fit(x[:2000], y[:2000])
    shallow = clone(model).set_params(target_accuracy=0.1).fit(x[:2000], y[:2000])
    assert shallow.n_levels_ == 1 < model.n_levels_ < model.max_levels
    assert model.score(x[2000:], y[2000:]) > shallow.score(x[2000:], y[2000:])


def test_a_level_that_only_reads_classes_back_is_dropped():
    x = np.random.default_rng(0).uniform(-1, 1, (6000, 10))
    y = (x[:, :3] > 0).sum(axis=1) % 2
    model = DeepForestClassifier("df", n_trees=32, windows=10).fit(x[:3000], y[:3000])
    assert model.level_scores_[-1] == pytest.approx(model.score(x[3000:], y[3000:]), abs=0.05)


@pytest.mark.parametrize(("method", "slack"), [("auto", 0), ("wcdf", 2)])
def test_importances_point_at_the_signal(method, slack):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(400, 24)), np.arange(400) % 2
    x[:, 17] += 4 * y
    importances = DeepForestClassifier(method, n_trees=32).fit(x, y).feature_importances_
    assert abs(importances.argmax() - 17) <= slack
    assert importances.sum() == pytest.approx(1)


def test_a_tree_weighs_no_more_than_in_the_level_before():
    forest = random_forest(np.random.default_rng(0), 2, 2, trees=2)
    earlier = forest._replace(weights=np.array([0.25, 0.75]))
    np.testing.assert_allclose(weigh(forest, np.array([3, 1]), []).weights, [0.75, 0.25])
    np.testing.assert_allclose(weigh(forest, np.array([1, 1]), [earlier]).weights, [1 / 3, 2 / 3])


def test_leave_one_out_scores_equal_refitting():
    random = np.random.default_rng(0)
    z, targets = random.normal(size=(20, 4)), np.eye(2, dtype=np.float32)[np.arange(20) % 2]
    _, scores = machines.solve((z @ z.T).astype(np.float32), targets, 0.5)
    gram = z @ z.T + 1
    refitted = gram[0, 1:] @ np.linalg.solve(gram[1:, 1:] + 0.5 * np.eye(19), targets[1:])
    np.testing.assert_allclose(scores[0], refitted, atol=1e-4)


def test_cells_and_rows_beyond_the_support(monkeypatch):
    for name, value in (("CELL_SIZE", 200), ("CELL_CORE", 100), ("MAX_SUPPORT", 900)):
        monkeypatch.setattr(machines, name, value)
    x, targets = X.astype(np.float32), np.eye(10, dtype=np.float32)[Y]
    machine, votes = machines.fit_radial(x, targets, np.random.default_rng(0))
    assert len(machine.centres) > 1
    assert 0.93 < np.mean(votes.argmax(axis=1) == Y) < 0.995


def test_grid_search_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), DeepForestClassifier(n_trees=8))
    search = GridSearchCV(pipeline, {"deepforestclassifier__method": ["df", "auto"]}, cv=2)
    assert search.fit(X[:300], Y[:300]).best_score_ > 0.8


def test_the_number_of_cores_changes_nothing(monkeypatch):
    model, found = DeepForestClassifier("idf", n_trees=40), []
    for cores in (1, 3):
        monkeypatch.setattr(tiles, "cores", lambda cores=cores: cores)
        found.append(clone(model).fit(X[:100], Y[:100]).predict_proba(X[100:200]))
    np.testing.assert_array_equal(*found)


def test_the_callers_blas_threads_come_back():
    before, model = threadpool_info(), DeepForestClassifier(n_trees=4).fit(X[:50], Y[:50])
    with ThreadPoolExecutor(3) as pool:
        assert len({each.tobytes() for each in pool.map(model.predict, [X[:200]] * 9)}) == 1
    assert threadpool_info() == before


def test_clear_errors(tmp_path):
    model, path = DeepForestClassifier(n_trees=4).fit(X[:50], Y[:50]), tmp_path / "model"
    with pytest.raises(InputError, match=r"63 features.* expecting 64"):
        model.predict(X[:5, 1:])
    with pytest.raises(InputError, match="infinite"):
        model.predict(np.full((1, 64), np.inf))
    for settings in ({"windows": 65}, {"image_shape": (7, 9)}, {"method": "x"}, {"n_trees": 0}):
        with pytest.raises(InputError, match=next(iter(settings)).rstrip("s")):
            DeepForestClassifier(**settings).fit(X[:50], Y[:50])
    model.save(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="cut off"):
        DeepForestClassifier.load(path)
    save_model(path, "deep forest", 99, {}, {})
    with pytest.raises(InputError, match="newer"):
        DeepForestClassifier.load(path)
