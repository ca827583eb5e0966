"""Which atoms of a plan's task stand where in a record's."""

from typing import Any

import numpy as np

from jaxmatch.records.thesaurus import GENERIC, INSPECT, MARK, PLAIN
from jaxmatch_kernels.native import native

Row = Any
"""One element of a structured array, whose fields numba reads as attributes."""
LAST_CHARACTER = 0x10FFFF
# One Chinese character found alone may be an accident.
_LONE_CREDIT = 0.6


@native
def alike(a: Row, b: Row) -> bool:
    return a.form == b.form or (a.concept != 0 and a.concept == b.concept)


@native
def is_action(atom: Row) -> bool:
    return atom.kind >= INSPECT and not atom.place


@native
def main_actions(plan: np.ndarray, main: np.ndarray) -> None:
    """Which atoms say what to do: the opening verbs, else those of inspection, else all verbs."""
    opening, inspects = 0, False
    while opening < len(plan) and is_action(plan[opening]):
        opening += 1
    for atom in plan:
        inspects |= is_action(atom) and atom.kind == INSPECT
    for i, atom in enumerate(plan):
        chosen = i < opening if opening else atom.kind == INSPECT or not inspects
        main[i] = is_action(atom) and chosen


@native
def align(
    plan: np.ndarray,
    record: np.ndarray,
    main: np.ndarray,
    partner: np.ndarray,
    credit: np.ndarray,
    used: np.ndarray,
) -> None:
    """Pair all atoms but marks and main actions: shared runs, then synonyms, then single ones."""
    partner[: len(plan)], credit[: len(plan)], used[: len(record)] = -1, 0, False
    for i in range(len(plan)):
        if partner[i] >= 0 or main[i] or plan[i].kind == MARK:
            continue
        best, longest = -1, 1
        for j in range(len(record)):
            if record[j].form != plan[i].form:
                continue
            size = 0
            while i + size < len(plan) and j + size < len(record):
                a, b = plan[i + size], record[j + size]
                if a.form != b.form or used[j + size] or main[i + size] or a.kind == MARK:
                    break
                size += 1
            if size > longest:
                best, longest = j, size
        if best >= 0:
            for step in range(longest):
                partner[i + step], credit[i + step], used[best + step] = best + step, 1, True
    for i, atom in enumerate(plan):
        if partner[i] >= 0 or main[i] or atom.concept == 0:
            continue
        for j, other in enumerate(record):
            if other.concept == atom.concept:
                partner[i], credit[i], used[j] = j, 1, True
    for i, atom in enumerate(plan):
        if partner[i] >= 0 or main[i] or atom.kind == MARK:
            continue
        whole = atom.form > LAST_CHARACTER or atom.end - atom.start == 1
        for j, other in enumerate(record):
            if other.form == atom.form and other.kind != MARK and (whole or not used[j]):
                partner[i], credit[i], used[j] = j, 1 if whole else _LONE_CREDIT, True
                break


@native
def telling_clause(record: np.ndarray, used: np.ndarray) -> int:
    """The first clause that says more than where, and is about the plan. Results come after it."""
    clause, about, worded = -1, False, False
    for j, atom in enumerate(record):
        if atom.clause != clause and about and worded:
            break
        clause, about = atom.clause, about or used[j] or is_action(atom)
        worded = (worded and about) or (
            not atom.place and atom.kind < INSPECT and atom.kind != MARK
        )
    return clause


@native
def rival(record: np.ndarray, used: np.ndarray, at: int, step: int) -> int:
    """The unpaired atom that the record joins to its paired atom `at` on this side, or -1."""
    there = at + step
    while 0 <= there < len(record) and record[max(there, there - step)].joined:
        atom = record[there]
        if atom.kind == MARK or is_action(atom):
            break
        if not used[there] and atom.kind != GENERIC:
            return there
        if used[there] and (atom.concept == 0 or atom.concept != record[at].concept):
            break
        there += step
    return -1


@native
def ending(atoms: Any, others: Any) -> float:
    """The share of the atoms found among the others, in full if with a neighbour, and weighed
    towards the end, where a name is most specific."""
    forms, theirs = atoms.form[atoms.kind != MARK], others.form[others.kind != MARK]
    total = found = 0.0
    for i, form in enumerate(forms):
        credit = 0.0
        for j, other in enumerate(theirs):
            if form == other:
                after = i + 1 < len(forms) and j + 1 < len(theirs) and forms[i + 1] == theirs[j + 1]
                before = i > 0 and j > 0 and forms[i - 1] == theirs[j - 1]
                credit = max(credit, 1.0 if before or after or form > LAST_CHARACTER else 0.5)
        total, found = total + (i + 1.0) ** 3, found + credit * (i + 1.0) ** 3
    return found / max(total, 1)


@native
def stray_place(atoms: np.ndarray, found: np.ndarray) -> bool:
    """Whether nothing was found of some unbroken name of a place."""
    named = hit = False
    for i, atom in enumerate(atoms):
        if not atom.place or atom.aside:
            continue
        named, hit = named or atom.kind == PLAIN, hit or found[i] > 0
        if i + 1 == len(atoms) or not (atoms[i + 1].place and atoms[i + 1].joined):
            if named and not hit:
                return True
            named = hit = False
    return False
