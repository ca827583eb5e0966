"""Precision, recall and F1 of found pairs against gold ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.alignment.references import Pair, Reference
from jaxmatch.runtime.errors import InputError


class Scores(NamedTuple):
    """Micro scores count all pairs together; macro scores are means over the pairs of files."""

    precision: float
    recall: float
    f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    found: int
    gold: int
    correct: int


def evaluate(found: Any, gold: Any, *, known: Any = None, encoding: str | None = None) -> Scores:
    """Score `found` against `gold`: files, folders, alignments, tables or lists of tuples.

    A pair's direction is ignored. Pairs in `known`, or marked known in `found`, are left out of
    both sides.
    """
    ours, truth, given = (read_pairs(each, encoding) for each in (found, gold, known))
    given += [pair for pair in ours if pair.known]
    if not truth:
        raise InputError("the gold standard holds no pairs")
    key = _pair_key([*ours, *truth, *given])
    ours_by_key, truth_by_key = ({key(pair): pair for pair in each} for each in (ours, truth))
    if ours and {end for each in ours_by_key for end in each}.isdisjoint(
        end for each in truth_by_key for end in each
    ):
        raise InputError(
            "the found and the gold pairs share no id: one has "
            f"{ours[0].source.key}, the other {truth[0].source.key}"
        )
    task = _task_key(ours)
    left_out = set(map(key, given))
    counts: dict[Any, list[int]] = defaultdict(lambda: [0, 0, 0])
    for each, pair in (truth_by_key | ours_by_key).items():
        if each not in left_out:
            tally, in_ours, in_truth = counts[task(pair)], each in ours_by_key, each in truth_by_key
            tally[:] = tally[0] + in_ours, tally[1] + in_truth, tally[2] + (in_ours and in_truth)
    tallies = list(counts.values()) or [[0, 0, 0]]
    totals = [sum(column) for column in zip(*tallies, strict=True)]
    macro = map(fmean, zip(*(_scores(*tally) for tally in tallies), strict=True))
    return Scores._make([*_scores(*totals), *macro, *totals])


def _scores(found: int, gold: int, correct: int) -> tuple[float, float, float]:
    return correct / max(found, 1), correct / max(gold, 1), 2 * correct / max(found + gold, 1)


def _pair_key(pairs: Sequence[Pair]) -> Callable[[Pair], tuple[str, ...]]:
    if any(pair.source.bare or pair.target.bare for pair in pairs):
        # Without names, rows 1 and 2 of two tables are not rows 2 and 1, unless no id is on both.
        sources, targets = ({pair[end].id for pair in pairs} for end in (0, 1))  # type: ignore[union-attr]
        if sources & targets and all(id.isdecimal() for id in sources & targets):
            return lambda pair: (pair.source.id, pair.target.id)
        return lambda pair: tuple(sorted((pair.source.id, pair.target.id)))
    return lambda pair: tuple(sorted((pair.source.key, pair.target.key)))


def _task_key(found: Sequence[Pair]) -> Callable[[Pair], frozenset[str]]:
    """Which two files a pair joins. Gold IRIs name none, so their namespaces stand in."""

    def namespace(end: Reference) -> str:
        return end.key.rpartition("#" if "#" in end.key else "/")[0]

    ends = [end for pair in found for end in (pair.source, pair.target) if end.name]
    names = {namespace(end): end.name for end in ends}
    for side in (0, 1):  # A bare id belongs to the file that the found pairs have on that side.
        names[f"bare {side}"] = ends[side].name if ends else ""

    def name(end: Reference, side: int) -> str:
        space = f"bare {side}" if end.bare else namespace(end)
        return names.get(space, space)

    return lambda pair: frozenset((name(pair.source, 0), name(pair.target, 1)))
