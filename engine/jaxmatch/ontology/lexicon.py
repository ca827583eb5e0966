"""Every name in a pool as a weighted bag of words, and how alike two concepts' names are."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack

from jaxmatch.alignment.sparse_search import as_rows
from jaxmatch.labels.ngrams import ngram_vectors
from jaxmatch.ontology import thesaurus, words
from jaxmatch.ontology.model import Concept, Kind
from jaxmatch.ontology.pool import Pool, incidence, pattern, tidy, unit_rows
from jaxmatch.ontology.settings import Weights
from jaxmatch.runtime.runs import crossed
from jaxmatch.runtime.tiles import slices, spread
from jaxmatch_kernels.word_overlap import covered_weight

MAX_NAMES = 64
_TILE_CROSSINGS = 1 << 16


class Lexicon:
    """A concept has entries. An entry is a phrase, which many concepts may share, and a trust.

    Attributes:
        starts: int[concepts + 1], where each concept's entries begin.
        concept, phrase, trust: [entries].
        spelling: [phrases, n-grams and words], unit vectors to search by.
    """

    def __init__(self, pool: Pool, weights: Weights) -> None:
        self._weights = weights
        trusted, synonyms = _phrases(pool, weights)
        phrases = {
            phrase: number
            for number, phrase in enumerate(dict.fromkeys(p for found in trusted for p in found))
        }
        vocabulary = {
            word: number for number, word in enumerate(sorted({w for p in phrases for w in p}))
        }
        numbered = [tuple(map(vocabulary.__getitem__, phrase)) for phrase in phrases]
        counts = list(map(len, trusted))
        self.starts = np.cumsum([0, *counts])
        self.concept = np.repeat(np.arange(len(pool)), counts)
        self.phrase = np.array([phrases[p] for found in trusted for p in found], np.int64)
        self.trust = np.array([t for found in trusted for t in found.values()], np.float32)

        present = pattern(incidence(numbered, len(vocabulary)))
        named = csr_array((self.trust, self.phrase, self.starts), (len(pool), len(phrases)))
        used = pattern(named @ present)
        rarity = np.log1p(len(pool) / used.sum(axis=0))
        grams = ngram_vectors(list(vocabulary), idf=False)
        # Whole words are rarer than their n-grams, and lead a large search to its answer sooner.
        features = hstack([grams, 0.7 * eye_array(len(vocabulary))], "csr")
        self.spelling = unit_rows(present @ diags_array(rarity) @ features)

        bags = tidy(present @ diags_array(rarity**weights.rarity))
        exchanged = ([numbered[phrases[p]] for p in group] for group in synonyms)
        related = thesaurus.lookalikes(list(vocabulary), grams).maximum(
            thesaurus.substitutes(exchanged, len(vocabulary))
        )
        # Under Muscle, "triceps" implies "muscle"; with the range Paper, "writes" implies "paper".
        contexts = pattern(used + (pool.above + pool.domains + pool.ranges) @ used)
        self._totals, self._usual_word = bags.sum(axis=1), bags.data.mean()
        self._tables = (
            *map(as_rows, (bags, tidy(related), contexts * np.float32(weights.implied))),
            weights.topical * self._topical(pool, present, used),
            weights.forgiven,
        )
        marks: dict[frozenset[str], int] = {frozenset(): 0}
        contrasts = [
            (no, marks.setdefault(m, len(marks))) for no, m in map(words.contrast, phrases)
        ]
        # A bare head stands for its concept's label, and keeps what tells that apart.
        bare = self.trust == np.float32(weights.bare_head)
        whole = np.where(bare, self.phrase[self.starts[self.concept]], self.phrase)
        self._negated, self._marks = np.array(contrasts)[whole].T

    def similarity(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """float32[pairs]: the share of their words that the best two names have in common."""

        def tile(part: slice) -> np.ndarray:
            pair, ours, theirs, firsts = crossed(self.starts, a[part], self.starts, b[part])
            x, y = self.phrase[ours], self.phrase[theirs]
            unsaid = (
                self._totals[x] - covered_weight(*self._tables, x, y, b[part][pair]),
                self._totals[y] - covered_weight(*self._tables, y, x, a[part][pair]),
            )
            shared = 1 - (unsaid[0] + unsaid[1]) / (self._totals[x] + self._totals[y])
            # One word is a small share of long names, yet to replace it makes another concept.
            replaced = (2 * np.minimum(*unsaid) / self._usual_word - 1).clip(0, 1)
            replaced *= ((self._totals[x] + self._totals[y]) / self._usual_word / 4 - 1).clip(0, 1)
            shared *= (
                self.trust[ours] * self.trust[theirs] * (1 - self._weights.replaced * replaced)
            )
            shared = shared.clip(0, 1)
            opposed = self._opposed(ours, theirs) | (self._negated[ours] != self._negated[theirs])
            shared[opposed] *= self._weights.contrast
            return np.maximum.reduceat(shared, firsts)

        counts = np.diff(self.starts)
        step = _TILE_CROSSINGS * len(a) // max(counts[a] @ counts[b], 1) + 1
        return np.concatenate([np.zeros(0, np.float32), *spread(tile, slices(len(a), step))])

    def opposed(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """bool[pairs]: whether the labels differ in a number, or as left does from right."""
        return self._opposed(self.starts[a], self.starts[b])

    def _opposed(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        left, right = self._marks[ours], self._marks[theirs]
        return (left != right) & (left > 0) & (right > 0)

    def _topical(self, pool: Pool, present: csr_array, used: csr_array) -> np.ndarray:
        """float32[words]: how far each names the ontologies' subject, and so goes without saying.

        Such a word is a class by itself in most of them, and part of many names in one.
        """
        members = pool.members
        alone = (np.diff(present.indptr) == 1)[self.phrase] & (self.trust >= self._weights.label)
        alone &= pool.kind[self.concept] == Kind.CLASS
        owners, which = (
            pool.owner[self.concept[alone]],
            present.indices[present.indptr[self.phrase[alone]]],
        )
        shape = members.shape[0], used.shape[1]
        classes = pattern(csr_array((np.ones(len(which)), (owners, which)), shape)).sum(axis=0)
        share = diags_array(1 / (members.sum(axis=1) + 50)) @ members @ used
        return (
            (classes > len(pool.names) / 2) * np.minimum(share.max(axis=0).toarray() / 0.05, 1)
        ).astype(np.float32)


def _phrases(
    pool: Pool, weights: Weights
) -> tuple[list[dict[words.Words, float]], list[set[words.Words]]]:
    """Each concept's phrases with their trust, and the sets of synonyms within one language."""
    forms = [list(_forms(concept, weights)) for concept in pool.concepts]
    split = {text: words.split(text) for found in forms for text, _, _ in found}
    long_forms = words.initialisms(split.values())
    spelled_out = [
        (text, [*name[:place], *long_form, *name[place + 1 :]])
        for text, name in split.items()
        if not long_forms.keys().isdisjoint(name)
        for place, word in enumerate(name)
        for long_form in long_forms.get(word, ())
    ]
    keyed = words.keyed([*split.values(), *(name for _, name in spelled_out)])
    phrase = dict(zip(split, keyed, strict=False))
    variants = defaultdict(list)
    for (text, _), variant in zip(spelled_out, keyed[len(split) :], strict=True):
        variants[text].append(variant)

    trusted: list[dict[words.Words, float]] = [{} for _ in forms]
    synonyms = defaultdict(set)
    for row, found in enumerate(forms):
        for text, language, trust in found:
            trusted[row].setdefault(phrase[text], trust)
            if len(found) > 1:
                synonyms[row, language].add(phrase[text])
        for text, _, trust in found:
            for variant in variants.get(text, ())[:8]:
                trusted[row].setdefault(variant, trust * weights.derived)
    heads = [phrase[found[0][0]][-1] for found in forms]
    for row in _sole_heads(pool, heads):
        trusted[row].setdefault((heads[row],), weights.bare_head)
    return trusted, [group for group in synonyms.values() if len(group) > 1]


def _forms(concept: Concept, weights: Weights) -> Iterator[tuple[str, str, float]]:
    """(text, language, trust), the most trusted first."""
    trust = weights.label, weights.synonym, weights.related, weights.loose
    names = sorted(concept.names, key=lambda name: name.rank)[:MAX_NAMES]
    for text, language, rank in names:
        yield text, language, trust[rank]
    for text, language, rank in names:
        if (bare := words.without_asides(text)) != text:
            yield bare, language, trust[rank] * weights.derived


def _sole_heads(pool: Pool, heads: list[str]) -> list[int]:
    """The classes that their last word alone would identify: the one "… topic" of an ontology."""
    word = np.unique(heads, return_inverse=True)[1] * len(pool.names) + pool.owner
    top = pool.kind == Kind.CLASS
    below, above = pool.above.nonzero()
    top[below[word[below] == word[above]]] = False
    return np.flatnonzero(top & (np.bincount(word, top)[word] == 1)).tolist()
