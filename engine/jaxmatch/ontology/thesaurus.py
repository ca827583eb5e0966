"""Which words can stand for one another, by their spelling or by the ontologies' own synonyms."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from jaxmatch.alignment.sparse_search import sparse_nearest
from jaxmatch.labels.normalise import stem
from jaxmatch.ontology.pool import tidy
from jaxmatch_kernels.word_overlap import edit_distances

_LETTERS = 32
_SAME_STEM = 0.85
_LEAST = 0.6


def lookalikes(vocabulary: Sequence[str], grams: csr_array) -> csr_array:
    """[words, words]: misspellings, and words of one root. `grams` holds unit n-gram vectors."""
    own = np.arange(len(vocabulary))
    cosines, found = sparse_nearest(grams, grams, 8, groups=(own, own), budget=1024)
    a, slots = np.nonzero(cosines > 0.3)
    b, cosine = found[a, slots], cosines[a, slots]
    letters = np.array(vocabulary, f"U{_LETTERS}").view(np.int32).reshape(-1, _LETTERS)
    lengths = np.count_nonzero(letters, axis=1)
    shorter, longer = np.minimum(lengths[a], lengths[b]), np.maximum(lengths[a], lengths[b])
    prefix = np.minimum((letters[a] != letters[b]).argmax(axis=1), shorter)
    edits = edit_distances(letters, lengths, a, b)

    alike = 1 - edits / longer
    alike = np.where(prefix >= 4, np.maximum(alike, 2 * prefix / (shorter + longer)), alike)
    # Slips are rare at the start of a word, where a prefix changes the meaning.
    alike = np.where((prefix < 2) & (edits > 1), 0, alike)
    stems = np.unique([stem(word) for word in vocabulary], return_inverse=True)[1]
    alike = np.where(stems[a] == stems[b], np.maximum(alike, _SAME_STEM), alike)
    alike = np.where((alike >= _LEAST) & (shorter >= 4), alike, 0)
    alike = np.where(letters[a, 0] >= 0x3400, 0.8 * cosine, alike)
    kept = (alike > 0) & (letters[a, 0] > ord("9")) & (letters[b, 0] > ord("9"))
    matrix = csr_array((alike[kept], (a[kept], b[kept])), (len(own), len(own)))
    return tidy(matrix.maximum(matrix.T))


def substitutes(synonyms: Iterable[Collection[tuple[int, ...]]], size: int) -> csr_array:
    """[words, words]: those exchanged between names of one concept, as in renal/kidney vein."""
    pairs = {pair for names in synonyms for pair in combinations(sorted(names), 2)}
    seen = Counter(
        tuple(sorted(differing))
        for one, other in pairs
        if len(one) == len(other) and len(differing := set(one).symmetric_difference(other)) == 2
    )
    a, b = np.array(list(seen), np.int32).reshape(-1, 2).T
    counts = np.array(list(seen.values()), np.float32)
    matrix = csr_array((0.95 * counts / (counts + 0.3), (a, b)), (size, size))
    return tidy(matrix + matrix.T)
