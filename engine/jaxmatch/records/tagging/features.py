"""What the network is told about each character, as rows of two look-up tables.

The text table has the character, the pairs that it begins and ends, and its word. The shape table
has its place in that word (single, first, inside, last), the same with the word's part of speech,
and its kind. Row 0 stands for anything unseen, and stays zero.
"""

import unicodedata
import zlib
from itertools import chain
from typing import NamedTuple

import numpy as np

from jaxmatch.records.segmenting import BREAK, Stream, distinct_codes

TEXT_FEATURES = 4
SHAPE_WIDTH = 20
_KINDS = "LNPSZ"
# The shape table starts with row 0, the four places, and the kinds: those above, other, capital.
_FIXED_SHAPES = 1 + 4 + len(_KINDS) + 2


class Vocabulary(NamedTuple):
    """The sorted int64 keys of what was seen in training."""

    characters: np.ndarray
    pairs: np.ndarray
    words: np.ndarray
    grammar: np.ndarray

    @property
    def text_rows(self) -> int:
        return 1 + len(self.characters) + 2 * len(self.pairs) + len(self.words)

    @property
    def shape_rows(self) -> int:
        return _FIXED_SHAPES + 4 * len(self.grammar)


def fit_vocabulary(stream: Stream, characters: str = "") -> Vocabulary:
    """All the characters, and the pairs and words that occur twice, so that "unseen" is learnt."""

    def repeated(keys: np.ndarray) -> np.ndarray:
        distinct, counts = np.unique(keys, return_counts=True)
        return distinct[counts > 1]

    words, grammar = _word_keys(stream)
    return Vocabulary(
        np.union1d(stream.codes, np.array(list(map(ord, characters)), np.int64)),
        repeated(_pair_keys(stream.codes)),
        repeated(words[stream.words]),
        np.unique(grammar),
    )


def features(stream: Stream, vocabulary: Vocabulary) -> np.ndarray:
    """[characters, 7] int32 rows, text first. A sentence break has 0 throughout."""
    distinct, which = distinct_codes(stream.codes)
    words, grammar = _word_keys(stream)
    sizes = np.diff(stream.word_offsets)
    word = np.repeat(stream.words, sizes)
    place = np.full(len(word), 2, np.int32)
    place[stream.word_offsets[1:] - 1] = 3
    place[stream.word_offsets[:-1]] = sizes > 1
    kinds = np.array([_KINDS.find(unicodedata.category(each)[0]) + 1 for each in distinct], "i4")

    first_pair, pairs = 1 + len(vocabulary.characters), len(vocabulary.pairs)
    speech = _rows(vocabulary.grammar, grammar, 1)[word]
    rows = np.empty((len(word), 7), np.int32)
    points = np.array(list(map(ord, distinct)), np.int64)
    rows[:, 0] = _rows(vocabulary.characters, points, 1)[which]
    rows[:, 3] = _rows(vocabulary.words, words, first_pair + 2 * pairs)[word]
    rows[:, 4] = 1 + place
    rows[:, 5] = np.where(speech, _FIXED_SHAPES + 4 * (speech - 1) + place, 0)
    rows[:, 6] = np.where(stream.capitals, _FIXED_SHAPES - 1, 5 + kinds[which])
    return with_pairs(rows, stream.codes, vocabulary)


def with_pairs(rows: np.ndarray, codes: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """`rows` with the features that depend on a character's neighbours set, in place."""
    pair = _rows(vocabulary.pairs, _pair_keys(codes), 1 + len(vocabulary.characters))
    rows[:, 1], rows[:, 2] = np.roll(pair, -1), np.where(pair, pair + len(vocabulary.pairs), 0)
    rows[codes == ord(BREAK)] = 0
    return rows


def _pair_keys(codes: np.ndarray) -> np.ndarray:
    """Each character with the one before it."""
    codes = codes.astype(np.int64)
    return np.concatenate([[ord(BREAK)], codes])[:-1] << 21 | codes


def _word_keys(stream: Stream) -> np.ndarray:
    """[2, distinct words]: a hash of each word and of its part of speech."""
    keys = map(zlib.crc32, map(str.encode, chain.from_iterable(stream.vocabulary)))
    return np.fromiter(keys, np.int64).reshape(-1, 2).T


def _rows(known: np.ndarray, keys: np.ndarray, first: int) -> np.ndarray:
    if len(known) == 0:
        return np.zeros(len(keys), np.int32)
    at = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[at] == keys, at + first, 0).astype(np.int32)
