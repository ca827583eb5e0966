"""The sentence encoder's view of concepts: which names it reads, and their cosines."""

from collections import Counter
from itertools import compress

import numpy as np

from jaxmatch.alignment.search import nearest
from jaxmatch.labels.encoder import Encoder, choose_encoder
from jaxmatch.labels.normalise import HAN, readable
from jaxmatch.labels.pretrained import ENGLISH, default_encoder
from jaxmatch.ontology.model import Name
from jaxmatch.ontology.pool import Pool
from jaxmatch.runtime.errors import StrPath
from jaxmatch.runtime.tiles import slices, spread


class Readings:
    """What each concept is called in the language that the ontologies share best.

    Attributes:
        texts: One name for each concept; in another language if it has none in that one.
        languages: uint64[concepts], a bit for each language in which it has a name.
        read_in: uint64[concepts], the bit of the language of its text.
        encoder: The one chosen for these texts.
    """

    def __init__(self, pool: Pool, encoder: StrPath) -> None:
        names = _tagged(pool)
        spoken = [{name.language for name in found} for found in names]
        counts = [Counter[str]() for _ in pool.names]
        for owner, languages in zip(pool.owner.tolist(), spoken, strict=True):
            counts[owner].update(languages)
        sizes = np.bincount(pool.owner)

        def coverage(language: str) -> tuple[float, bool]:
            share = min(count[language] / size for count, size in zip(counts, sizes, strict=True))
            return share * (1.5 if language == "en" else 1), language == "en"

        ranked = sorted(sorted(set().union(*counts)), key=coverage, reverse=True)
        bit = {language: 1 << min(number, 63) for number, language in enumerate(ranked)}
        self.languages = np.array([sum({bit[each] for each in s}) for s in spoken], np.uint64)
        self.read_in = self.languages & -self.languages
        self.texts = [
            readable(min(found, key=lambda name: (bit[name.language], name.rank)).text)
            for found in names
        ]
        sides = (list(compress(self.texts, pool.owner == side)) for side in range(len(pool.names)))
        self.encoder = choose_encoder(encoder, *sides)


def _tagged(pool: Pool) -> list[list[Name]]:
    """Names without a language get one from their script, or from the look of their ontology."""
    usual = ["en" if default_encoder(side.labels) == ENGLISH else "und" for side in pool.sides]
    return [
        [
            name
            if name.language
            else Name(name.text, "zh" if HAN.search(name.text) else usual[owner], name.rank)
            for name in concept.names
        ]
        for concept, owner in zip(pool.concepts, pool.owner.tolist(), strict=True)
    ]


class Meanings:
    """Unit vectors for the `wanted` concepts (a mask)."""

    def __init__(self, encoder: Encoder, texts: list[str], wanted: np.ndarray) -> None:
        self._wanted, self._row = wanted, np.cumsum(wanted) - 1
        self._vectors = encoder.encode(list(compress(texts, wanted)))

    def neighbours(self, owner: np.ndarray, k: int) -> np.ndarray:
        """int[2, pairs]: each concept with its k nearest in the other ontologies."""
        found = [np.zeros((2, 0), np.int64)]
        owners = owner[self._wanted]
        for side in np.unique(owners):
            ours, theirs = np.flatnonzero(owners == side), np.flatnonzero(owners != side)
            if len(theirs):
                _, best = nearest(self._vectors[ours], self._vectors[theirs], min(k, len(theirs)))
                found.append(np.stack([ours.repeat(best.shape[1]), theirs[best.ravel()]]))
        return np.flatnonzero(self._wanted)[np.concatenate(found, axis=1)]

    def similarity(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """float32[pairs]: cosines; NaN where a concept was not encoded."""
        cosines = np.full(len(a), np.nan, np.float32)
        encoded = np.flatnonzero(self._wanted[a] & self._wanted[b])

        def tile(part: slice) -> None:
            ours, theirs = (self._vectors[self._row[ends[encoded[part]]]] for ends in (a, b))
            cosines[encoded[part]] = np.einsum("ij,ij->i", ours, theirs)

        list(spread(tile, slices(len(encoded), 512)))
        return cosines
