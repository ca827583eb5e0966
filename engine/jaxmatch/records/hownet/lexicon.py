"""The classic HowNet files: `WHOLE.DAT`, the sememe tree, and `glossary.dat`, the definitions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from jaxmatch.runtime.errors import InputError, StrPath, file_errors
from jaxmatch.runtime.text import read_text

MAX_SEMEMES = 10_000
MAX_DEPTH = 64
MAX_MEMBERS = 16
MERGED_CONCEPTS = 3

_ENTRY = re.compile(r"(.+?)\s+([A-Z]+)\s+(\S.*)|(.+?)\t\s*(\S*)\s*\t(.+)")
_SEMEME = re.compile(r"(\d+)\s+(\S.*?)\s+(\d+)")
_KEY = re.compile(r"\w+=|[#%$*+&@?!~^]+")

Part = tuple[tuple[str, str], ...]
"""Members as (key, name). A literal word keeps its brackets."""


class Sense(NamedTuple):
    first: Part
    others: Part
    relations: Part
    symbols: Part
    function_word: bool


@dataclass(frozen=True)
class Lexicon:
    names: list[str]
    """The sememes, as `english|中文`."""
    parents: list[int]
    """A root is its own parent."""
    definitions: dict[str, list[str]]

    def path(self, sememe: int) -> list[int]:
        """From the root down to the sememe."""
        path = [sememe]
        while self.parents[path[-1]] != path[-1] and len(path) <= MAX_DEPTH:
            path.append(self.parents[path[-1]])
        return path[::-1]

    def split(self, word: str) -> list[str]:
        """The known words in `word`, longest match from the end, last first: 信号机 → 机, 信号."""
        pieces, end = [], len(word)
        while end:
            starts = range(max(0, end - 12), end)
            start = next((at for at in starts if word[at:end] in self.definitions), None)
            if start is not None:
                pieces.append(word[start:end])
            end = end - 1 if start is None else start
        return pieces

    def senses(self, word: str) -> list[Sense]:
        """An unknown word's senses merge those of its last three content words, head first."""
        if word in self.definitions:
            return list(dict.fromkeys(map(parse_definition, self.definitions[word])))
        concepts = [
            content
            for piece in self.split(word)
            if (content := [sense for sense in self.senses(piece) if not sense.function_word])
        ][:MERGED_CONCEPTS]
        if not concepts:
            return []
        heads, *modifiers = concepts
        for choices in modifiers:
            heads = [_merged(head, choices[0]) for head in heads]
        return heads


def _merged(head: Sense, modifier: Sense) -> Sense:
    def joined(*parts: Part) -> Part:
        members = (member for part in parts for member in part if member not in head.first)
        return tuple(dict.fromkeys(members))[: MAX_MEMBERS // 2]

    return head._replace(
        others=joined(head.others, modifier.first, modifier.others),
        relations=joined(head.relations, modifier.relations),
        symbols=joined(head.symbols, modifier.symbols),
    )


@lru_cache(maxsize=1 << 16)
def parse_definition(definition: str) -> Sense:
    """Sort the members of a definition such as `human|人,#occupation|职位` into their parts."""
    groups: tuple[list[tuple[str, str]], ...] = [], [], []
    plain, relations, symbols = groups
    for member in filter(None, map(str.strip, definition.strip("{} ").split(","))):
        key = found[0] if (found := _KEY.match(member)) else ""
        part = relations if key.endswith("=") else symbols if key else plain
        part.append((key, member[len(key) :]))
    parts = plain[:1], plain[1:], relations, symbols
    first, others, related, marked = (tuple(part) for part in parts)
    return Sense(first, others, related, marked, definition.startswith("{"))


def read_lexicon(folder: StrPath, encoding: str | None = None) -> Lexicon:
    with file_errors(folder):
        files = {path.name.lower(): path for path in Path(folder).iterdir()}
    for name in ("WHOLE.DAT", "glossary.dat"):
        if name.lower() not in files:
            raise InputError(f"{folder}: no {name}; HowNet needs WHOLE.DAT and glossary.dat")
    tree, glossary = files["whole.dat"], files["glossary.dat"]
    rows = list(_lines(tree, encoding, _SEMEME, "a number, a sememe and its parent's number"))
    if len(rows) > MAX_SEMEMES:
        raise InputError(f"{tree}: more than the limit of {MAX_SEMEMES:,} sememes")
    numbers = {row[1].lstrip("0"): index for index, (_, row) in enumerate(rows)}
    parents = [numbers.get(row[3].lstrip("0"), -1) for _, row in rows]
    definitions = defaultdict(list)
    lexicon = Lexicon([row[2] for _, row in rows], parents, {})
    for index, (line, _) in enumerate(rows):
        if parents[index] < 0 or len(lexicon.path(index)) > MAX_DEPTH:
            raise InputError(
                f"{tree}, line {line}: its parents lead to no root in {MAX_DEPTH} steps"
            )
    for line, row in _lines(glossary, encoding, _ENTRY, "a word, its class and its definition"):
        definition = row[3] or row[6]
        if definition.count(",") >= MAX_MEMBERS:
            raise InputError(f"{glossary}, line {line}: more than {MAX_MEMBERS} sememes")
        definitions[(row[1] or row[4]).strip()].append(definition)
    lexicon.definitions.update(definitions)
    return lexicon


def _lines(
    path: Path, encoding: str | None, form: re.Pattern[str], wanted: str
) -> Iterator[tuple[int, re.Match[str]]]:
    lines = read_text(path, encoding).strip("\x1a").splitlines()
    if not any(map(str.strip, lines)):
        raise InputError(f"{path}: is empty")
    for number, line in enumerate(map(str.strip, lines), 1):
        if len(line) < 2000 and (row := form.fullmatch(line)):
            yield number, row
        elif line:
            raise InputError(f"{path}, line {number}: expected {wanted}, but found {line[:60]!r}")
