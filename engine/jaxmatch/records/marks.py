"""Whether a record is about the plan's numbered asset, or about its twin."""

import numpy as np

from jaxmatch.records.aligning import Row, alike, is_action
from jaxmatch.records.thesaurus import CONTRAST, MARK
from jaxmatch_kernels.native import native

_SAME_UNIT = 5


@native
def _neighbour(atoms: np.ndarray, at: int, step: int) -> int:
    """The nearest atom of the same clause that is neither a mark nor an action, or -1."""
    there = at + step
    while 0 <= there < len(atoms) and atoms[there].clause == atoms[at].clause:
        if atoms[there].kind != atoms[at].kind:
            return -1 if is_action(atoms[there]) else there
        there += step
    return -1


@native
def _closeness(plan: np.ndarray, i: int, record: np.ndarray, j: int) -> int:
    """How surely two marks label the same sort of thing; -1 if they cannot."""
    a, b = plan[i], record[j]
    if a.kind != b.kind:
        return -1
    if a.unit and b.unit:
        return _SAME_UNIT if a.unit == b.unit else -1
    closeness = 0
    for ours in (-1, 1):
        for theirs in (-1, 1):
            x, y = _neighbour(plan, i, ours), _neighbour(record, j, theirs)
            if x >= 0 and y >= 0 and alike(plan[x], record[y]):
                closeness += 2 if ours == theirs else 1
    return closeness


@native
def _same_mark(a: Row, b: Row) -> bool:
    if a.kind == CONTRAST:
        return a.concept == b.concept
    if a.form and b.form:
        return a.form == b.form
    return min(a.low, b.low) >= 0 and a.low <= b.high and b.low <= a.high


@native
def compare_marks(plan: np.ndarray, record: np.ndarray, out: Row) -> None:
    marks = lacking = 0
    for i, mark in enumerate(plan):
        if mark.kind != MARK and mark.kind != CONTRAST:
            continue
        agreeing = rival = -1
        for j, other in enumerate(record):
            closeness = _closeness(plan, i, record, j)
            if closeness < 0:
                continue
            if _same_mark(mark, other):
                agreeing = max(agreeing, closeness)
                continue
            loose = closeness == 0 and (other.aside or (mark.kind == CONTRAST and not other.place))
            # Of a plan's "pumps 1 and 2", a record may do either.
            for k, sibling in enumerate(plan):
                if sibling.kind == mark.kind and _same_mark(sibling, other):
                    listed = _closeness(plan, k, record, j) >= closeness
                    loose |= listed
                    if listed and abs(k - i) == 1 and closeness > 0 and sibling.unit == mark.unit:
                        agreeing = max(agreeing, 0)
            rival = rival if loose else max(rival, closeness)
        if rival > agreeing:
            out.mark_replaced = max(out.mark_replaced, 1 if rival else 0.6)
        if mark.kind == MARK:
            marks, lacking = marks + 1, lacking + (agreeing < 0)
            out.unit_found |= agreeing == _SAME_UNIT
    out.marks_found = 1 - lacking / marks if marks else -1
    out.mark_lacking = lacking / max(marks, 1)
