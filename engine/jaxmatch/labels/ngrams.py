"""Sparse TF-IDF vectors of unit length, over character n-grams or over words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from jaxmatch.runtime.runs import run_owners

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FIRST_HAN = 0x3400


def ngram_codes(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The text number and an integer code of every n-gram in normalised `texts`.

    Letters count in threes, with a space at each end of the text. A Chinese character says as much
    as a syllable, so those count singly and in twos.
    """
    joined = "".join(f" {text} " for text in texts) + "  "
    points = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32).astype(np.int64)
    lengths = np.fromiter((len(text) + 2 for text in texts), np.int64, len(texts))
    rows = np.repeat(np.arange(len(texts)), lengths)
    left = np.cumsum(lengths)[rows] - np.arange(len(rows))
    first, second, third = points[:-2], points[1:-1], points[2:]
    han = points >= _FIRST_HAN
    triples = (left >= 3) & ~(han[:-2] | han[1:-1] | han[2:])
    twos = (left >= 2) & (han[:-2] | han[1:-1]) & (first != ord(" ")) & (second != ord(" "))
    ones = han[:-2]
    pairs = first << 21 | second
    return (
        np.concatenate([rows[triples], rows[twos], rows[ones]]),
        np.concatenate([(pairs << 21 | third)[triples], pairs[twos], first[ones]]),
    )


def ngram_vectors(texts: Sequence[str], *, idf: bool = True) -> "csr_array":
    """`[texts, n-grams]`. Vectors compare only within one call, so pass both sides together."""
    rows, codes = ngram_codes(texts)
    distinct, columns = np.unique(codes, return_inverse=True)
    return _unit_rows(rows, columns, (len(texts), len(distinct)), idf)


def word_vectors(labels: Sequence[Sequence[str]], *, idf: bool = True) -> "csr_array":
    """`[labels, words]`, for labels already cut into words or stems."""
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(word, len(numbers)) for label in labels for word in label]
    rows = np.repeat(np.arange(len(labels)), np.fromiter(map(len, labels), np.int64))
    return _unit_rows(rows, np.array(columns, np.int64), (len(labels), len(numbers)), idf)


def _unit_rows(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], idf: bool
) -> "csr_array":
    from scipy.sparse import csr_array

    places = rows.astype(np.int32), columns.astype(np.int32)
    vectors = csr_array((np.ones(len(rows), np.float32), places), shape=shape)
    return weighted(vectors, inverse_frequencies(vectors) if idf else np.ones(shape[1], np.float32))


def inverse_frequencies(counts: "csr_array") -> np.ndarray:
    uses = np.bincount(counts.indices, minlength=counts.shape[1])
    return 1 + np.log((1 + counts.shape[0]) / (1 + uses), dtype=np.float32)


def weighted(counts: "csr_array", idf: np.ndarray) -> "csr_array":
    """Counts turned, in place, into TF-IDF rows of unit length."""
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    owners = run_owners(counts.indptr)
    counts.data /= np.sqrt(np.bincount(owners, counts.data**2, counts.shape[0]))[owners]
    return counts
