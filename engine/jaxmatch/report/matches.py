"""What every page of matches holds: the entities, the pairs between them, and earlier decisions."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from jaxmatch.alignment.candidates import Entities
from jaxmatch.alignment.decisions import read_decisions
from jaxmatch.alignment.pairs import read_pairs
from jaxmatch.alignment.result import COLUMNS, Alignment
from jaxmatch.report.page import Page, counted
from jaxmatch.runtime.progress import showing
from jaxmatch.runtime.table_output import Columns

OPEN, ACCEPTED, REJECTED = range(3)
Place = tuple[int, int]
"""A side, and a position among its entities."""


class Earlier(NamedTuple):
    """The decisions that the matcher was given."""

    known: Any = None
    rejected: Any = None
    encoding: str | None = None

    def among(self, sides: Sequence[Entities]) -> Iterator[tuple[Place, Place, int]]:
        with showing(False):  # The matcher has already remarked on these files.
            found = read_decisions(sides, *self)
        for (i, j), decisions in found.items():
            for state, pairs in zip((ACCEPTED, REJECTED), decisions, strict=True):
                yield from (((i, a), (j, b), state) for a, b in pairs.tolist())


class Matches:
    """An alignment's rows as pairs of numbered entities, followed by those decided earlier."""

    def __init__(self, alignment: Alignment, sides: Sequence[Entities], earlier: Earlier) -> None:
        self.alignment, self.sides = alignment, sides
        self.places: dict[Place, int] = {}
        """The entities in the page, each with its number."""
        columns = alignment.columns
        positions = [{id: place for place, id in enumerate(side.ids)} for side in sides]
        named = [(side.name, number) for number, side in enumerate(sides)]

        def numbers(end: str, side_of: Mapping[str, int]) -> Iterator[int]:
            for name, id in zip(columns[end], columns[f"{end}_id"], strict=True):
                yield self.number((side_of[name], positions[side_of[name]][id]))

        # Of two sides with one name, the first is the source.
        sources, targets = numbers("source", dict(named[::-1])), numbers("target", dict(named))
        pairs = zip(sources, targets, strict=True)
        self.given = dict(zip(pairs, map(int, columns["known"]), strict=True))
        for one, other, state in earlier.among(sides):
            a, b = self.number(one), self.number(other)
            self.given[(b, a) if (b, a) in self.given else (a, b)] = state

    def number(self, place: Place) -> int:
        """An entity's number in the page, which from now on holds it."""
        return self.places.setdefault(place, len(self.places))

    def page(
        self,
        title: str,
        facts: Sequence[str],
        scripts: Sequence[str],
        meanings: Mapping[str, str],
        *,
        context: Sequence[str] = (),
        **data: Any,
    ) -> Page:
        """The page for these matches.

        Args:
            scripts: What draws a pair.
            meanings: What the evidence columns mean.
            context: For each entity, further text that is searched and that tells it from another
                with the same id and label.
            data: What those scripts read, and any `tables` for further tabs.
        """
        columns, settings = self.alignment.columns, self.alignment.settings
        ids = [self.sides[side].ids[place] for side, place in self.places]
        labels = [self.sides[side].labels[place] for side, place in self.places]
        names = [self.sides[side].name for side, _ in self.places]
        context = context or [""] * len(ids)
        shared = {
            "sides": [side.name for side in self.sides],
            "entities": {
                "side": [side for side, _ in self.places],
                "id": ids,
                "label": labels,
                "context": context,
                "key": list(map(_key, names, ids, labels, context)),
            },
            "rows": {
                "source": [a for a, _ in self.given],
                "target": [b for _, b in self.given],
                "given": list(self.given.values()),
                "score": _finite(columns["score"]),
            },
            "evidence": [
                {"name": name, "meaning": meanings.get(name, ""), "values": _finite(values)}
                for name, values in columns.items()
                if name not in COLUMNS
            ],
            "tables": [],
        }
        made = [f"{name} {settings[name]}" for name in ("method", "encoder") if name in settings]
        return Page(
            "review",
            title,
            [counted(len(self.alignment), "match", "matches"), *facts, *made],
            shared | data,
            ("elements", "scroller", "decisions", "tables", "review", *scripts),
        )


def plain_page(alignment: Alignment, earlier: Earlier) -> Page:
    """For an alignment that does not hold its inputs: labels and evidence alone."""
    labels: dict[str, dict[str, str]] = {}
    for end in ("source", "target"):
        cells = (alignment.columns[end + part] for part in ("", "_id", "_label"))
        for name, id, label in zip(*cells, strict=True):
            labels.setdefault(name, {})[id] = label
    for pair in read_pairs(earlier.rejected, earlier.encoding, negated=True):
        for name, id in pair[:2]:
            labels.get(name, {}).setdefault(id, id)
    sides = [Entities(name, list(each), list(each.values())) for name, each in labels.items()]
    return Matches(alignment, sides, earlier).page(title_of(sides, "files"), (), ["plain"], {})


def title_of(sides: Sequence[Entities], many: str) -> str:
    return " and ".join(side.name for side in sides) if len(sides) == 2 else f"{len(sides)} {many}"


def table(title: str, columns: Columns, note: str = "", opens: str = "") -> dict[str, Any]:
    """A further tab. A click on a row searches for its first cell in the tab that `opens` names."""
    cells = [list(column) for column in columns.values()]
    return {"title": title, "note": note, "opens": opens, "headings": list(columns), "cells": cells}


def _key(*parts: str) -> str:
    """What a browser remembers an entity by: the same in every page that holds it."""
    text = "\0".join(parts).encode(errors="surrogatepass")
    return b64encode(blake2b(text, digest_size=6).digest()).decode()


def _finite(values: Sequence[Any]) -> list[Any]:
    """JSON has no NaN or infinity."""
    return [None if isinstance(each, float) and each - each else each for each in values]
