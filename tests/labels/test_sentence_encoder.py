import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from jaxmatch import InputError
from jaxmatch.labels.cache import VectorCache
from jaxmatch.labels.encoder import Encoder
from jaxmatch.labels.forward import pack
from jaxmatch.labels.pretrained import ENGLISH, MULTILINGUAL

LABELS = ["Check documents", "检查信号机", "", "send the letter " * 20]
# The first three numbers of each label's unit vector in sentence-transformers 6.3.0.
REFERENCE = {
    ENGLISH: [
        [0.01882, 0.05892, -0.02153],
        [-0.00215, 0.1257, 0.02296],
        [-0.11884, 0.0483, -0.00255],
        [0.00414, -0.0554, 0.03748],
    ],
    MULTILINGUAL: [
        [-0.0362, 0.0805, -0.07375],
        [-0.05867, 0.03349, -0.02889],
        [0.05572, 0.02008, 0.00578],
        [0.01718, 0.09964, 0.00257],
    ],
}


@pytest.mark.parametrize("name", REFERENCE)
def test_vectors_equal_those_of_sentence_transformers(name):
    np.testing.assert_allclose(Encoder(name).encode(LABELS)[:, :3], REFERENCE[name], atol=1e-4)


def test_a_vector_does_not_depend_on_the_other_labels():
    labels = [f"step {n} " + "of many " * (n % 5) for n in range(60)]
    together = Encoder(ENGLISH).encode(labels, cache=False)
    np.testing.assert_array_equal(
        Encoder(ENGLISH).encode(labels[40:47], cache=False), together[40:47]
    )
    assert Encoder(ENGLISH).encode([]).shape == (0, 384)


def test_a_downloaded_folder_serves_as_the_encoder(cli, tmp_path):
    assert cli("download", "-o", tmp_path / "encoder").exit_code == 0
    found = Encoder(str(tmp_path / "encoder")).encode(LABELS[:1])
    np.testing.assert_allclose(found[:, :3], REFERENCE[ENGLISH][:1], atol=1e-4)
    (tmp_path / "encoder" / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(InputError, match="not a usable encoder"):
        Encoder(str(tmp_path / "encoder")).encode(["new"])


def test_an_encoder_that_cannot_be_had_names_the_ways_out(monkeypatch, tmp_path):
    def offline(*args, **options):
        raise ConnectionError("no network")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(InputError, match=r"no network.*--encoder FOLDER.*--encoder none"):
        Encoder("absent/model")
    with pytest.raises(InputError, match="lacks config"):
        Encoder(str(tmp_path))


def test_packing_neither_overlaps_nor_crosses_rows():
    lengths = np.random.default_rng(0).integers(2, 14, 500)
    starts, rows = pack(lengths, 32)
    slots = np.concatenate([start + np.arange(n) for start, n in zip(starts, lengths, strict=True)])
    assert len(set(slots)) == lengths.sum() > 0.95 * rows * 32
    assert (starts // 32 == (starts + lengths - 1) // 32).all()


@pytest.fixture
def store(monkeypatch, tmp_path):
    monkeypatch.setenv("JAXMATCH_CACHE", str(tmp_path))
    monkeypatch.setenv("JAXMATCH_CACHE_MB", "1")
    return Path(os.environ["JAXMATCH_CACHE"], "vectors", "vectors.sqlite")


def test_the_cache_stays_within_its_bound_and_holds_no_text(store):
    cache = VectorCache("one")
    for turn in range(8):
        labels = [f"secret {turn} {n}" for n in range(300)]
        cache.put(labels, np.full((300, 384), turn, np.float32))
    assert store.stat().st_size <= 1 << 20 and b"secret" not in store.read_bytes()
    assert [vector[0] for vector in cache.get(labels).values()] == [7] * 300
    assert not cache.get(["secret 0 0"]) and not VectorCache("another").get(labels)


def test_two_processes_share_the_cache(store, python):
    program = """if True:
        import sys, numpy as np
        from jaxmatch.labels.cache import VectorCache
        for n in range(40):
            VectorCache("x").put([f"{sys.argv[1]}{n}", "both"], np.full((2, 4), n, np.float32))
    """
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: python(program, name), "ab"))
    found = VectorCache("x").get([f"{name}{n}" for name in "ab" for n in range(40)])
    assert {text: vector[0] for text, vector in found.items()} == {
        f"{name}{n}": n for name in "ab" for n in range(40)
    }


def test_a_damaged_cache_only_costs_time(store):
    cache = VectorCache("x")
    store.write_bytes(b"not a database" * 100)
    cache.put(["a"], np.ones((1, 4), np.float32))
    assert cache.get(["b"]) == {}
