"""A batch of records against the plans open to them: the pairs of tasks that may be matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import Candidates, union
from jaxmatch.records.comparing import COMPARISON, compare
from jaxmatch.records.plans import Plans, Roster, overlapping
from jaxmatch.records.scoring import phrases, score
from jaxmatch.records.settings import RecordSettings
from jaxmatch.records.tasks import ROLES, Tasks, read_tasks
from jaxmatch.records.wording import Wording, likeliest
from jaxmatch.runtime.runs import crossed

if TYPE_CHECKING:
    from jaxmatch.records.tagging.tagger import Tagger

# Plans compared closely with a record: this many, and as many again for each of its tasks.
CLOSELY = 4
# A task that scores this on its words alone needs no encoder, for this plan or another.
SETTLED = 0.75


class Pairs(NamedTuple):
    """Pairs of a plan item and one task of a record."""

    items: np.ndarray
    records: np.ndarray
    tasks: np.ndarray
    """The task's number within its record."""
    cosines: np.ndarray
    comparison: np.ndarray
    timely: np.ndarray
    """Whether the record lies in the item's period. Only a known pair may not."""
    texts: dict[str, list[str]]
    """The record task's `text`, `time`, `place` and `task`; and, where words leave the pair in
    doubt, the item's `unmet` words and the record's `spare` ones."""

    @staticmethod
    def join(parts: Sequence["Pairs"]) -> "Pairs":
        arrays: Any = (np.concatenate(column) for column in list(zip(*parts, strict=True))[:-1])
        texts = {
            name: list(chain(*(part.texts[name] for part in parts))) for name in parts[0].texts
        }
        return Pairs._make([*arrays, texts])


@dataclass(frozen=True)
class Examiner:
    plans: Plans
    roster: Roster
    wording: Wording
    texts: Sequence[str]
    tagger: "Tagger | None"
    settings: RecordSettings
    semantic: bool
    """Whether anything can tell the meaning of words that differ."""
    known: np.ndarray
    rejected: np.ndarray
    claims: np.ndarray
    """[records] the row of the plan that each claims, or -1."""

    def __call__(self, batch: slice) -> Pairs:
        log = read_tasks(self.texts[batch], self.tagger, plans=False)
        rows, known = self._candidates(log, batch)
        pair, items, tasks, _ = crossed(
            self.plans.items.firsts, rows.sources, log.firsts, rows.targets
        )
        records, cosines = rows.targets[pair], rows.scores[pair]
        timely = overlapping(self.roster.item_days[items], self.roster.record_days[batch][records])
        kept = timely | known[pair]
        pair, items, tasks, records, cosines, timely = (
            each[kept] for each in (pair, items, tasks, records, cosines, timely)
        )
        comparison = np.zeros(len(items), COMPARISON)
        kept, doubtful = np.ones(len(items), bool), np.zeros(len(items), bool)
        if self.settings.method == "auto":
            self._compare(log, items, tasks, comparison)
            tagged = self.tagger is not None
            least = most = score(comparison, cosines, 0.0, tagged)
            if self.semantic:
                settled = np.bincount(tasks, least >= SETTLED, len(log))[tasks] > 0
                doubtful = (comparison["unmet"] != 0) & (comparison["spare"] != 0) & ~settled
                most = np.where(doubtful, score(comparison, cosines, 1.0, tagged), least)
                doubtful &= (most >= self.settings.deciding) & (most > least)
            kept = (most >= self.settings.lowest) | known[pair]
        items, tasks, records, comparison = (
            items[kept],
            tasks[kept],
            records[kept],
            comparison[kept],
        )
        texts = {role: log.found(role, tasks) for role in ROLES}
        texts["text"] = log.texts(tasks) if self.settings.method != "auto" else []
        for name, side, which in (("unmet", self.plans.items, items), ("spare", log, tasks)):
            texts[name] = (
                phrases(side, which, comparison[name] * doubtful[kept]) if self.semantic else []
            )
        within = tasks - log.firsts[records]
        return Pairs(
            items, records + batch.start, within, cosines[kept], comparison, timely[kept], texts
        )

    def _candidates(self, log: Tasks, batch: slice) -> tuple[Candidates, np.ndarray]:
        """Pairs of a plan's row and a record of the batch, and which of them are known."""

        def local(pairs: np.ndarray) -> np.ndarray:
            return pairs[(pairs[:, 1] >= batch.start) & (pairs[:, 1] < batch.stop)] - [
                0,
                batch.start,
            ]

        vectors, groups = self.wording.vectors(log.stream), self.roster.groups(batch)
        rows = self.wording.candidates(vectors, groups, self.settings.top_k)
        rows = rows.take(~rows.among(local(self.rejected)))
        days = self.roster.record_days[batch]
        rows = rows.take(overlapping(self.roster.plan_days[rows.sources], days[rows.targets]))
        if self.settings.lowest > 0 and self.settings.method == "auto":
            rows = rows.take(likeliest(rows, CLOSELY * (1 + np.diff(log.firsts))))
        claims = self.claims[batch]
        claimed = [
            (claims[n], n)
            for plans, members in groups
            for n in members
            if claims[n] >= 0 and claims[n] in plans
        ]
        known = local(self.known)
        if len(extra := np.concatenate([known, np.array(claimed, np.int64).reshape(-1, 2)])):
            sure = Candidates._make([*extra.T, self.wording.cosines(vectors, *extra.T)])
            rows = union(rows, sure.take(~sure.among(local(self.rejected))))
        return rows, rows.among(known)

    def _compare(self, log: Tasks, items: np.ndarray, tasks: np.ndarray, out: np.ndarray) -> None:
        ours = self.plans.items
        compare(ours.atoms, ours.atom_bounds, log.atoms, log.atom_bounds, items, tasks, out)
        # "Review cancelled permits" is denied by no record that repeats it.
        undone = log.not_done[tasks] & ~ours.not_done[items]
        out["denied"] |= undone | log.intended[tasks]
