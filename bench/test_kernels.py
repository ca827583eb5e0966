"""The workloads of `jaxmatch bench` beside their peers, on whichever device JAX finds.

With a GPU, PyTorch runs on CUDA too, and every device's answers are compared with the CPU's.
"""

import os

import jax
import numpy as np
import pytest

from jaxmatch import nearest
from jaxmatch.alignment import search
from jaxmatch.hardware import workloads
from jaxmatch.hardware.ceilings import matmul_peak
from jaxmatch.hardware.timing import QUICK
from jaxmatch.hardware.workloads.forest import fit_forest
from jaxmatch.hardware.workloads.workload import deviation
from jaxmatch.labels.encoder import Encoder
from jaxmatch.labels.pretrained import ENGLISH
from jaxmatch.process import learning
from jaxmatch.runtime.devices import cores, on_cpu, using
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import slices
from jaxmatch_kernels import alternating, triples

# JAX would otherwise take three quarters of the card from PyTorch.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def build(size):
    """`build(kind)` is a workload at its full batch, with its checked call and answer."""

    def checked(kind, *args, **options):
        workload = kind(size(kind.full_batch(), 5), *args, **options)
        run = workload.call(workload.batch)
        answer = run()
        assert workload.error(answer) <= workload.tolerance
        return workload, run, answer

    return checked


@pytest.fixture
def torch():
    """PyTorch, with its tensors on the kind of device that JAX uses."""
    torch = pytest.importorskip("torch")
    if not on_cpu() and not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use JAX's device")
    with torch.device("cpu" if on_cpu() else "cuda"):
        yield torch


@pytest.fixture
def peer(torch):
    from bench import torch_kernels

    return torch_kernels


def goal(on_a_cpu=None, on_a_gpu=None):
    return (on_a_cpu if on_cpu() else on_a_gpu) or {}


def on_this_cpu(workload, rows):
    """A peer on an accelerator machine: the same call on its cores."""

    def run():
        with using("cpu"):
            return call()

    with using("cpu"):
        call = workload.call(rows)
    return {} if on_cpu() else {"jaxmatch on the CPU": (run, rows / workload.batch)}


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_workload(race, build, name):
    workload, run, _ = build(getattr(workloads, workloads.WORKLOADS[name][1]))
    peers = on_this_cpu(workload, min(workload.batch, workload.core_batch * cores()))
    targets = dict.fromkeys(peers, 20) if name == "forest" else None
    race(run, peers, targets=targets, work=workload.work, unit=workload.unit, rounds=3)


@pytest.mark.parametrize(
    ("kind", "function"), [("ComplexScoring", "complex_score"), ("Pooling", "pool")]
)
def test_triples(race, build, torch, peer, kind, function):
    workload, run, answer = build(getattr(workloads, kind))
    given = [torch.as_tensor(each) for each in workload.inputs]
    theirs = peer.finished(lambda: getattr(peer, function)(*given))
    assert deviation(answer, theirs().cpu().numpy()) < 1e-5
    race(run, {"PyTorch": theirs}, work=workload.work, unit=workload.unit)


@pytest.mark.parametrize("dimension", [20, 10])
def test_alternating(race, build, torch, peer, dimension):
    workload, run, answer = build(workloads.Alternating, dimension)
    problem = (*workload.problem(0), alternating.Rates())
    for ours, kernel, theirs in zip(
        answer, jax.jit(alternating.fit)(*problem), peer.fit(*problem), strict=True
    ):
        assert deviation([ours[0], kernel], theirs) < workload.tolerance
    peers = {"PyTorch": (lambda: peer.fit(*problem), 1 / workload.batch)}
    if on_cpu():
        some = jax.tree.map(lambda each: each[:64], workload.pairs)
        peers["our JAX kernel"] = (
            lambda: learning.on_devices(some, "translation", workload.training, 0),
            len(some.triples) / workload.batch,
        )
    targets = goal({"PyTorch": 150}, {"PyTorch": 2})
    race(run, peers, targets=targets, work=workload.work, unit=workload.unit)


