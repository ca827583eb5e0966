"""What a record's task has, lacks and contradicts of a plan's task, atom by atom.

The plan's atoms are sought in the whole of the record's task, whatever role the tagger gave them
there, so a wrong span loses no match. What is not found was either left out, which is usual, or
replaced: the record has something else in the same slot, as 住院药房 has for 门诊药房.
"""

import numpy as np

from jaxmatch.records.aligning import (
    LAST_CHARACTER,
    Row,
    align,
    ending,
    is_action,
    main_actions,
    rival,
    stray_place,
    telling_clause,
)
from jaxmatch.records.marks import compare_marks
from jaxmatch.records.thesaurus import ANY_UPKEEP, GENERIC, INSPECT, MARK, UPKEEP
from jaxmatch_kernels.native import native

COMPARISON = np.dtype(
    [
        ("place_lacking", np.float32),  # The share of the plan's place that was not found.
        ("place_found", np.float32),  # The rest, or 0 if the plan names no place.
        ("place_replaced", np.float32),
        ("head_replaced", np.float32),  # The place has the same name, but is another sort of place.
        ("mark_lacking", np.float32),
        ("mark_replaced", np.float32),
        ("action_lacking", np.float32),
        ("action_replaced", np.float32),
        ("object_lacking", np.float32),
        ("object_replaced", np.float32),
        ("phrase_lacking", np.float32),  # The same share for the worst unbroken phrase.
        ("object_opposed", np.float32),  # Each has another thing that the word list knows.
        ("object_spare", np.float32),  # The share of the record's object that the plan lacks.
        # For texts that are compared whole: the share of marks found, or -1 if there are none; how
        # far the two end alike; and how far the plan is a bare name or a description, not a task.
        ("marks_found", np.float32),
        ("endings", np.float32),
        ("description", np.float32),
        ("unit_found", np.bool_),
        ("name", np.bool_),
        ("same_verb", np.bool_),  # Both open with the same one, as when a record copies its plan.
        ("denied", np.bool_),
        # Bits of the first 63 atoms: the plan's objects, those not found, the record's spare ones.
        ("wanted", np.int64),
        ("unmet", np.int64),
        ("spare", np.int64),
    ],
    align=True,
)
_GENERIC_WEIGHT = 0.25
# A plan of about this many words, fillers aside, is a description more than a task.
_LONG_WORDS = 24


