"""Text as atoms, the units that are compared: Chinese characters, English stems, and marks.

A mark is what tells an asset from its twins: the 3 of 3号道岔, the B of "Warehouse B", or P-101.
Times, amounts, reasons and filler words are set aside.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from jaxmatch.records import phrases
from jaxmatch.records.segmenting import Stream, distinct_codes, numbered
from jaxmatch.records.thesaurus import FILLER, GENERIC, INSPECT, MARK, PLAIN, form, look_up
from jaxmatch.runtime.runs import runs

ATOM = np.dtype(
    [
        ("form", np.int64),  # For a mark, its code, or 0 if it is only a number.
        ("start", np.int32),  # The dictionary word that holds it, in the stream.
        ("end", np.int32),
        ("clause", np.int32),
        ("low", np.int32),
        ("high", np.int32),
        ("unit", np.int32),
        ("concept", np.int16),
        ("kind", np.int8),
        ("place", np.bool_),  # Inside a span that the tagger calls a place.
        ("joined", np.bool_),  # Follows the atom before it directly.
        ("aside", np.bool_),  # Part of what was found, and not of what was done.
        ("denied", np.bool_),  # Follows "not".
    ],
    align=True,
)
# What parts a clause from the one before it.
COMMA, SENTENCE, ITEM, TEXT = range(1, 5)
_ENGLISH = re.compile("[a-z]{2}")


class Clauses(NamedTuple):
    starts: np.ndarray
    breaks: np.ndarray
    heading: np.ndarray
    """Whether it ends in a colon."""
    not_done: np.ndarray
    intended: np.ndarray


class Atomised(NamedTuple):
    atoms: np.ndarray
    clauses: Clauses
    times: np.ndarray
    """[spans, 2] where the text speaks of a time."""


def covered(spans: np.ndarray, size: int) -> np.ndarray:
    """[size] whether each position lies in one of the spans [n, 2]."""
    mask = np.zeros(size, bool)
    mask[runs(spans[:, 0], spans[:, 1] - spans[:, 0])] = True
    return mask


def atomise(stream: Stream, places: np.ndarray) -> Atomised:
    """`places` [spans, 2] are the tagger's."""
    text, size = stream.text, len(stream.text)
    distinct, which = distinct_codes(stream.codes)
    languages = max(distinct, default="") > "\u3000", bool(_ENGLISH.search(text))

    def find(phrase: phrases.Phrase) -> np.ndarray:
        return _spans(phrase.find(text, *languages))

    def among(characters: str) -> np.ndarray:
        return np.array([each in characters for each in distinct], bool)[which]

    times, not_done, intended = find(phrases.TIME), find(phrases.NOT_DONE), find(phrases.INTENDED)
    timed = covered(times, size)
    lined = np.where(stream.line_breaks, ord("\n"), stream.codes).astype(np.uint32)
    listed = phrases.NUMBERING.finditer("\n" + lined.tobytes().decode("utf-32-le"))
    numbering = _spans(map(re.Match.span, listed)) - [0, 1]
    numbering = _true_numbering(numbering, stream, timed)
    spare = np.concatenate([numbering, not_done, find(phrases.AMOUNT), find(phrases.REASON)])
    unread = timed | covered(spare, size)

    breaks = np.zeros(size + 1, np.int8)
    breaks[1:][among(",") & ~timed] = COMMA
    stops = among(".") & np.roll(among(" "), -1) & ~np.roll(among(" "), 1)
    stops[_spans(map(re.Match.span, phrases.ABBREVIATION.finditer(text)))[:, 0]] = False
    breaks[1:][(stops | among("。;!?") | stream.line_breaks) & ~unread] = SENTENCE
    breaks[numbering[:, 0]], breaks[stream.offsets] = ITEM, TEXT
    if languages[1]:
        turns = _spans(map(re.Match.span, re.finditer(r" (?:but|then|-|and(?= will)) ", text)))[
            :, 0
        ]
        breaks[turns] = np.maximum(breaks[turns], COMMA)
    starts = np.flatnonzero(breaks[:-1])
    clause = np.cumsum(breaks[:-1] > 0, dtype=np.int32) - 1

    sounded = np.array([each.isalnum() for each in distinct], bool)[which]
    atoms, at = _atoms(
        stream, sounded & ~unread, among(" -"), covered(places, size) | _proper(stream)
    )
    atoms["clause"] = clause[at]
    # A clause's opening and only verb is no part of a place's name, whatever the tagger says.
    verbs = atoms["kind"] >= INSPECT
    stated = np.bincount(clause[at], verbs & ~atoms["place"], len(starts)) > 0
    leading = atoms["start"] == atoms["start"][np.searchsorted(clause[at], clause[at])]
    atoms["place"] &= ~(verbs & leading) | stated[clause[at]]
    # From "found" to the end of its clause, even a denial describes the site and not the visit.
    found = find(phrases.FINDING)[:, 0]
    aside = covered(np.stack([found, np.append(starts, size)[clause[found] + 1]], 1), size)
    atoms["aside"] = aside[at]
    denials = find(phrases.DENIAL)[:, 1]
    after = np.searchsorted(at, denials)
    denials, after = denials[after < len(at)], after[after < len(at)]
    atoms["denied"][after[clause[denials - 1] == clause[at[after]]]] = True
    atoms["denied"] &= ~atoms["aside"]

    def flagged(positions: np.ndarray) -> np.ndarray:
        return np.bincount(clause[positions[~aside[positions]]], minlength=len(starts)) > 0

    last_seen = np.maximum.accumulate(np.where(among(" \n"), 0, np.arange(size)))
    heading = among(":")[last_seen[np.append(starts, size)[1:] - 1]]
    clauses = Clauses(
        starts, breaks[starts], heading, flagged(not_done[:, 0]), flagged(intended[:, 0])
    )
    return Atomised(atoms, clauses, times[np.argsort(times[:, 0])])


