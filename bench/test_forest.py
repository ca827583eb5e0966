"""Forests beside scikit-learn, ONNX Runtime and tl2cgen, and the cascade beside deep-forest."""

import os
import subprocess
import sys
import time
from functools import cache

import joblib
import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from bench.quality_graphs import letter
from jaxmatch import DeepForestClassifier, Forest
from jaxmatch.graphs import growth
from jaxmatch.runtime.devices import cores
from jaxmatch.runtime.folders import cache_folder

# Depth, features and classes.
FORESTS = {
    "shallow": (6, 32, 2),
    "deep": (None, 32, 2),
    "26 classes": (None, 32, 26),
    "5000 features": (None, 5000, 2),
}


def scratch(name):
    """Fitting and compiling the peers takes minutes, so their files are kept."""
    return cache_folder("bench") / name


@cache
def fitted(name, trees):
    depth, features, classes = FORESTS[name]
    path = scratch(f"{name}-{trees}.joblib")
    if not path.exists():
        x, y = make_classification(
            4000, features, n_informative=16, n_classes=classes, random_state=0
        )
        model = RandomForestClassifier(trees, max_depth=depth, random_state=0, n_jobs=-1)
        joblib.dump(model.fit(x, y), path)
    return joblib.load(path), path


def onnx_runtime(model, path):
    import onnxruntime

    if not (file := path.with_suffix(".onnx")).exists():
        from skl2onnx import to_onnx

        row = np.zeros((1, model.n_features_in_), np.float32)
        file.write_bytes(to_onnx(model, row, options={"zipmap": False}).SerializeToString())
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = cores()
    session = onnxruntime.InferenceSession(file, settings)
    return lambda x: session.run(["probabilities"], {"X": x})[0]


def tl2cgen(model, path):
    import tl2cgen
    import treelite

    if not (file := path.with_suffix(".so")).exists():
        trees = treelite.sklearn.import_model(model)
        tl2cgen.export_lib(trees, "gcc", file, {"parallel_comp": 16}, nthread=cores())
    predictor = tl2cgen.Predictor(file, nthread=cores())
    return lambda x: predictor.predict(tl2cgen.DMatrix(x.astype(np.float64)))[:, 0]


def engines(name, trees, report):
    model, path = fitted(name, trees)
    found = {"scikit-learn": model.predict_proba}
    # The C that tl2cgen writes for the two larger forests takes too long to compile.
    for build in (onnx_runtime, tl2cgen) if name in ("shallow", "deep") else (onnx_runtime,):
        try:
            found[build.__name__] = build(model, path)
        except ImportError as error:
            report(build.__name__, f"skipped: {error}")
    return model, found


def random_rows(rows, features):
    return 2 * np.random.default_rng(1).standard_normal((rows, features), np.float32)


@pytest.mark.parametrize("name", FORESTS)
def test_large_batch(race, report, size, name):
    model, peers = engines(name, size(100, 2), report)
    forest, x = Forest.from_sklearn(model), random_rows(size(32_768, 300), model.n_features_in_)
    for predict in peers.values():
        np.testing.assert_allclose(forest.predict_proba(x[:999]), predict(x[:999]), atol=1e-5)
    calls = {peer: lambda predict=predict: predict(x) for peer, predict in peers.items()}
    targets = dict.fromkeys(peers, 2.5) if name in ("shallow", "deep") else {}
    race(
        lambda: forest.predict_proba(x), calls, targets=targets, work=len(x), unit="rows", rounds=3
    )


@pytest.mark.parametrize("rows", [1, 100])
@pytest.mark.parametrize("name", ["shallow", "deep"])
def test_small_batch(race, report, size, name, rows):
    model, peers = engines(name, size(100, 2), report)
    model.set_params(n_jobs=1)  # Its faster setting for few rows.
    forest, batches = Forest.from_sklearn(model), np.split(random_rows(50 * rows, 32), 50)

    def each(predict):
        return lambda: [predict(x) for x in batches]

    np.testing.assert_allclose(each(forest.predict_proba)(), each(model.predict_proba)(), atol=1e-6)
    calls = {peer: each(predict) for peer, predict in peers.items()}
    race(each(forest.predict_proba), calls, targets={"scikit-learn": 5}, work=50, rounds=3)
    model.set_params(n_jobs=-1)


