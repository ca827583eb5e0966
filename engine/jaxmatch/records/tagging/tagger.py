"""`Tagger`: train, tag, evaluate, save and load."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxmatch.records.segmenting import Stream, segment
from jaxmatch.records.settings import MAX_LINE, TaggerSettings
from jaxmatch.records.tagging import cpu
from jaxmatch.records.tagging.corpus import read_tagged
from jaxmatch.records.tagging.features import SHAPE_WIDTH, Vocabulary, features, fit_vocabulary
from jaxmatch.records.tagging.spans import (
    Sentence,
    Span,
    SpanScore,
    from_tags,
    span_scores,
    tag_count,
)
from jaxmatch.records.tagging.vectors import read_vectors
from jaxmatch.runtime.devices import on_cpu, using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.model_files import load_model, save_model
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.tiles import spread

if TYPE_CHECKING:
    from jaxmatch.records.tagging.network import Network

KIND, FORMAT = "tagger", 1
STARTER = Path(__file__).with_name("starter.safetensors")
MAX_TYPES = 100
BATCH_CHARACTERS = 60_000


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
        from jaxmatch.records.tagging.network import Network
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
        if on_cpu():
            tags = cpu.tag_stream(self._layers, rows, stream.offsets)
        else:
            from jaxmatch.records.tagging.network import tag_stream

            tags = tag_stream(self.network, self.params, rows, stream.offsets)
        return from_tags(tags, len(self.types))

    @property
    def network(self) -> "Network":
        """The flax module that `params` belong to."""
        from jaxmatch.records.tagging.network import Network

        return Network(*self._sizes)

    @property
    def _sizes(self) -> tuple[int, int, int, int, int]:
        width, hidden = self.params["text"].shape[1], self.params["lstm"]["recurrent"].shape[1]
        return self.vocabulary.text_rows, self.vocabulary.shape_rows, width, hidden, len(self.types)

    @cached_property
    def _layers(self) -> cpu.Layers:
        return cpu.layers(self.params, len(self.types))

    def save(self, path: StrPath, *, half: bool = False) -> None:
        """Write one safetensors file; with `half`, in float16."""
        arrays = {
            name: each.astype("f2" if half else "f4") for name, each in _flat(self.params).items()
        }
        save_model(path, KIND, FORMAT, arrays | self.vocabulary._asdict(), {"types": self.types})

    @classmethod
    def load(cls, path: StrPath) -> "Tagger":
        """Read a saved tagger, or take the name "starter". A file holds no code."""
        if path == "starter":
            return cls.starter()
        arrays, metadata = load_model(path, KIND, FORMAT)
        params: dict[str, Any] = {"lstm": {}, "output": {}}
        try:
            keys = (arrays.pop(name).astype(np.int64).ravel() for name in Vocabulary._fields)
            tagger = cls(tuple(map(str, metadata["types"])), Vocabulary(*keys), params)
            for name, values in arrays.items():
                *layer, part = name.split("/")[1:]
                (params[layer[0]] if layer else params)[part] = np.asarray_chkfinite(values, "f4")
            # The kernels check no index, so every shape is checked here.
            if {name: each.shape for name, each in arrays.items()} != _shapes(*tagger._sizes):
                raise ValueError("their shapes do not agree")
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path}: its arrays do not make a tagger: {error}") from error
        return tagger

    @staticmethod
    @cache
    def starter() -> "Tagger":
        """The tagger that ships with jaxmatch: TIME, PLACE and TASK in Chinese and English."""
        return Tagger.load(STARTER)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.types, self.vocabulary, self.params)

    def __repr__(self) -> str:
        return f"Tagger(types={self.types})"

    def _tag_batch(self, texts: Sequence[str]) -> list[Sentence]:
        stream = segment(texts)
        starts, ends, kinds = self.find(stream).T
        firsts = np.searchsorted(starts, stream.offsets)
        origin = np.repeat(stream.offsets[:-1], np.diff(firsts))
        starts, ends = starts - origin, ends - origin
        # Equal spans share one object, so that full garbage collections come less often.
        keys = (starts * (MAX_LINE + 1) + ends) * len(self.types) + kinds
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        rows = np.stack([starts, ends, kinds], 1)[first].tolist()
        distinct = [Span(start, end, self.types[kind]) for start, end, kind in rows]
        spans = list(map(distinct.__getitem__, which.tolist()))
        grouped = (spans[first:last] for first, last in pairwise(firsts.tolist()))
        return list(map(Sentence, texts, grouped))


def _flat(tree: Mapping[str, Any], prefix: str = "params") -> dict[str, np.ndarray]:
    flat: dict[str, np.ndarray] = {}
    for name, each in tree.items():
        path = f"{prefix}/{name}"
        flat |= _flat(each, path) if isinstance(each, Mapping) else {path: each}
    return flat


def _shapes(text: int, shape: int, width: int, hidden: int, types: int) -> dict[str, Any]:
    tags, gates = tag_count(types), 4 * hidden
    lstm = {
        "inputs": (2, width + SHAPE_WIDTH, gates),
        "recurrent": (2, hidden, gates),
        "bias": (2, gates),
    }
    tables = {"text": (text, width), "shape": (shape, SHAPE_WIDTH), "transitions": (tags, tags)}
    return _flat(tables | {"lstm": lstm, "output": {"kernel": (2 * hidden, tags), "bias": (tags,)}})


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
