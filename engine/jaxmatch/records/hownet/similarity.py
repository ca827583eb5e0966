"""`HowNet`: word similarities in batches. Two words score as their best pair of senses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import jax
import numpy as np

from jaxmatch.records.hownet.lexicon import Lexicon, Part, Sense, read_lexicon
from jaxmatch.records.segmenting import numbered
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.runs import run_offsets
from jaxmatch.runtime.tiles import map_tiles, slices
from jaxmatch_kernels.sememes import Sets, item_similarity, sense_similarity, set_similarity

# Words a side in one go; the tables of their parts grow with the square of this.
_BLOCK = 2048
_PAIR_BLOCK = 256


@dataclass(frozen=True)
class HowNet:
    """Liu and Li's similarity over a lexicon that the user supplies."""

    lexicon: Lexicon

    @classmethod
    def load(cls, folder: StrPath, encoding: str | None = None) -> "HowNet":
        """Read `WHOLE.DAT` and `glossary.dat` from a folder."""
        return cls(read_lexicon(folder, encoding))

    def similarity(
        self, a: Sequence[str], b: Sequence[str] | None = None, *, device: str | None = None
    ) -> np.ndarray:
        """float32 [len(a), len(b)] for all pairs; `b` is `a` by default.

        Equal words score 1. A word with no known piece scores 0 against every other.
        """
        b = a if b is None else b
        if isinstance(a, str) or isinstance(b, str):
            raise InputError("similarity takes lists of words, not a single string")
        scores = np.zeros((len(a), len(b)), np.float32)
        with using(device):
            for rows in slices(len(a), _BLOCK):
                for columns in slices(len(b), _BLOCK):
                    scores[rows, columns] = self._block(a[rows], b[columns])
        return scores

    def paired(self, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        """float32 [len(a)] the similarity of `a[i]` and `b[i]`."""
        if len(a) != len(b):
            raise InputError(f"paired needs lists of one length, not {len(a)} and {len(b)}")
        (left, left_words), (right, right_words) = numbered(a), numbered(b)
        scores = np.zeros(len(a), np.float32)
        for block in slices(len(left_words), _PAIR_BLOCK):
            pairs = np.flatnonzero((left >= block.start) & (left < block.stop))
            needed, column = np.unique(right[pairs], return_inverse=True)
            table = self.similarity(left_words[block], [right_words[each] for each in needed])
            scores[pairs] = table[left[pairs] - block.start, column]
        return scores

    def _block(self, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        known = {word: self.lexicon.senses(word) for word in dict.fromkeys([*a, *b])}
        sides = [[sense for word in side for sense in known[word]] for side in (a, b)]
        scores = np.zeros((len(a), len(b)), np.float32)
        if all(sides):
            (rows, left), (columns, right) = map(numbered, sides)
            best = _best_senses(self._senses(left, right), columns, [len(known[w]) for w in b], 1)
            scores = _best_senses(best, rows, [len(known[word]) for word in a], 0)
        which = numbered([*a, *b])[0]
        scores[which[: len(a), None] == which[None, len(a) :]] = 1
        return scores

    def _senses(self, a: Sequence[Sense], b: Sequence[Sense]) -> np.ndarray:
        """[len(a), at least len(b)] similarities of distinct senses."""
        members = [member for sense in (*a, *b) for part in sense[:4] for member in part]
        keys = {key: n for n, key in enumerate(dict.fromkeys(key for key, _ in members))}
        items = {name: n for n, name in enumerate(dict.fromkeys(name for _, name in members))}
        similarity = self._items(list(items))

        def coded(parts: Sequence[Part]) -> Sets:
            cells = [[(items[name], keys[key]) for key, name in part] for part in parts]
            width = bucket(max(map(len, parts)), 1)
            array = np.array([row + [(-1, 0)] * (width - len(row)) for row in cells], np.int32)
            return Sets(array[..., 0], array[..., 1])

        def table(left: list[Part], right: list[Part]) -> np.ndarray:
            # Pairing costs the cube of a set's size, and nearly all sets have one or two members.
            whole = np.zeros((bucket(len(left), 64), bucket(len(right), 64)), np.float32)
            columns = [(at, coded([right[i] for i in at])) for at in _by_size(right)]
            for at in _by_size(left):
                sets = coded([left[i] for i in at])
                for across, others in columns:
                    size = bucket(len(across), 32, steps=2)
                    padded = Sets(*(pad(np.asarray(each), size) for each in others))
                    part = map_tiles(
                        set_similarity, [sets], padded, similarity, tile=32, smallest=32
                    )
                    whole[np.ix_(at, across)] = part[:, : len(across)]
            return whole

        rows, columns = (
            np.array([[0, 0, 0, 0, sense.function_word] for sense in side], np.int32)
            for side in (a, b)
        )
        tables = []
        for part in range(4):
            rows[:, part], left = numbered([sense[part] for sense in a])
            columns[:, part], right = numbered([sense[part] for sense in b])
            tables.append(table(left, right))
        columns = pad(columns, bucket(len(b), 64, steps=4))
        return map_tiles(sense_similarity, [rows], columns, tuple(tables), tile=64, smallest=64)

    def _items(self, names: Sequence[str]) -> jax.Array:
        """Similarities of these sememes and literals. A sememe outside the tree is a literal."""
        first = {name: n for n, name in reversed(list(enumerate(self.lexicon.names)))}
        paths = [self.lexicon.path(first[name]) if name in first else [] for name in names]
        depth, size = bucket(max(map(len, paths), default=0), 16), bucket(len(names), 256, steps=2)
        array = np.array([path + [-1] * (depth - len(path)) for path in paths], np.int32)
        array = pad(array.reshape(-1, depth), size, value=-1)
        return _item_similarity(array, array[:, 0] < 0)


_item_similarity = jax.jit(item_similarity)


def _by_size(parts: Sequence[Part]) -> list[list[int]]:
    def large(index: int) -> bool:
        return len(parts[index]) > 2

    return [list(group) for _, group in groupby(sorted(range(len(parts)), key=large), large)]


def _best_senses(
    scores: np.ndarray, senses: np.ndarray, counts: list[int], axis: int
) -> np.ndarray:
    """The maximum along `axis` over each word's run of `senses`; 0 for a word with none."""
    sizes, firsts = np.array(counts), run_offsets(counts)[:-1]
    scores = np.ascontiguousarray(scores.swapaxes(0, axis))
    best = np.zeros((len(sizes), scores.shape[1]), np.float32)
    for nth in range(sizes.max()):
        words = np.flatnonzero(sizes > nth)
        best[words] = np.maximum(best[words], scores[senses[firsts[words] + nth]])
    return best.swapaxes(0, axis)
