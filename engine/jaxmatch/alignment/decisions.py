"""A person's known and rejected pairs, located among the entities being matched."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import Entities
from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.alignment.references import Pair, Reference
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import warn

_NONE = np.zeros((0, 2), np.int64)
_Located = dict[tuple[int, int], set[tuple[int, int]]]
_Place = tuple[int, int]


class Decisions(NamedTuple):
    """Positions `[n, 2]` of the pairs decided between a source and a target."""

    known: np.ndarray = _NONE
    rejected: np.ndarray = _NONE


def read_decisions(
    sides: Sequence[Entities], known: Any = None, rejected: Any = None, encoding: str | None = None
) -> dict[tuple[int, int], Decisions]:
    """The decisions for each two sides `(i, j)`, `i < j`, that have any. Direction is ignored."""
    yes = _locate(read_pairs(known, encoding), sides, _origin(known, "known"))
    no = _locate(read_pairs(rejected, encoding, negated=True), sides, _origin(rejected, "rejected"))
    for i, j in yes.keys() & no.keys():
        for a, b in yes[i, j] & no[i, j]:
            raise InputError(
                f"{sides[i].name} {sides[i].ids[a]} and {sides[j].name} {sides[j].ids[b]} "
                "are both known and rejected"
            )
    return {
        key: Decisions(
            *(np.array(sorted(each.get(key, ())), np.int64).reshape(-1, 2) for each in (yes, no))
        )
        for key in sorted(yes.keys() | no.keys())
    }


def decisions_between(
    source: Entities,
    target: Entities,
    known: Any = None,
    rejected: Any = None,
    encoding: str | None = None,
) -> Decisions:
    return read_decisions([source, target], known, rejected, encoding).get((0, 1), Decisions())


def _origin(source: Any, role: str) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else role


def _locate(pairs: Sequence[Pair], sides: Sequence[Entities], origin: str) -> _Located:
    if not pairs:
        return {}
    places: dict[tuple[bool, str], list[_Place]] = defaultdict(list)
    for number, side in enumerate(sides):
        for position, id in enumerate(side.ids):
            places[False, Reference(side.name, id).key].append((number, position))
            places[True, id].append((number, position))
    located: _Located = defaultdict(set)
    skipped, touched = [], False
    for pair in pairs:
        ends = [_find(end, places, sides) for end in pair[:2]]
        touched |= any(ends)
        options = [(a, b) for a, b in product(*ends) if a[0] != b[0]]
        if len(options) > 1 and len(sides) > 2 and (pair.source.bare or pair.target.bare):
            raise InputError(
                f"{origin}: several inputs have the id {pair.source.id} or {pair.target.id}; "
                "add the columns source and target"
            )
        if options:
            (i, a), (j, b) = sorted(options[0])
            located[i, j].add((a, b))
        else:
            skipped.append(pair)
    if skipped:
        example = " and ".join(" ".join(filter(None, end)) for end in skipped[0][:2])
        if not touched:
            names = ", ".join(side.name for side in sides[:5])
            raise InputError(f"{origin}: none of its ids is in {names}; the first are {example}")
        warn(f"{origin}: {len(skipped):,} pairs are not between these inputs, such as {example}")
    return located


def _find(
    end: Reference, places: Mapping[tuple[bool, str], list[_Place]], sides: Sequence[Entities]
) -> list[_Place]:
    found = places.get((end.bare, end.id if end.bare else end.key), [])
    # Two versions of one ontology share their IRIs, and then the name decides.
    return [place for place in found if sides[place[0]].name == end.name] or found
