"""`Tagger`: train, tag, evaluate, save and load."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from jaxmatch.records.segmenting import Stream, segment
from jaxmatch.records.settings import MAX_LINE, TaggerSettings
from jaxmatch.records.tagging.corpus import read_tagged
from jaxmatch.records.tagging.features import Vocabulary, features, fit_vocabulary
from jaxmatch.records.tagging.network import Network, best_tags
from jaxmatch.records.tagging.packing import pack
from jaxmatch.records.tagging.spans import Sentence, Span, SpanScore, from_tags, span_scores
from jaxmatch.records.tagging.vectors import read_vectors
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.model_files import load_model, save_model
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.tiles import map_tiles, spread

KIND, FORMAT = "tagger", 1
STARTER = Path(__file__).with_name("starter.safetensors")
MAX_TYPES = 100
BATCH_CHARACTERS = 60_000
_STEPS, _TILE_STEPS = 256, 16_384


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    """A character BiLSTM-CRF that finds typed spans in text, for any set of types.

    Make one with `Tagger.train`, `Tagger.load` or `Tagger.starter`.
    """

    types: tuple[str, ...]
    vocabulary: Vocabulary
    params: Any

    @classmethod
    def train(
        cls,
        train: Any,
        dev: Any = None,
        *,
        vectors: StrPath | Mapping[str, np.ndarray] | None = None,
        encoding: str | None = None,
        device: str | None = None,
        **settings: Any,
    ) -> "Tagger":
        """Learn from tagged text (see `read_tagged`), and keep the pass that does best on `dev`.

        Args:
            dev: Text to stop by. Without it, every tenth training sentence is set aside.
            vectors: Character vectors to start from: a word2vec file, or a mapping.
            settings: Fields of `TaggerSettings`.
        """
        from jaxmatch.records.tagging.training import epochs, initial_params

        chosen = TaggerSettings(**settings)
        sentences, held = _split(train, dev, encoding)
        types = tuple(sorted({span.type for each in sentences for span in each.spans}))
        if not 0 < len(types) <= MAX_TYPES:
            raise InputError(f"the training text has {len(types)} span types, not 1 to {MAX_TYPES}")
        given = vectors if isinstance(vectors, Mapping | None) else read_vectors(vectors)
        given = {word: vector for word, vector in (given or {}).items() if len(word) == 1}
        width = len(next(iter(given.values()))) if given else chosen.width
        stream = segment([each.text for each in sentences])
        vocabulary = fit_vocabulary(stream, "".join(given))
        sizes = vocabulary.text_rows, vocabulary.shape_rows, width, chosen.hidden, len(types)
        network = Network(*sizes, chosen.dropout)
        with using(device):
            best = cls(types, vocabulary, initial_params(network, vocabulary, given, chosen.seed))
            best_f1, best_epoch = -1.0, 0
            passes = epochs(network, best.params, sentences, stream, vocabulary, types, chosen)
            for epoch, (loss, params) in enumerate(passes, 1):
                tagger = replace(best, params=params)
                f1 = tagger.evaluate(held)[0].f1
                note(f"epoch {epoch}: loss {loss:.4f}, development F1 {f1:.4f}")
                if f1 >= best_f1:
                    best_epoch = epoch if f1 > best_f1 or f1 == 0 else best_epoch
                    best, best_f1 = tagger, f1
                if epoch - best_epoch >= chosen.patience:
                    break
        return best

    def tag(self, texts: str | Iterable[str], *, device: str | None = None) -> Any:
        """The spans of one text, or a list of them for many. Offsets count code points."""
        with using(device):
            if isinstance(texts, str):
                return self.tag([texts])[0]
            return [each.spans for each in self.stream(texts)]

    def stream(self, texts: Iterable[str]) -> Iterator[Sentence]:
        """Each text with its spans, in order, holding only a few batches at a time."""
        for sentences in spread(self._tag_batch, _batches(texts)):
            yield from sentences

    def evaluate(
        self, test: Any, *, encoding: str | None = None, device: str | None = None
    ) -> tuple[SpanScore, dict[str, SpanScore]]:
        """Strict span precision, recall and F1 on tagged text: over all, and by type."""
        sentences = read_tagged(test, encoding)
        found = self.tag([each.text for each in sentences], device=device)
        return span_scores(found, [each.spans for each in sentences])

    def find(self, stream: Stream) -> np.ndarray:
        """[spans, 3] rows of start and end in the stream, and number in `types`."""
        rows = features(stream, self.vocabulary)
        starts, lengths = stream.offsets[:-1], np.diff(stream.offsets) - 1
        tags = np.zeros(len(rows), np.int32)
        widths = _STEPS << np.frexp(lengths // _STEPS)[1].astype(np.int64)
        for steps in np.unique(widths[lengths > 0]).tolist():
            packed = pack(starts[widths == steps], lengths[widths == steps], steps)
            tile = max(1, _TILE_STEPS // steps)
            # Padding is position -1, the stream's last break, which takes the break's tag.
            tags[packed] = map_tiles(
                best_tags,
                [rows[packed]],
                self.params,
                tile=tile,
                smallest=max(1, tile // 8),
                network=self.network,
            )
        return from_tags(tags, len(self.types))

    @property
    def network(self) -> Network:
        text, shape, recurrent = self.params["text"], self.params["shape"], self.params["lstm"]
        hidden = recurrent["recurrent"].shape[1]
        return Network(len(text), len(shape), text.shape[1], hidden, len(self.types))

    def save(self, path: StrPath, *, half: bool = False) -> None:
        """Write one safetensors file; with `half`, in float16."""
        weights = flatten_dict({"params": self.params}, sep="/")
        arrays = {name: each.astype("f2" if half else "f4") for name, each in weights.items()}
        save_model(path, KIND, FORMAT, arrays | self.vocabulary._asdict(), {"types": self.types})

    @classmethod
    def load(cls, path: StrPath) -> "Tagger":
        """Read a saved tagger. The file holds arrays and JSON, and no code."""
        import jax

        arrays, metadata = load_model(path, KIND, FORMAT)
        try:
            vocabulary = Vocabulary(*map(arrays.pop, Vocabulary._fields))
            weights = {name: np.asarray_chkfinite(each, "f4") for name, each in arrays.items()}
            tagger = cls(
                tuple(metadata["types"]), vocabulary, unflatten_dict(weights, "/")["params"]
            )
            network = tagger.network.clone(
                text_rows=vocabulary.text_rows, shape_rows=vocabulary.shape_rows
            )
            jax.eval_shape(network.apply, {"params": tagger.params}, np.zeros((1, 1, 7), np.int32))
        except Exception as error:  # flax's shape errors share no narrower base.
            raise InputError(f"{path}: its arrays do not make a tagger: {error}") from error
        return tagger

    @staticmethod
    @cache
    def starter() -> "Tagger":
        """The tagger that ships with jaxmatch: TIME, PLACE and TASK in Chinese and English."""
        return Tagger.load(STARTER)

    def __repr__(self) -> str:
        return f"Tagger(types={self.types})"

    def _tag_batch(self, texts: Sequence[str]) -> list[Sentence]:
        stream = segment(texts)
        starts, ends, kinds = self.find(stream).T
        firsts = np.searchsorted(starts, stream.offsets)
        origin = np.repeat(stream.offsets[:-1], np.diff(firsts))
        names = map(self.types.__getitem__, kinds.tolist())
        spans = list(map(Span, (starts - origin).tolist(), (ends - origin).tolist(), names))
        grouped = (spans[first:last] for first, last in pairwise(firsts.tolist()))
        return list(map(Sentence, texts, grouped))


def _split(train: Any, dev: Any, encoding: str | None) -> tuple[list[Sentence], list[Sentence]]:
    sentences = read_tagged(train, encoding)
    if dev is None:
        held = sentences[9::10]
        if not any(each.spans for each in held):  # Too little text to spare any.
            return sentences, sentences
        return [each for number, each in enumerate(sentences) if number % 10 != 9], held
    held = read_tagged(dev, encoding)
    if not any(each.spans for each in held):
        raise InputError("the development text has no spans, so it cannot tell when to stop")
    return sentences, held


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"text {number} is {type(text).__name__}, not a string")
        if len(text) > MAX_LINE:
            raise InputError(f"text {number} is longer than the limit of {MAX_LINE:,} characters")
        batch.append(text)
        size += len(text) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
