"""What a host program may rely on, for every job: see docs/embedding.md."""

import multiprocessing
import os
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

import jaxmatch
import jaxmatch_kernels
from jaxmatch.ontology import read_ontology
from jaxmatch.process import read_model
from tests.host_calls import CALLS, EXAMPLES, ONTOLOGIES, PROCESSES, RECORDS, assert_same, call_all

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module", autouse=True)
def no_vector_cache():
    """So that the encoder really runs under each condition."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAXMATCH_CACHE_MB", "0")
        yield


@pytest.fixture(scope="module")
def expected():
    return call_all()


def test_importing_the_package_loads_no_numerical_library(python):
    program = "import sys, jaxmatch; print({'jax', 'numba', 'numpy', 'ray'} & set(sys.modules))"
    assert python(program) == "set()\n"


def test_importing_any_module_changes_and_prints_nothing():
    program = """
import gc, importlib, logging, os, pkgutil, sys, threading, warnings
import flax.linen, jax, numba, numpy, optax, scipy.sparse, sklearn.base
from jax._src import xla_bridge

def state():
    return (
        dict(os.environ), dict(jax.config.values), numpy.geterr(), gc.get_threshold(),
        {name: value for name, value in vars(numba.config).items() if name.isupper()},
        logging.root.level, list(logging.root.handlers), logging.root.manager.disable,
        sys.getrecursionlimit(), threading.active_count(),
    )

before = state()
for name in ("jaxmatch", "jaxmatch_kernels"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, name + "."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
            assert not xla_bridge.backends_are_initialized(), module.name
            assert state() == before, module.name
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_threads(expected, capfd):
    environment, settings = dict(os.environ), dict(jax.config.values)
    names = [name for name in CALLS for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        for name, found in zip(names, pool.map(lambda name: CALLS[name](), names), strict=True):
            assert_same({name: found}, expected)
    assert (dict(os.environ), dict(jax.config.values)) == (environment, settings)
    assert capfd.readouterr() == ("", "")


def test_a_spawned_host_with_64_bits_and_several_devices(expected, monkeypatch):
    monkeypatch.setenv("JAX_ENABLE_X64", "1")
    monkeypatch.setenv("XLA_FLAGS", "--xla_force_host_platform_device_count=3")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(jax.local_device_count).result() == 3
        assert pool.submit(jax.dtypes.canonicalize_dtype, float).result() == np.float64
        assert_same(pool.submit(call_all).result(), expected)
        # The kernels that accelerators run, sharded over the devices.
        assert_same(pool.submit(call_all, accelerator=True).result(), expected, tolerance=2e-3)


def test_a_read_only_install_with_no_cache_folder(expected, python, tmp_path):
    for package in (jaxmatch, jaxmatch_kernels):
        copy = tmp_path / package.__name__
        shutil.copytree(package.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
        # A file in the way stops even root, whom permissions do not.
        for folder in [copy, *filter(Path.is_dir, copy.rglob("*"))]:
            (folder / "__pycache__").touch()
    (blocked := tmp_path / "blocked").touch()
    before = sorted(tmp_path.rglob("*"))
    program = """
import pickle, sys
sys.path[:0] = sys.argv[1:]
from tests.host_calls import CALLS, jaxmatch
assert jaxmatch.__file__.startswith(sys.argv[1])
print(pickle.dumps({name: CALLS[name]() for name in ("words", "forest")}).hex())
"""
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "JAXMATCH_CACHE"), str(blocked))
    printed = python(program, tmp_path, ROOT, NUMBA_CACHE_DIR="", **folders)
    assert_same(pickle.loads(bytes.fromhex(printed)), expected)
    assert sorted(tmp_path.rglob("*")) == before


def test_objects_and_data_frames_match_as_their_files_do():
    def rows(alignment):
        return alignment.to_pandas().drop(columns=["source", "target"]).to_dict("records")

    tables = sorted((EXAMPLES / "ontology/indicators").iterdir())[:2]
    for match, paths, read in (
        (jaxmatch.match_processes, PROCESSES, read_model),
        (jaxmatch.match_ontologies, ONTOLOGIES, read_ontology),
        (jaxmatch.match_ontologies, tables, lambda path: pd.read_csv(path, dtype=str)),
        (jaxmatch.match_records, RECORDS, pd.read_csv),
    ):
        copies = pickle.loads(pickle.dumps(list(map(read, paths))))
        found = pickle.loads(pickle.dumps(match))(*copies, encoder="none")
        assert rows(pickle.loads(pickle.dumps(found))) == rows(match(*paths, encoder="none")) != []


def test_link_prediction_on_a_users_triples(tmp_path):
    triples = tmp_path / "triples.tsv"
    triples.write_text(
        "".join(
            f"城{city}\t{relation}\t{relation} {city % 8}\n"
            for city in range(80)
            for relation in ("country", "language", "currency", "time zone")
        ),
        encoding="utf-8",
    )
    line = [sys.executable, "-X", "utf8", EXAMPLES / "link_prediction.py", triples]
    printed = subprocess.run(line, capture_output=True, check=True, encoding="utf-8").stdout
    assert float(re.search(r"hits@1 (\S+) on 32 ", printed)[1]) >= 0.8