def _spans(spans: Iterable[tuple[int, int]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2)


def _true_numbering(spans: np.ndarray, stream: Stream, timed: np.ndarray) -> np.ndarray:
    """Drop the "2." of "Checked pump 2. No leaks": inside a sentence, a list cannot begin."""
    first = stream.codes[spans[:, 0] - 1] != ord(" ")
    first |= stream.line_breaks[spans[:, 0] - 1] | np.isin(
        stream.codes.take(spans[:, 0] - 2, mode="clip"), list(b":;.")
    )
    first |= stream.codes[spans[:, 1] - 1] == ord(")")
    text = np.searchsorted(stream.offsets, spans[:, 0], "right")
    opened = np.maximum.accumulate(np.where(first, text, 0)) == text
    # "1. Check pump 2. 2. Clean the yard": of two in a row, the second is the list's.
    doubled = np.append(spans[1:, 0] - spans[:-1, 1] <= 1, False)[: len(spans)]
    ending = stream.line_breaks[np.minimum(spans[:, 1], len(timed) - 1)]
    return spans[(first | (opened & ~doubled & ~ending)) & ~timed[spans[:, 0]]]


@lru_cache(maxsize=1 << 16)
def _mark(text: str) -> tuple[int, int, int, int]:
    code, low, high, unit = phrases.read_mark(text)
    return form(code) if code else 0, low, high, ord(unit[0]) if unit else 0


def _atoms(
    stream: Stream, read: np.ndarray, gaps: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The atoms among the characters to be `read`, and where each starts."""
    latin = [word.isascii() and word.isalnum() for word, _ in stream.vocabulary]
    stems = [
        form(word) if is_latin else 0
        for (word, _), is_latin in zip(stream.vocabulary, latin, strict=True)
    ]
    sizes = np.diff(stream.word_offsets)
    word = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    begins = ~np.repeat(np.array(latin, bool)[stream.words], sizes)
    begins[stream.word_offsets[:-1]] = True

    spans = _spans(map(re.Match.span, phrases.MARK.finditer(stream.text)))
    spans = np.concatenate([spans[read[spans[:, 0]]], _spelt_marks(stream, read, places, spans)])
    begins[runs(spans[:, 0], spans[:, 1] - spans[:, 0])] = False
    begins[spans[:, 0]] = True
    at = np.flatnonzero(begins & read)
    word = word[at]
    starts, ends = stream.word_offsets[word], stream.word_offsets[word + 1]
    forms = np.array(stems, np.int64)[stream.words[word]]
    stops = np.where(forms > 0, ends, at + 1)
    forms = np.where(forms > 0, forms, stream.codes[at])

    marked = np.searchsorted(at, spans[:, 0])
    which, texts = numbered([stream.text[start:end] for start, end in spans.tolist()])
    marks = np.array(list(map(_mark, texts)), np.int64).reshape(-1, 4)[which]
    forms[marked], stops[marked] = marks[:, 0], spans[:, 1]
    distance = at - np.roll(stops, 1)
    joined = (distance == 0) | ((distance == 1) & gaps[at - 1])

    atoms = np.zeros(len(at), ATOM)
    kinds, concepts = look_up(forms, joined, at == starts, stops >= ends)
    kinds[marked], concepts[marked] = MARK, 0
    # 维修车间 and "pump test room" name places, whatever verbs they hold.
    headed = np.roll((kinds == GENERIC) & joined, -1) & (stream.codes[at] > 0x3000)
    naming = (kinds >= INSPECT) & (
        headed | (np.roll(headed, -1) & (concepts == np.roll(concepts, -1)))
    )
    kinds[naming & (np.roll(ends - starts, -1) == 1) & (np.roll(ends - starts, -2) == 1)] = PLAIN
    for name, column in (
        ("form", forms), ("start", starts), ("end", ends), ("kind", kinds), ("concept", concepts),
        ("place", places[at]), ("joined", joined & np.roll(kinds != FILLER, 1)),
    ):  # fmt: skip
        atoms[name] = column
    for name, column in zip(("low", "high", "unit"), marks.T[1:], strict=True):
        atoms[name][marked] = column
    kept = kinds != FILLER
    kept[marked] = ~_counts(stream, spans, atoms, marked, texts, which)
    return atoms[kept], at[kept]


def _proper(stream: Stream) -> np.ndarray:
    """[characters] the capitals that open a name after a lower-case word, as in "at York"."""
    starts = stream.word_offsets[:-1]
    lettered = (stream.codes[starts] >= ord("a")) & (stream.codes[starts] <= ord("z"))
    capital, long = stream.capitals[starts], np.diff(stream.word_offsets) > 2
    follows = np.roll(lettered & ~capital, 2) & (stream.codes[starts - 1] == ord(" "))
    names = starts[capital & long & follows]
    return covered(np.stack([names, names + 1], 1)[~stream.capitals[names + 1]], len(stream.codes))


def _spelt_marks(
    stream: Stream, read: np.ndarray, places: np.ndarray, numeric: np.ndarray
) -> np.ndarray:
    """[n, 2] English number words, and letters that stand alone."""
    spelt = [
        word in phrases.NUMBER_WORDS or (len(word) == 1 and "a" <= word <= "z")
        for word, _ in stream.vocabulary
    ]
    words = np.flatnonzero(np.array(spelt, bool)[stream.words])
    starts, ends = stream.word_offsets[words], stream.word_offsets[words + 1]
    codes, size = stream.codes, len(stream.codes)
    before, after = codes[starts - 1], codes[ends]
    # "a" and "I" are words, unless "Hall A" or "block a," shows otherwise.
    common = (ends - starts == 1) & np.isin(codes[starts], list(b"ai")) & (after == ord(" "))
    inside = (
        (before == ord(" "))
        & (codes.take(starts - 2, mode="clip") >= ord("a"))
        & (codes[starts] == ord("a"))
    )
    shouted = (
        stream.capitals.take(starts - 2, mode="clip")
        & stream.capitals[np.minimum(ends + 1, size - 1)]
    )
    common &= ~(stream.capitals[starts] & inside & ~shouted)
    common &= ~places[starts] | places[np.minimum(ends + 1, size - 1)]
    kept = ~common & (before != ord("'")) & read[starts] & ~covered(numeric, size)[starts]
    aid = _spans(map(re.Match.span, re.finditer("first[- ]aid", stream.text)))
    return np.stack([starts, ends], 1)[kept & ~np.isin(starts, aid[:, 0])]


def _counts(
    stream: Stream,
    spans: np.ndarray,
    atoms: np.ndarray,
    marked: np.ndarray,
    texts: list[str],
    which: np.ndarray,
) -> np.ndarray:
    """Which marks only count things, as in "checked 3 alarms" and unlike "pump 3"."""
    plain = np.array([bool(re.fullmatch(phrases.COUNT, text)) for text in texts], bool)[which]
    before = atoms[marked - 1]
    named = atoms["joined"][marked] & ((before["kind"] < INSPECT) | before["place"])
    starts, ends = spans.T
    prefixed = (stream.codes[starts - 1] == ord("#")) | (
        stream.codes.take(starts - 2, mode="clip") == ord(".")
    )
    prefixed &= (stream.codes[starts - 1] == ord("#")) | (
        stream.codes.take(starts - 3, mode="clip") == ord("o")
    )
    # In "pumps 1 and 2" the second number follows the first.
    listed = (before["kind"] == MARK) | (
        (atoms["kind"].take(marked - 2, mode="clip") == MARK) & (starts - before["start"] < 5)
    )
    following = stream.codes[np.minimum(ends + 1, len(stream.codes) - 1)]
    counted = (stream.codes[ends] == ord(" ")) & (following >= ord("a")) & (following <= ord("z"))
    return plain & counted & ~(named | prefixed | listed | atoms["place"][marked])
