"""Many texts as one stream of folded characters and dictionary words, with offsets kept."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from jaxmatch.labels.normalise import simplify
from jaxmatch.runtime.runs import run_offsets

BREAK = "\n"
"""Follows every text in a stream, and stands nowhere else."""

# Fewer codes are sorted sooner than a table of all code points is scanned.
_SORTED_CODES = 2048
_PUNCTUATION = dict(zip("‘’“”‐‑–—−", "''\"\"-----", strict=True))


@dataclass(frozen=True)
class Stream:
    """Character i of text n is at `offsets[n] + i`."""

    text: str
    codes: np.ndarray
    """[characters] the code points of `text`."""
    capitals: np.ndarray
    """[characters] whether each was a capital before folding."""
    line_breaks: np.ndarray
    """[characters] whether each was a line break, which folds to a space inside a text."""
    offsets: np.ndarray
    """[texts + 1]"""
    vocabulary: list[tuple[str, str]]
    """The distinct words, each with its part of speech."""
    words: np.ndarray
    """[words] indices into `vocabulary`. The words cover the stream without gaps."""
    word_offsets: np.ndarray
    """[words + 1]"""


def segment(texts: Sequence[str]) -> Stream:
    """Fold case, width, accents and traditional forms one character for one, and cut into words."""
    import rjieba

    offsets = run_offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    given = BREAK.join([*texts, ""]).encode("utf-32-le", "surrogatepass")
    distinct, which = distinct_codes(np.frombuffer(given, np.uint32))
    codes = np.array([ord(_folded(each)) for each in distinct], np.uint32)[which]
    codes[offsets[1:] - 1] = ord(BREAK)
    capitals = np.array([each.isupper() for each in distinct], bool)[which]
    lines = np.array([each in "\r\n\u2028" for each in distinct], bool)[which]
    text = codes.tobytes().decode("utf-32-le")
    # Without its hidden Markov model jieba cuts an unknown word the same way in every sentence.
    words, vocabulary = numbered(rjieba.tag(text, False))
    sizes = np.array([len(word) for word, _ in vocabulary], np.int64)
    word_offsets = run_offsets(sizes[words])
    return Stream(text, codes, capitals, lines, offsets, vocabulary, words, word_offsets)


def distinct_codes(codes: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct characters, and the index among them of each code."""
    if len(codes) < _SORTED_CODES:
        present = np.unique(codes)
        return list(map(chr, present.tolist())), np.searchsorted(present, codes)
    slots = np.zeros(int(codes.max()) + 1, np.int32)
    slots[codes] = 1
    present = np.flatnonzero(slots)
    slots[present] = np.arange(len(present))
    return list(map(chr, present.tolist())), slots[codes]


def numbered(values: Sequence[Any]) -> tuple[np.ndarray, list[Any]]:
    """Each value's number, and the distinct values in order of first appearance."""
    numbers: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.int32, len(values)), list(numbers)


def batches(texts: Sequence[str], characters: int) -> list[slice]:
    """Consecutive slices of the texts, each of about this many characters."""
    offsets = run_offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    firsts = np.flatnonzero(np.diff(offsets[:-1] // characters, prepend=-1)).tolist()
    return list(map(slice, firsts, [*firsts[1:], len(texts)]))


@lru_cache(maxsize=1 << 16)
def _folded(character: str) -> str:
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return " "
    plain = unicodedata.normalize("NFKC", _PUNCTUATION.get(character, character)).lower()
    if unicodedata.name(character, "").startswith("LATIN"):
        plain = unicodedata.normalize("NFD", plain)[0]
    elif "\u3400" <= plain <= "\u9fff":
        plain = simplify(plain)
    return plain if len(plain) == 1 else character
