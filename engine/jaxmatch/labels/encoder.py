"""Labels to unit vectors with a BERT sentence encoder. A kernel is loaded only on a cache miss."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from jaxmatch.labels.cache import VectorCache
from jaxmatch.labels.forward import forward, placed
from jaxmatch.labels.pretrained import NEEDED, default_encoder, locate
from jaxmatch.runtime.devices import devices, on_cpu
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.progress import progress
from jaxmatch.runtime.runs import run_offsets, runs
from jaxmatch.runtime.tiles import slices
from jaxmatch_kernels.encoder_weights import Affine, Layer, Weights

CHUNK_TOKENS = 1 << 15
CHUNK_LABELS = 4096
_LAYER_PARTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)


def choose_encoder(choice: StrPath | None, *sides: Sequence[str]) -> "Encoder | None":
    """The encoder for `--encoder`: a name, a folder, "none", or "auto" to suit the labels."""
    if choice is None or choice == "none":
        return None
    return Encoder(default_encoder(*sides) if choice == "auto" else os.fspath(choice))


class Encoder:
    """A sentence-transformers BERT model with mean pooling, by name or from a folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = locate(name)
        files = [(self.folder / each).resolve() for each in NEEDED]
        self.fingerprint = repr([(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])

    @property
    def width(self) -> int:
        return self._model.width

    def encode(self, texts: Sequence[str], *, cache: bool = True) -> np.ndarray:
        """Unit vectors `[texts, width]`. Each distinct text is encoded once, and kept on disk."""
        distinct = list(dict.fromkeys(texts))
        store = VectorCache(self.fingerprint) if cache else None
        found = store.get(distinct) if store else {}
        missing = [text for text in distinct if text not in found]
        with progress("Encoding labels", len(missing)) as advance:
            for part in slices(len(missing), CHUNK_LABELS):
                vectors = self._model.vectors(missing[part])
                found.update(zip(missing[part], vectors, strict=True))
                if store:
                    store.put(missing[part], vectors)
                advance(len(vectors))
        return np.array([found[text] for text in texts], np.float32).reshape(-1, self.width)

    @property
    def _model(self) -> "_Model":
        return _load(self.folder, self.fingerprint)


@lru_cache(maxsize=2)
def _load(folder: Path, fingerprint: str) -> "_Model":
    return _Model(folder)


class _Model:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._placed: dict[Any, Any] = {}
        with self._reading():
            self.config = self._settings("config.json")
            self.width = int(self.config["hidden_size"])
            pooling = self._settings("1_Pooling/config.json")
            modes = {key for key, on in pooling.items() if key.startswith("pooling_mode_") and on}
            if (
                (self.config["model_type"], self.config["hidden_act"]) != ("bert", "gelu")
                or modes - {"pooling_mode_mean_tokens"}
                or pooling.get("pooling_mode", "mean") != "mean"
                or "Dense" in str(self._settings("modules.json"))
            ):
                raise ValueError("only BERT models with mean pooling, such as MiniLM, can be run")

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        cleaned = [text.strip().encode(errors="replace").decode() for text in texts]
        tokens = [each.ids for each in self._tokenizer.encode_batch_fast(cleaned)]
        # A few long labels must not make a chunk's tokens outgrow the memory.
        parts = np.cumsum([len(each) for each in tokens]) // CHUNK_TOKENS
        cuts = [0, *(np.flatnonzero(np.diff(parts)) + 1).tolist(), len(tokens)]
        sums = np.vstack([self._token_sums(tokens[start:end]) for start, end in pairwise(cuts)])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def _token_sums(self, tokens: Sequence[Sequence[int]]) -> np.ndarray:
        lengths = np.array([len(each) for each in tokens])
        starts = run_offsets(lengths)
        hidden = forward(
            self._embed(np.concatenate(tokens), runs(0, lengths)),
            lengths,
            self._weights(),
            heads=self.config["num_attention_heads"],
            epsilon=self.config["layer_norm_eps"],
        )
        sums = np.zeros((len(tokens), self.width), np.float32)
        for position in range(lengths.max()):
            longer = np.flatnonzero(lengths > position)
            sums[longer] += hidden[starts[longer] + position]
        return sums

    def _embed(self, ids: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Word, position and type embeddings, reading only the rows needed of the word table."""
        distinct, which = np.unique(ids, return_inverse=True)
        with self._tensors() as file:
            table = file.get_slice("embeddings.word_embeddings.weight")
            words = np.concatenate([table[row : row + 1] for row in distinct.tolist()])
            places = file.get_tensor("embeddings.position_embeddings.weight")
            kind = file.get_tensor("embeddings.token_type_embeddings.weight")[0]
        return words.astype(np.float32)[which] + (places.astype(np.float32) + kind)[positions]

    def _weights(self) -> Weights:
        def affine(name: str) -> Affine:
            parts = (file.get_tensor(f"{name}.{part}") for part in Affine._fields)
            return Affine(*(np.asarray(part, np.float32) for part in parts))

        where = None if on_cpu() else devices()
        if where not in self._placed:
            with self._tensors() as file:
                layers = tuple(
                    Layer(*(affine(f"encoder.layer.{number}.{part}") for part in _LAYER_PARTS))
                    for number in range(self.config["num_hidden_layers"])
                )
                self._placed[where] = placed(Weights(affine("embeddings.LayerNorm"), layers))
        return self._placed[where]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        with self._reading():
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
            longest = self._settings("sentence_bert_config.json").get("max_seq_length")
            tokenizer.no_padding()
            tokenizer.enable_truncation(longest or self.config["max_position_embeddings"])
        return tokenizer

    def _settings(self, name: str) -> Any:
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}

    @contextmanager
    def _tensors(self) -> Iterator[Any]:
        with self._reading(), safe_open(self.folder / "model.safetensors", "numpy") as file:
            yield file

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # tokenizers raises a bare Exception.
            raise InputError(f"{self.folder}: not a usable encoder: {error}") from error
