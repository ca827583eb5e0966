"""The pages for ontologies and clusters: each concept with its parents and synonyms."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from jaxmatch.alignment.result import Alignment
from jaxmatch.ontology.clusters import Clusters
from jaxmatch.ontology.model import Concept
from jaxmatch.ontology.pool import Pool
from jaxmatch.report.matches import Earlier, Matches, Place, table, title_of
from jaxmatch.report.page import Page, counted

MEANINGS = {
    "words": "How alike their closest names are written",
    "encoder": "How alike the sentence encoder finds their names",
    "structure": "What parents, children, domains and ranges add to the score, or take from it",
    "lead": "How far the pair is ahead of the best rival for either concept",
    "background": "What the background ontology takes off for telling the two apart",
    "content": "The information content that they share",
    "distance": "How near they lie in the joined taxonomy",
    "attributes": "How alike their attributes are",
}
MOST_LISTED = 12
ANCESTORS = 4


def ontology_page(alignment: Alignment, earlier: Earlier) -> Page:
    concepts = _Concepts(alignment.inputs[0])
    matches = Matches(alignment, concepts.sides, earlier)
    alone = [place for place in concepts.places() if place not in matches.places]
    unmatched = {
        "concept": [concepts[place].label for place in alone],
        "ontology": [concepts.sides[side].name for side, _ in alone],
        "parents": [", ".join(concepts.labels(each[0], concepts[each].parents)) for each in alone],
        "id": [concepts[place].id for place in alone],
    }
    tables = [table("Unmatched", unmatched, "The concepts that are in no match.")]
    return concepts.page(matches, [counted(len(concepts.pool), "concept")], tables=tables)


def cluster_page(clusters: Clusters, earlier: Earlier) -> Page:
    concepts = _Concepts(clusters.links.inputs[0])
    matches = Matches(clusters.links, concepts.sides, earlier)
    side_of = {side.name: number for number, side in enumerate(concepts.sides)}
    groups = clusters.groups()
    members = [
        [(side := side_of[each.source], concepts.positions[side][each.id]) for each in group]
        for group in groups
    ]
    numbered = [[matches.number(each) for each in group] for group in members if len(group) > 1]
    overview: dict[str, list[Any]] = {
        "representative": [group[0].label for group in groups],
        "cluster": [group[0].cluster for group in groups],
        "size": list(map(len, groups)),
        "members": [", ".join(f"{m.label} ({m.source})" for m in group) for group in groups],
    }
    note = "A click shows the matches that hold a cluster together."
    return concepts.page(
        matches,
        [f"{counted(len(clusters), 'concept')} in {counted(clusters.count, 'cluster')}"],
        clusters=numbered,
        tables=[table("Clusters", overview, note, opens="Matches")],
    )


class _Concepts:
    """A pool's concepts by side and position."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.sides = pool, pool.sides
        self.starts = list(accumulate((len(side.ids) for side in self.sides), initial=0))
        self.positions = [{id: n for n, id in enumerate(side.ids)} for side in self.sides]

    def __getitem__(self, place: Place) -> Concept:
        return self.pool.concepts[self.starts[place[0]] + place[1]]

    def places(self) -> list[Place]:
        return [(n, place) for n, side in enumerate(self.sides) for place in range(len(side.ids))]

    def labels(self, side: int, ids: Sequence[str]) -> list[str]:
        found = (self.positions[side].get(id) for id in ids)
        return _shortened([self.sides[side].labels[each] for each in found if each is not None])

    def page(self, matches: Matches, facts: Sequence[str], **data: Any) -> Page:
        children: dict[tuple[int, str], list[str]] = {}
        for place in self.places():
            for parent in self[place].parents:
                children.setdefault((place[0], parent), []).append(self[place].id)
        cards = [
            self._card(place, children.get((place[0], self[place].id), []))
            for place in matches.places
        ]
        title = title_of(self.sides, "ontologies")
        return matches.page(title, facts, ["concepts"], MEANINGS, concepts=cards, **data)

    def _card(self, place: Place, children: list[str]) -> dict[str, list[str]]:
        side, concept = place[0], self[place]
        label = self.sides[side].labels[place[1]]
        names = dict.fromkeys(name.text for name in concept.names if name.text != label)
        card = {
            "kind": [concept.kind.name.lower().replace("_", " ")] if concept.kind else [],
            "path": self._path(side, concept),
            "synonyms": _shortened(list(names)),
            "parents": self.labels(side, concept.parents),
            "part of": self.labels(side, concept.wholes),
            "children": self.labels(side, children),
            "domain": self.labels(side, concept.domains),
            "range": self.labels(side, concept.ranges),
            "attributes": _shortened(
                [": ".join(filter(None, (each.name, each.value))) for each in concept.attributes]
            ),
        }
        return {heading: texts for heading, texts in card.items() if texts}

    def _path(self, side: int, concept: Concept) -> list[str]:
        """The nearest ancestors by way of each first parent, from the top down."""
        path: list[str] = []
        while len(path) <= ANCESTORS:
            above = (self.positions[side].get(id) for id in (*concept.parents, *concept.wholes))
            if (position := next((each for each in above if each is not None), None)) is None:
                return path[::-1]
            concept = self[side, position]
            path.append(self.sides[side].labels[position])
        return ["…", *path[-2::-1]]


def _shortened(texts: list[str]) -> list[str]:
    more = len(texts) - MOST_LISTED
    return texts if more <= 1 else [*texts[:MOST_LISTED], f"and {more:,} more"]
