"""Several models side by side, so that one matrix over all their activities holds every pair."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from jaxmatch.labels.ngrams import ngram_vectors, word_vectors
from jaxmatch.process.contrasts import contrasts
from jaxmatch.process.profiles import Profile

GROUP_ACTIVITIES = 400


class Collection:
    """Models that have activities. Every matrix is `[activities, activities]`."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.profiles = profiles
        self.sizes = np.array([len(each) for each in profiles])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.blocks = [slice(a, b) for a, b in pairwise([0, *np.cumsum(self.sizes).tolist()])]
        self.owners = np.repeat(np.arange(len(profiles)), self.sizes)
        self.across = (self.owners[:, None] != self.owners).astype(np.float32)

    @cached_property
    def words(self) -> np.ndarray:
        """How alike two labels are written: shared stems, and shared runs of characters."""
        stems = word_vectors([label for each in self.profiles for label in each.stems])
        grams = ngram_vectors([label for each in self.profiles for label in each.labels])
        return 0.75 * (stems @ stems.T).toarray() + 0.25 * (grams @ grams.T).toarray()

    @cached_property
    def meaning(self) -> np.ndarray:
        """How alike the encoder finds two labels; without one, how alike they are written."""
        cosines = self._cosines(0)
        return np.sqrt(self.words) if cosines is None else cosines

    @cached_property
    def label(self) -> np.ndarray:
        # Close synonyms and translations share no words, and are not marked down for it.
        synonymous = np.minimum(2 * (self.meaning - 0.6), 1)
        alike = (self.meaning + np.maximum(self.words, synonymous)) / 2
        opposed = contrasts([label for each in self.profiles for label in each.stems])
        return np.where(opposed, alike / 4, alike)

    @cached_property
    def lane_gap(self) -> np.ndarray:
        """How much better each of two lanes fits another; zero where a lane is missing."""
        names = [lane for each in self.profiles for lane in each.lanes]
        named = np.array(list(map(bool, names)))
        if not named.any():
            return np.zeros_like(self.across)
        alike = self._cosines(1)
        if alike is None:
            grams = ngram_vectors(names)
            alike = (grams @ grams.T).toarray()
        both = named[:, None] & named
        gap = self.best(alike * both) - alike
        return (gap + gap.T) / 2 * both

    @cached_property
    def position_gap(self) -> np.ndarray:
        positions = np.concatenate([each.positions for each in self.profiles])
        return np.abs(positions[:, None] - positions)

    def best(self, scores: np.ndarray) -> np.ndarray:
        """For each cell, the highest score that its row has in its column's model."""
        return np.repeat(np.maximum.reduceat(scores, self.starts, axis=1), self.sizes, axis=1)

    def after_rivals(self, scores: np.ndarray, one: float, two: float) -> np.ndarray:
        """Scores less a cost for trailing the best partner of one activity, and of both."""
        behind = self.best(scores) - scores
        mirrored = np.ascontiguousarray(behind.T)
        return scores - one * np.maximum(behind, mirrored) - two * np.minimum(behind, mirrored)

    def within(self, weights: Callable[[int], np.ndarray], matrix: np.ndarray) -> np.ndarray:
        """Each row as a weighted sum of its own model's rows, with `weights(model)[n, n]`."""
        return np.concatenate([weights(i) @ matrix[rows] for i, rows in enumerate(self.blocks)])

    def around(self, matrix: np.ndarray) -> np.ndarray:
        """Each row as the mean of its neighbours' rows."""
        return self.within(lambda model: self.profiles[model].neighbours, matrix)

    def neighbours_match(self, belief: np.ndarray) -> np.ndarray:
        """How far the activities around one match those around the other."""
        return np.sqrt(self.around(self.around(belief).T))

    def by_model(self, matrix: np.ndarray) -> np.ndarray:
        """`[models, models]`: the sum of each block."""
        return np.add.reduceat(np.add.reduceat(matrix, self.starts, axis=1), self.starts, axis=0)

    def by_activity(self, matrix: np.ndarray) -> np.ndarray:
        """A value for each two models, repeated for all their activities."""
        return matrix.astype(np.float32).repeat(self.sizes, 0).repeat(self.sizes, 1)

    def _cosines(self, half: int) -> np.ndarray | None:
        if self.profiles[0].meanings is None:
            return None
        vectors = np.concatenate([np.split(p.meanings, 2)[half] for p in self.profiles])  # type: ignore[arg-type]
        return np.clip(vectors @ vectors.T, 0, 1)


def gatherings(sizes: Sequence[int]) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
    """Sets of models to be matched together, each with the pairs that it decides.

    A large repository is cut into groups, and every two groups meet. So memory is bounded and time
    grows with the pairs, while each pair still has dozens of other models to consult.
    """
    groups: list[list[int]] = [[]]
    for model, size in enumerate(sizes):
        if groups[-1] and sum(sizes[each] for each in groups[-1]) + size > GROUP_ACTIVITIES:
            groups.append([])
        groups[-1] += [model] * bool(size)
    if len(groups) == 1:
        groups.append([])
    for (a, first), (b, second) in combinations(enumerate(groups), 2):
        pairs = [(i, j) for i in first for j in second]
        if b == a + 1:
            pairs += combinations(first, 2)
            if b == len(groups) - 1:
                pairs += combinations(second, 2)
        if pairs:
            yield first + second, pairs