def test_complex_candidates(race, size, torch):
    """The top 10 objects for each subject and relation, of all entities."""
    models, factories = (pytest.importorskip(f"pykeen.{each}") for each in ("models", "triples"))
    workload = workloads.NarrowSearch(size(workloads.NarrowSearch.full_batch(), 5))
    entities, relations = workload.items, workload.normal(5, 40)
    asked = workload.random.integers((len(entities), 5), size=(workload.batch, 2))
    with torch.device("cpu"):
        known = factories.CoreTriplesFactory(torch.zeros((1, 3), dtype=int), len(entities), 5)
        model = models.ComplEx(triples_factory=known, embedding_dim=20, random_seed=0).eval()
    model.to(torch.empty(0).device)
    tables = model.entity_representations[0], model.relation_representations[0]
    for table, vectors in zip(tables, (entities, relations), strict=True):
        interleaved = np.stack(np.split(vectors, 2, 1), -1).reshape(len(vectors), -1)
        next(table.parameters()).data[:] = torch.as_tensor(interleaved)
    rotate, some = jax.jit(triples.rotate), asked[: -(-len(asked) // 4)]

    def ours():
        return nearest(rotate(entities[asked[:, 0]], relations[asked[:, 1]]), entities, 10)

    @torch.inference_mode()
    def theirs():
        batches = torch.as_tensor(some).split(64 if on_cpu() else 4096)
        return torch.cat([model.score_t(each).topk(10).values for each in batches]).cpu().numpy()

    assert deviation(ours()[0][: len(some)], theirs()) < 1e-5
    peers = {"PyKEEN": (theirs, len(some) / len(asked))}
    race(ours, peers, targets=goal({"PyKEEN": 4}), work=workload.work, unit="triples")


@pytest.mark.parametrize(
    ("kind", "items", "k", "queries"),
    [
        ("NarrowSearch", 65_000, 10, None),
        ("WideSearch", 65_000, 10, None),
        ("WideSearch", 65_000, 10, 1),
        ("NarrowSearch", 65_000, 1000, 301),
        ("WideSearch", 1_003, 5, None),
        ("NarrowSearch", 650_001, 10, 37),
    ],
    ids=["width 40", "width 384", "one query", "top 1000", "few items", "tenfold items"],
)
def test_nearest(race, report, size, torch, kind, items, k, queries):
    kind = getattr(workloads, kind)
    workload = kind(size(queries or kind.full_batch(), 5), size(items, 1003), k)
    run, table = workload.call(workload.batch), torch.as_tensor(workload.items)
    some = workload.queries[: max(256, workload.batch // 4)]

    def pytorch():
        batches = torch.as_tensor(some).split(64 if on_cpu() else 4096)
        found = [(each @ table.T).topk(k) for each in batches]
        return [torch.cat(each).cpu().numpy() for each in zip(*found, strict=True)]

    assert workload.error(run()) <= workload.tolerance
    assert deviation(run()[0][: len(some)], pytorch()[0]) < 1e-5
    peers = {"PyTorch": (pytorch, len(some) / workload.batch)}
    if on_cpu():
        index = pytest.importorskip("faiss").IndexFlatIP(kind.width)
        index.add(workload.items)
        assert deviation(run()[0], index.search(workload.queries, k)[0]) < 1e-5
        peers["faiss"] = lambda: index.search(workload.queries, k)
        peers["our JAX kernel"] = lambda: search.on_devices(workload.queries, workload.items, k)
    usual = (items, queries) == (65_000, None)
    targets = goal({"faiss": 1.2} if kind.width == 40 else {}, {"PyTorch": 2}) if usual else {}
    seconds = race(run, peers, targets=targets, work=workload.work, unit=workload.unit, rounds=3)
    if usual and kind.width == 384:
        share_of_peak(report, size, workload.operations / seconds["jaxmatch"], 85)


def share_of_peak(report, size, rate, target):
    peak = matmul_peak(QUICK, size(1, 1e-3))
    figure = f"{rate / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s, {rate / peak:.0%}"
    report("share of the matmul peak", figure, f">= {target}%" if on_cpu() else "")


def test_viterbi(race, build, torch, peer):
    workload, run, answer = build(workloads.Viterbi)
    parts = slices(workload.batch, 1024 if on_cpu() else 65_536)

    def theirs():
        return np.vstack([peer.viterbi(workload.emissions[x], workload.transitions) for x in parts])

    assert (answer == theirs()).all(1).mean() > 0.999
    targets = goal(on_a_gpu={"PyTorch, batched": 2})
    peers = {"PyTorch, batched": theirs}
    race(run, peers, targets=targets, work=workload.work, unit=workload.unit, rounds=3)


def test_forest(race, build, size, peer):
    """The CPU's own peers are in test_forest.py."""
    workload, run, answer = build(workloads.ForestInference, fit_forest(size(100, 2)))
    some = workload.rows[: -(-workload.batch // 16)]
    theirs = peer.forest(workload.forest.packed)
    assert deviation(answer[: len(some)], theirs(some)) < 1e-5
    peers = {"PyTorch": (lambda: theirs(some), len(some) / workload.batch)}
    race(run, peers, work=workload.work, unit=workload.unit, rounds=3)


def test_bilstm(race, build, peer):
    workload, run, answer = build(workloads.BiLstm)
    network, parts = peer.bilstm(workload.vectors, *workload.weights), slices(workload.batch, 256)

    def theirs():
        return [network(workload.tokens[part]) for part in (parts if on_cpu() else [slice(None)])]

    assert deviation(answer, np.vstack(theirs()).reshape(answer.shape)) < 1e-4
    race(run, {"PyTorch": theirs}, work=workload.work, unit=workload.unit, rounds=3)


WORDS = (
    "check send receive the application letter documents of review approve invoice customer "
    "order payment archive reject applicant interview certificate notify schedule enrolment"
).split()


@pytest.mark.parametrize(
    ("count", "words"), [(700, (2, 7)), (61, (20, 90)), (1, (3, 4))], ids=["short", "long", "one"]
)
def test_encoder(race, report, size, torch, count, words):
    """The real MiniLM, from text to unit vectors, with nothing cached."""
    transformers = pytest.importorskip("sentence_transformers")
    try:
        encoder = Encoder(ENGLISH)
    except InputError as error:
        pytest.skip(str(error))
    model = transformers.SentenceTransformer(ENGLISH, device=str(torch.empty(0).device))
    random, count = np.random.default_rng(0), size(count, 3) * (1 if on_cpu() or count == 1 else 16)
    drawn = (" ".join(random.choice(WORDS, random.integers(*words))) for _ in range(count))
    labels = list(dict.fromkeys(drawn))

    def theirs():
        return model.encode(labels, batch_size=128 if on_cpu() else 1024, normalize_embeddings=True)

    vectors = encoder.encode(labels, cache=False)
    np.testing.assert_allclose(vectors, theirs(), atol=1e-4)
    assert (encoder.encode(labels[::-7], cache=False) == vectors[::-7]).all()
    short = words == (2, 7)
    seconds = race(
        lambda: encoder.encode(labels, cache=False),
        {"sentence-transformers": theirs},
        targets=goal({"sentence-transformers": 1.5}) if short else None,
        work=len(labels),
        unit="labels",
        rounds=3,
    )
    if short:
        tokens = sum(map(len, model.tokenizer(labels).input_ids))
        share_of_peak(report, size, tokens * 2 * 6 * 12 * 384**2 / seconds["jaxmatch"], 75)


def same_ranking(ours, theirs):
    """Two devices round differently, so items may change places only where their scores tie."""
    assert deviation(ours[0], theirs[0]) < 1e-5
    assert (ours[1] == theirs[1]).mean() > 0.999


def same_tags(ours, theirs):
    assert (ours == theirs).all(1).mean() > 0.999


def same_classes(ours, theirs):
    assert deviation(ours, theirs) < 1e-5
    clear = np.ptp(theirs, axis=1) > 1e-5
    assert (ours.argmax(1) == theirs.argmax(1))[clear].all()


def same_vectors(ours, theirs):
    assert deviation(ours, theirs) < 1e-4


def same_partners(ours, theirs):
    def partners(vectors):
        mapped = vectors.activities[:, 0, :, None] + vectors.mapping[:, None, None]
        return np.linalg.norm(mapped - vectors.activities[:, 1, None], axis=-1).argmin(-1)

    assert (partners(ours) == partners(theirs)).mean() > 0.99


@pytest.mark.parametrize(
    ("kind", "same"),
    [
        ("NarrowSearch", same_ranking),
        ("WideSearch", same_ranking),
        ("Viterbi", same_tags),
        ("ForestInference", same_classes),
        ("Alternating", same_partners),
        ("Encoding", same_vectors),
    ],
)
def test_rankings_equal_the_cpus(size, monkeypatch, kind, same):
    """Without an accelerator, the accelerators' JAX kernels run on the CPU instead."""
    kind = getattr(workloads, kind)
    workload = kind(size(kind.core_batch, 5))
    with using("cpu"):
        expected = workload.call(workload.batch)()
    for module in (
        "alignment.search",
        "records.decoding",
        "graphs.rows",
        "process.learning",
        "labels.forward",
    ):
        monkeypatch.setattr(f"jaxmatch.{module}.on_cpu", lambda: False)
    same(workload.call(workload.batch)(), expected)