@native
def compare(
    plans: np.ndarray,
    plan_bounds: np.ndarray,
    records: np.ndarray,
    record_bounds: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill the zeroed `out[n]` for plan task `left[n]` and record task `right[n]`."""
    if len(left) == 0:
        return
    longest = max(np.diff(plan_bounds).max(), np.diff(record_bounds).max())
    partner, credit = np.empty(longest, np.int64), np.empty(longest, np.float32)
    used, main = np.empty(longest, np.bool_), np.empty(longest, np.bool_)
    for n in range(len(left)):
        plan = plans[plan_bounds[left[n]] : plan_bounds[left[n] + 1]]
        record = records[record_bounds[right[n]] : record_bounds[right[n] + 1]]
        main_actions(plan, main)
        align(plan, record, main, partner, credit, used)
        compare_marks(plan, record, out[n])
        told = telling_clause(record, used)
        _compare_actions(plan, record, main, used, told, out[n])
        _compare_words(plan, record, main, partner, credit, used, told, out[n])
        _compare_whole(plan, record, main, out[n])


@native
def _action_likeness(a: Row, b: Row) -> float:
    if a.concept == b.concept or a.kind == b.kind == INSPECT:
        return 1.0
    general = a.concept == ANY_UPKEEP or b.concept == ANY_UPKEEP
    if a.kind == b.kind == UPKEEP:
        return 0.8 if general else 0.1
    return 0.3 if general and INSPECT in (a.kind, b.kind) else 0.0


@native
def _compare_actions(
    plan: np.ndarray,
    record: np.ndarray,
    main: np.ndarray,
    used: np.ndarray,
    told: int,
    out: Row,
) -> None:
    best, wanted, offered, denied = 0.0, False, False, False
    for i, atom in enumerate(plan):
        wanted |= main[i]
        for other in record:
            denied |= other.denied and not atom.denied and other.form == atom.form
    for j, other in enumerate(record):
        if other.kind < INSPECT or used[j] or other.denied:
            continue
        offered |= not (other.aside or other.place) and other.clause <= told
        for i, atom in enumerate(plan):
            if main[i]:
                best = max(best, _action_likeness(atom, other))
                out.same_verb |= atom.form == other.form and i == j == 0
    # "Not flushed" denies the work even if no list has the verb; "checked, not clear" does not.
    out.denied = denied and best < 1
    if wanted and offered:
        out.action_replaced = 1 - best
    elif wanted:
        out.action_lacking = 1 - best


@native
def _compare_words(
    plan: np.ndarray,
    record: np.ndarray,
    main: np.ndarray,
    partner: np.ndarray,
    credit: np.ndarray,
    used: np.ndarray,
    told: int,
    out: Row,
) -> None:
    elsewhere, known, offered, spare = False, False, 0.0, 0.0
    verbless, astray = not main[: len(plan)].any(), 0
    for j, other in enumerate(record):
        if other.aside or other.kind == MARK or (is_action(other) and not verbless):
            continue
        if other.place:
            if not used[j] and other.kind != GENERIC:
                elsewhere, astray = True, astray | (j < 63) << min(j, 62)
        elif used[j] or other.clause <= told:
            weight = _GENERIC_WEIGHT if other.kind == GENERIC else 1.0
            known |= other.concept != 0 and not used[j]
            offered, spare = offered + weight, spare + weight * (not used[j])
            if j < 63:
                out.spare |= (not used[j]) << j
    out.object_spare = spare / max(offered, 1)

    place_weight = object_weight = phrase_weight = phrase_lacking = 0.0
    for i, atom in enumerate(plan):
        if main[i] or atom.kind == MARK:
            # A verb that the record lacks may be among its words that no list holds.
            out.unmet |= (main[i] and out.action_lacking > 0.5 and i < 63) << min(i, 62)
            continue
        weight = _GENERIC_WEIGHT if atom.kind == GENERIC else 1.0
        if partner[i] < 0 and atom.kind != GENERIC:
            for step in (1, -1):
                at = i + step
                while 0 <= at < len(plan) and partner[at] < 0 and plan[max(at, at - step)].joined:
                    at += step
                if not 0 <= at < len(plan) or partner[at] < 0:
                    continue
                other_at = rival(record, used, partner[at], -step)
                if other_at >= 0 and plan[max(at, at - step)].joined:
                    votes = atom.place + record[other_at].place
                    if votes < 2:
                        out.object_replaced = max(out.object_replaced, 1 if step < 0 else 0.7)
                    if step == 1:
                        out.place_replaced = max(out.place_replaced, votes / 2)
                    else:
                        out.head_replaced = max(out.head_replaced, votes / 2)
        if atom.place:
            place_weight += weight
            out.place_lacking += weight * (1 - credit[i])
        else:
            object_weight += weight
            out.object_lacking += weight * (1 - credit[i])
            if known and atom.concept != 0 and partner[i] < 0:
                out.object_opposed = 1
            phrase_weight += weight
            phrase_lacking += weight * (1 - credit[i])
            if i + 1 == len(plan) or main[i + 1] or plan[i + 1].place or not plan[i + 1].joined:
                out.phrase_lacking = max(out.phrase_lacking, phrase_lacking / max(phrase_weight, 1))
                phrase_weight = phrase_lacking = 0.0
            if i < 63:
                out.wanted |= 1 << i
                out.unmet |= (partner[i] < 0) << i
    out.place_lacking /= max(place_weight, 1e-6)
    out.place_found = (place_weight > 0) * (1 - out.place_lacking)
    out.object_lacking /= max(object_weight, 1e-6)
    if out.spare == 0 and out.place_found > 0.9:  # The record's object was tagged as more place.
        out.spare = astray
    if (elsewhere and out.place_lacking > 0.6) or (out.spare and out.place_lacking > 0.9):
        out.place_replaced = max(out.place_replaced, out.place_lacking)
    if (
        elsewhere and place_weight == 0 and out.phrase_lacking > 0.9
    ):  # The tagger missed the plan's.
        out.place_replaced = max(out.place_replaced, 0.7)
    if stray_place(plan, credit) and stray_place(record, used):
        out.place_replaced = max(out.place_replaced, 0.8)
    if object_weight < 1:  # With no object to go by, the action must be there.
        out.action_replaced = max(out.action_replaced, out.action_lacking)


@native
def _compare_whole(plan: np.ndarray, record: np.ndarray, main: np.ndarray, out: Row) -> None:
    words = placed = 0.0
    for atom in plan:
        size = 0.5 if 0 < atom.form <= LAST_CHARACTER else 1.0
        words, placed = words + size, placed + size * atom.place
    verbless = not main[: len(plan)].any()
    out.name = words > 0 and verbless and placed >= (0.5 if plan[0].place else 0.85) * words
    out.description = min(max(3 * words / _LONG_WORDS - 2, 0), 1) if words else 1
    if out.name:
        out.endings = (ending(plan, record) + ending(record, plan)) / 2
