"""Spans, their BIOES tags, and strict span F1.

Tag 0 is O; type n has B, I, E and S at 4n + 1 to 4n + 4; the last tag marks a sentence break.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

BEGIN, INSIDE, END, SINGLE = range(4)


class Span(NamedTuple):
    """`text[start:end]` is an entity of this type."""

    start: int
    end: int
    type: str


class Sentence(NamedTuple):
    text: str
    spans: Sequence[Span]


class SpanScore(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


def tag_count(types: int) -> int:
    return 4 * types + 2


def allowed_transitions(types: int) -> np.ndarray:
    """[K, K]: B and I go on to I or E of their own type; every other tag starts afresh."""
    kind, part = np.divmod(np.arange(tag_count(types)) - 1, 4)
    entity = (kind >= 0) & (kind < types)
    unfinished = entity & np.isin(part, (BEGIN, INSIDE))
    continuing = entity & np.isin(part, (INSIDE, END))
    return np.where(unfinished[:, None], continuing & (kind[:, None] == kind), ~continuing)


def to_tags(sentences: Iterable[Sentence], types: Sequence[str]) -> np.ndarray:
    """The tags of all the sentences in one stream, with a break after each."""
    first = {name: 4 * number + 1 for number, name in enumerate(types)}
    stream: list[int] = []
    for text, spans in sentences:
        tags = [0] * len(text)
        for start, end, name in spans:
            parts = [BEGIN, *[INSIDE] * (end - start - 2), END] if end - start > 1 else [SINGLE]
            tags[start:end] = [first[name] + part for part in parts]
        stream += [*tags, tag_count(len(types)) - 1]
    return np.array(stream, np.int32)


def from_tags(tags: np.ndarray, types: int) -> np.ndarray:
    """[spans, 3] rows of start, end and type number, from a stream of legal tags."""
    inside = np.flatnonzero((tags > 0) & (tags <= 4 * types))
    kind, part = np.divmod(tags[inside] - 1, 4)
    opens, closes = (part == BEGIN) | (part == SINGLE), part >= END
    return np.stack([inside[opens], inside[closes] + 1, kind[opens]], 1)


def span_scores(
    found: Iterable[Sequence[Span]], gold: Iterable[Sequence[Span]]
) -> tuple[SpanScore, dict[str, SpanScore]]:
    """Scores over all spans, and by type. A span is right only if both ends and the type are."""
    right: Counter[str] = Counter()
    said: Counter[str] = Counter()
    true: Counter[str] = Counter()
    for ours, theirs in zip(found, gold, strict=True):
        right.update(span.type for span in set(ours) & set(theirs))
        said.update(span.type for span in ours)
        true.update(span.type for span in theirs)

    def score(right: int, said: int, true: int) -> SpanScore:
        f1 = 2 * right / max(said + true, 1)
        return SpanScore(right / max(said, 1), right / max(true, 1), f1, true)

    by_type = {name: score(right[name], said[name], true[name]) for name in sorted(said | true)}
    return score(right.total(), said.total(), true.total()), by_type
