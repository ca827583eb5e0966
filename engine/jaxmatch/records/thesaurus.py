"""The general vocabulary of `words.txt`, looked up in a whole stream of atoms at once."""

import re
import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxmatch.labels.normalise import stem

# What an atom is. The three kinds of action come last.
PLAIN, FILLER, GENERIC, CONTRAST, MARK, INSPECT, UPKEEP, ACT = range(8)
_SECTIONS = {"same": PLAIN, "filler": FILLER, "generic": GENERIC, "contrast": CONTRAST}
_SECTIONS |= {"inspect": INSPECT, "upkeep": UPKEEP, "act": ACT}
ANY_UPKEEP = 1
"""The concept of maintenance in general."""
_AMERICAN = {"our": "or", "tre": "ter", "is": "iz"}
_BRITISH = re.compile(r"(?<=...)(?:(?:our|tre)(?=s?$)|is(?=(?:e[dsr]?|ing|ations?)$))")
_MIX = 1_000_003
_FIRST_WORD = 1 << 21


class _Phrases(NamedTuple):
    """The entries of one length, sorted by key."""

    keys: np.ndarray
    kinds: np.ndarray
    concepts: np.ndarray


@lru_cache(maxsize=1 << 17)
def form(word: str) -> int:
    """A character's code point, or a number for the stem of a longer word."""
    american = _BRITISH.sub(lambda found: _AMERICAN[found[0]], word)
    root = stem(american) if len(word) > 3 else word  # UPS is not "up".
    return ord(word) if len(word) == 1 else _FIRST_WORD + zlib.crc32(root.encode())


def look_up(
    forms: np.ndarray, joined: np.ndarray, opens: np.ndarray, closes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each atom's kind and concept (0 for none). A longer entry overrules a shorter one.

    Args:
        joined: Whether an atom follows the one before it directly.
        opens, closes: Whether it is the first, or the last, of a dictionary word.
    """
    kinds, concepts = np.zeros(len(forms), np.int8), np.zeros(len(forms), np.int16)
    first, keys = np.arange(len(forms)), forms
    for extra, (phrases, prefixes) in enumerate(_entries()):
        at = np.minimum(np.searchsorted(phrases.keys, keys), len(phrases.keys) - 1)
        hits = np.flatnonzero(phrases.keys[at] == keys)
        kind, starts = phrases.kinds[at[hits]], first[hits]
        begins, ends = opens[starts], closes[starts + extra]
        # Inside a longer word, 工作 is no filler (工作面) and 消毒 is no action (消毒柜).
        fits = np.select(
            [kind == FILLER, kind >= INSPECT, kind == PLAIN],
            [
                begins & ends,
                ends & (begins | (extra > 0)),
                begins & ends if extra == 0 else begins | ends,
            ],
            True,
        )
        for step in range(extra + 1):
            kinds[starts[fits] + step] = kind[fits]
            concepts[starts[fits] + step] = phrases.concepts[at[hits[fits]]]
        going = np.isin(keys, prefixes) & np.append(joined, False)[first + extra + 1]
        first = first[going]
        keys = keys[going] * _MIX + forms[first + extra + 1]
    return kinds, concepts


@cache
def _entries() -> list[tuple[_Phrases, np.ndarray]]:
    """For each length from one atom up: its entries, and the keys that longer ones begin with."""
    found: dict[tuple[int, ...], tuple[int, int]] = {}
    kind, concept = PLAIN, ANY_UPKEEP
    general = False
    for line in Path(__file__).with_name("words.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = _SECTIONS[line.strip("[]")]
            general = kind == UPKEEP
        elif line and not line.startswith("#"):
            concept += 1
            meaning = ANY_UPKEEP if general else 0 if kind in (FILLER, GENERIC) else concept
            for entry in line.split():
                atoms = entry.split("_") if entry.isascii() else entry
                found.setdefault(tuple(map(form, atoms)), (kind, meaning))
            general = False

    def keys(phrases: list[tuple[int, ...]], size: int) -> np.ndarray:
        columns = np.array([phrase[:size] for phrase in phrases], np.int64).reshape(-1, size).T
        key = columns[0]
        for column in columns[1:]:
            key = key * _MIX + column
        return key

    levels = []
    for size in range(1, max(map(len, found)) + 1):
        whole = [phrase for phrase in found if len(phrase) == size]
        order = np.argsort(own := keys(whole, size))
        kinds, concepts = np.array([found[phrase] for phrase in whole]).reshape(-1, 2)[order].T
        longer = np.unique(keys([phrase for phrase in found if len(phrase) > size], size))
        # A key that no text has, so that a length without entries can be searched too.
        phrases = _Phrases(
            np.append(own[order], np.iinfo(np.int64).max),
            np.append(kinds, 0),
            np.append(concepts, 0),
        )
        levels.append((phrases, longer))
    return levels
