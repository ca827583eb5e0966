"""Plans and records split into tasks, each with its time, place and task found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from jaxmatch.records.atoms import ITEM, SENTENCE, TEXT, Clauses, atomise
from jaxmatch.records.segmenting import BREAK, Stream, segment
from jaxmatch.records.thesaurus import CONTRAST, INSPECT, MARK
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.runs import run_offsets, runs
from jaxmatch_kernels.native import native

if TYPE_CHECKING:
    from jaxmatch.records.tagging.tagger import Tagger

ROLES = {
    "time": ("time", "tim", "date", "时间"),
    "place": ("place", "loc", "location", "site", "地点"),
    "task": ("task", "tas", "tsk", "job", "action", "event", "denoter", "任务"),
}
"""The span types, in any case, that a tagger may give each role."""


@dataclass(frozen=True)
class Tasks:
    """The tasks of some texts. Every text has at least one, and they lie in order."""

    stream: Stream
    given: str
    """The stream's text as it was written."""
    firsts: np.ndarray
    """[texts + 1] each text's first task."""
    bounds: np.ndarray
    """[tasks + 1] where each task starts in the stream."""
    atoms: np.ndarray
    atom_bounds: np.ndarray
    """[tasks + 1]. A task that names no place repeats the place atoms that it inherits."""
    not_done: np.ndarray
    intended: np.ndarray
    spans: dict[str, np.ndarray]
    """For each role, its spans [n, 2] in order."""

    def __len__(self) -> int:
        return len(self.not_done)

    def texts(self, tasks: np.ndarray) -> list[str]:
        ends = zip(self.bounds[tasks].tolist(), self.bounds[tasks + 1].tolist(), strict=True)
        return [self.given[start:end].strip() for start, end in ends]

    def found(self, role: str, tasks: np.ndarray) -> list[str]:
        """The spans of this role in each task, as written, with spaces between them."""
        spans = self.spans[role]
        firsts, lasts = (np.searchsorted(spans[:, 0], self.bounds[tasks + i]) for i in (0, 1))
        pieces = [self.given[a:b] for a, b in spans[runs(firsts, lasts - firsts)].tolist()]
        offsets = run_offsets(lasts - firsts).tolist()
        return list(map(" ".join, map(pieces.__getitem__, map(slice, offsets, offsets[1:]))))


def role_numbers(tagger: "Tagger") -> dict[str, list[int]]:
    """For each role, the numbers of the tagger's types that play it."""
    numbers = {
        role: [number for number, name in enumerate(tagger.types) if name.lower() in names]
        for role, names in ROLES.items()
    }
    if not numbers["place"] and not numbers["task"]:
        found = ", ".join(tagger.types)
        raise InputError(f"the tagger finds {found}; matching needs TIME, PLACE (or LOC) and TASK")
    return numbers


def read_tasks(texts: Sequence[str], tagger: "Tagger | None", *, plans: bool) -> Tasks:
    stream = segment(texts)
    spans = dict.fromkeys(ROLES, np.zeros((0, 2), np.int64))
    if tagger:
        found = tagger.find(stream)
        numbers = role_numbers(tagger)
        spans = {role: found[np.isin(found[:, 2], numbers[role]), :2] for role in ROLES}
    atoms, clauses, times = atomise(stream, spans["place"])
    spans["time"] = _merged(np.concatenate([spans["time"], times]))
    clause_bounds = np.searchsorted(atoms["clause"], np.arange(len(clauses.starts) + 1))
    tagged = np.diff(
        np.searchsorted(spans["task"][:, 0], clauses.starts), append=len(spans["task"])
    )
    opens, not_done, intended, donors = _group(atoms, clause_bounds, clauses, tagged > 0, plans)

    own = np.append(clause_bounds[opens], len(atoms))
    placed = np.flatnonzero(atoms["place"])
    lent = np.searchsorted(placed, own)
    borrowed = np.where(donors < 0, 0, lent[donors + 1] - lent[donors])
    counts = np.diff(own)
    owners = np.repeat(np.tile(np.arange(len(opens)), 2), np.concatenate([counts, borrowed]))
    members = np.concatenate([np.arange(len(atoms)), placed[runs(lent[donors], borrowed)]])
    bounds = np.append(clauses.starts[opens], len(stream.text))
    return Tasks(
        stream,
        BREAK.join([*texts, ""]),
        np.searchsorted(bounds, stream.offsets),
        bounds,
        atoms[members[np.argsort(owners, kind="stable")]],
        run_offsets(counts + borrowed),
        not_done,
        intended,
        spans,
    )


def _merged(spans: np.ndarray) -> np.ndarray:
    """Spans in order, with those that touch or overlap made one."""
    if len(spans) == 0:
        return spans
    starts, ends = spans[np.argsort(spans[:, 0])].T
    reach = np.maximum.accumulate(ends)
    fresh = np.append(True, starts[1:] > reach[:-1])
    return np.stack([starts[fresh], reach[np.roll(fresh, -1)]], 1)


@native
def _group(
    atoms: np.ndarray, bounds: np.ndarray, clauses: Clauses, tagged: np.ndarray, plans: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each task: its first clause, whether it was not done or only intended, and the task
    whose place it inherits, or -1.

    A clause starts a task when it is listed as one, or names other work than the task so far. So
    a result, or a bare "not done", stays with the work that it is about.
    """
    size = len(clauses.starts)
    opens, donors = np.empty(size, np.int64), np.full(size, -1)
    undone, intended = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    task, donor, actions = -1, -1, 0
    sited = placed = worded = stated = False
    for clause in range(size):
        acts, words, place, marked, denied = 0, False, False, False, clauses.not_done[clause]
        for atom in atoms[bounds[clause] : bounds[clause + 1]]:
            if atom.aside:
                continue
            if atom.kind >= INSPECT and not atom.place:
                acts |= 1 if atom.kind == INSPECT else 2 << atom.concept % 61
                denied |= atom.denied
            else:
                words, place = True, place | atom.place
                marked |= atom.kind in (MARK, CONTRAST)
        site, gap = place or marked, clauses.breaks[clause]
        states = acts != 0 or (tagged[clause] and place)
        if gap == TEXT:
            fresh, donor = True, -1
        elif gap == ITEM:
            fresh = worded
        elif plans:
            fresh = stated and states and words and (gap == SENTENCE or (place and placed))
        elif denied or clauses.intended[clause]:
            other = site or (acts != 0 and words) or acts & ~actions != 0
            fresh = stated and not intended[task] and (other or not denied)
        elif undone[task] or intended[task]:
            fresh = states and words and (stated or sited)
        else:
            fresh = stated and states and ((site and sited) or (words and gap == SENTENCE))
        if fresh and gap == ITEM and clauses.heading[clause - 1] and not stated:
            # A heading joins its first item, and lends its place to the others.
            fresh, donor = False, task if placed else -1
        if fresh:
            if gap != TEXT and placed and not plans:
                donor = task
            task += 1
            opens[task], actions = clause, 0
            sited = placed = worded = stated = False
        actions, worded, stated = actions | acts, worded or words, stated or states
        sited, placed = sited or site, placed or place
        undone[task] |= denied
        intended[task] |= clauses.intended[clause]
        donors[task] = -1 if placed else donor
    count = task + 1
    return opens[:count], undone[:count], intended[:count], donors[:count]
