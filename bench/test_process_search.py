"""Searching 10,000 process models, against matching the query with every one of them."""

import time

import pytest

from bench.generated_processes import write_models
from jaxmatch import search_processes
from jaxmatch.labels.encoder import choose_encoder
from jaxmatch.process import ProcessLibrary, read_model
from jaxmatch.process.profiles import profile_models
from jaxmatch.process.search import similarity


@pytest.fixture(scope="module")
def encoder(size):
    return size("auto", "none")


def exhaustive(query, models, encoder):
    """The names of `models`, by their similarity to `query`."""
    asked, *profiles = profile_models([query, *models], choose_encoder(encoder))
    ranked = sorted(profiles, key=lambda each: -similarity(asked, each))
    return [each.model.name for each in ranked]


def test_a_query(race, report, command, size, encoder, tmp_path):
    folder, index = tmp_path / "library", tmp_path / "index"
    paths = write_models(folder, size(10_000, 48))
    query, some = paths[0].rename(tmp_path / "query.bpmn"), paths[1 :: size(50, 4)]
    start = time.perf_counter()
    command("process", folder, "--index", index, "--encoder", encoder)
    report("indexing", f"{time.perf_counter() - start:.1f} s, {index.stat().st_size >> 20} MB")
    found = search_processes(query, index, encoder=encoder)
    assert set(found.ranking["model"][:7]) == {each.stem for each in paths[1:8]}
    search = "process", "--query", query, "--encoder", encoder
    peers = {
        "with the folder checked": lambda: command(*search, folder, "--index", index),
        "in Python": lambda: search_processes(query, index, encoder=encoder),
        "every pair, in Python": (
            lambda: exhaustive(read_model(query), list(map(read_model, some)), encoder),
            len(some) / len(paths),
        ),
    }
    race(lambda: command(*search, index), peers, unit="queries", rounds=3, warm=False)


def test_recall_against_matching_every_pair(report, size, encoder, tmp_path):
    models = list(map(read_model, write_models(tmp_path / "library", size(2_000, 48))))
    queries = models[:: len(models) // size(4, 1)]
    rest = [model for model in models if model not in queries]
    library, kept = ProcessLibrary.build(rest, tmp_path / "index", encoder=encoder), []
    for query in queries:
        found = search_processes(query, library, encoder=encoder).ranking["model"][:10]
        kept += [name in found for name in exhaustive(query, rest, encoder)[:10]]
    report("of the true best ten", f"{sum(kept)} of {len(kept)} found")


def test_real_models_find_their_own_kind(report, data, encoder, tmp_path):
    """Nine models of admission and nine of birth registration, among all the other real files."""
    folder = data("process")
    files = [path for path in folder.rglob("*") if path.is_file() and "gold" not in path.parts]
    models = [path for path in files if path.suffix in (".bpmn", ".pnml", ".ptml", ".epml")]
    library, right = ProcessLibrary.build(models, tmp_path / "index", encoder=encoder), []
    for kind in ("admissions", "births"):
        for query in sorted((folder / kind / "models").iterdir()):
            best = search_processes(query, library, best=8, encoder=encoder).ranking["path"][:8]
            right += [f"/{kind}/" in path for path in best]
    report(f"best eight among {len(library)}", f"{sum(right)} of {len(right)} of the same process")