@pytest.mark.parametrize("name", ["shallow", "deep"])
def test_jax_kernel_on_this_device(race, size, name):
    model, _ = fitted(name, size(100, 2))
    forest, x = Forest.from_sklearn(model), random_rows(size(32_768, 300), 32)
    expected = forest.predict_proba(x)
    np.testing.assert_allclose(forest.predict_proba(x, backend="jax"), expected, atol=1e-6)
    peers = {"scikit-learn": lambda: model.predict_proba(x)}
    race(lambda: forest.predict_proba(x, backend="jax"), peers, work=len(x), unit="rows", rounds=3)


# deep-forest needs Python 3.9. It answers "fit" or "predict" with its accuracy, if it has one.
DEEP_FOREST = """
import sys, numpy as np
from deepforest import CascadeForestClassifier
x, y, test_x, test_y = np.load(sys.argv[1]).values()
for line in sys.stdin:
    if line == "fit\\n":
        model = CascadeForestClassifier(n_jobs=-1, random_state=0, verbose=0)
        model.fit(x, y)
    print(np.mean(model.predict(test_x) == test_y) if line == "predict\\n" else 0, flush=True)
"""


def test_letter(benchmark, data, report, size, tmp_path):
    python = os.environ.get("DEEP_FOREST_PYTHON")
    if not python:
        pytest.skip("set DEEP_FOREST_PYTHON to a Python 3.9 that has deep-forest 0.1.7")
    x, y, test_x, test_y = (part[: size(None, 500)] for part in letter(data("graphs", "letter")))
    np.savez(tmp_path / "letter.npz", x, y, test_x, test_y)
    line, pipe = [python, "-c", DEEP_FOREST, tmp_path / "letter.npz"], subprocess.PIPE
    model = DeepForestClassifier().fit(x[:300], y[:300])
    model.predict(x[:9])
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, text=True) as peer:

        def ask(what):
            print(what, file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        ask("ready")
        jobs = {
            "fit": (lambda: model.fit(x, y), 1, 2),
            "predict": (lambda: model.predict(test_x), 7, 3),
        }
        for job, (ours, rounds, target) in jobs.items():
            turns = [(seconds(lambda job=job: ask(job)), seconds(ours)) for _ in range(rounds)]
            theirs, own = np.median(turns, axis=0)
            figure = f"{own:.3g} s, deep-forest {theirs:.3g} s, jaxmatch {theirs / own:.2f}x"
            report(job, figure, f">= {target}x")
        report("accuracy", f"{model.score(test_x, test_y):.4f}, deep-forest {ask('predict'):.4f}")
    benchmark.pedantic(lambda: model.predict(test_x))


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def test_growing_one_level(race, data, size):
    """Why the trees are not scikit-learn's."""
    x, y, _, _ = (part[: size(None, 500)] for part in letter(data("graphs", "letter")))
    settings, random = {"n_estimators": 128, "n_jobs": -1}, np.random.default_rng(0)

    def ours():
        training = growth.Training.of(x, y.astype(np.uint32), 26)
        for kind in ("random", "extra"):
            growth.grow(training, kind, growth.draw_seen(128, len(y), random), 2, random)

    def theirs():
        for kind in (RandomForestClassifier, ExtraTreesClassifier):
            kind(**settings, bootstrap=True).fit(x, y)

    race(ours, {"scikit-learn": theirs}, work=256, unit="trees", rounds=1)


MEMORY = """
import sys, numpy as np
from jaxmatch import DeepForestClassifier, Forest
from jaxmatch.graphs import growth
from sklearn.ensemble import RandomForestClassifier
kind, rows, features = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random = np.random.default_rng(0)
x = random.random((40 if kind == "scanning" else 1000, features), np.float32)
y = x[:, :4].sum(axis=1) > 2
if kind == "forest":
    model = Forest.from_sklearn(RandomForestClassifier().fit(x, y))
else:
    model = DeepForestClassifier(*["idf"] * (kind == "scanning"), n_trees=32).fit(x, y)
model.predict_proba(random.random((rows, features), np.float32))
"""


@pytest.mark.parametrize("kind", ["forest", "cascade", "scanning"])
def test_memory(command, report, size, kind):
    """What is added should be little more than the input and the output."""
    large = (40, size(100_000, 2000)) if kind == "scanning" else (size(1_000_000, 2000), 16)
    small = (40, 1000) if kind == "scanning" else (1000, 16)
    program = (sys.executable, "-c", MEMORY)
    base, peak = (command(kind, *shape, program=program) for shape in (small, large))
    report(f"{large[0]:,} rows of {large[1]:,}", f"{peak:.0f} MB, {peak - base:.0f} over {small}")
    assert peak - base < 400
