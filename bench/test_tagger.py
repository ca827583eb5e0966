"""Tagging and training beside the same network in PyTorch with pytorch-crf, and beside CRFsuite."""

import pytest

from jaxmatch.records import Tagger, TaggerSettings
from jaxmatch.records.segmenting import segment
from jaxmatch.records.tagging.training import epochs
from scripts.train_starter_tagger import Writer


@pytest.fixture(scope="module")
def sentences(size):
    writer = Writer("chinese", seed=1, breadth=size(300, 30))
    return [writer.sentence() for _ in range(size(4001, 60))]


@pytest.fixture(scope="module")
def tagger(sentences):
    return Tagger.train(sentences, epochs=1)


@pytest.fixture(scope="module")
def peers():
    for name in ("torch", "torchcrf", "pycrfsuite"):
        pytest.importorskip(name)
    from bench import crfsuite_tagger, torch_tagger

    return torch_tagger.TorchTagger, crfsuite_tagger


@pytest.mark.parametrize("lines", [16_004, 1])
def test_tagging(race, peers, sentences, tagger, tmp_path, lines):
    texts = ([each.text for each in sentences] * 4)[:lines]
    pytorch = peers[0](tagger)
    peers[1].trainer(sentences[:1000], tagger.types, 5).train(str(tmp_path / "model"))
    crfsuite, some = peers[1].tagging(tmp_path / "model"), texts[: -(-len(texts) // 4)]
    same = [a == b for a, b in zip(tagger.tag(some), pytorch.tag(some), strict=True)]
    assert sum(same) >= 0.999 * len(same)
    share = len("".join(some)) / len("".join(texts))
    race(
        lambda: tagger.tag(texts),
        {
            "PyTorch": (lambda: pytorch.tag(some), share),
            "CRFsuite": (lambda: crfsuite(some), share),
        },
        targets={"PyTorch": 3} if lines > 1 else None,
        work=len("".join(texts)),
        unit="characters",
    )


def test_training_epoch(race, peers, sentences, tagger, tmp_path):
    stream, settings = segment([each.text for each in sentences]), TaggerSettings()
    network = tagger.network.clone(dropout=settings.dropout)
    ours = epochs(
        network, tagger.params, sentences, stream, tagger.vocabulary, tagger.types, settings
    )
    # The same number of characters a batch.
    pytorch = peers[0](tagger).epochs(sentences, 2048 * len(sentences) // len(stream.codes))
    crfsuite = peers[1].trainer(sentences, tagger.types, 3)
    race(
        lambda: next(ours),
        {
            "PyTorch": lambda: next(pytorch),
            "CRFsuite, an L-BFGS step": (lambda: crfsuite.train(str(tmp_path / "model")), 3),
        },
        targets={"PyTorch": 1.5},
        work=len(stream.codes),
        unit="characters",
        rounds=3,
    )
