"""Readers of tagged text: BIO, BIOES and BMES columns, and JSON Lines spans."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from jaxmatch.records.tagging.spans import Sentence, Span
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.progress import warn
from jaxmatch.runtime.text import read_text

_TAG = re.compile(r"O|([BIMESLU])(?:[-_](\S+))?", re.IGNORECASE)
_PARTS = str.maketrans("MLU", "IES")
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
UNTYPED = "SPAN"

Row = tuple[str, str, str]
"""A token, its part (B, I, E, S or O) and its type."""


def read_tagged(source: Any, encoding: str | None = None) -> list[Sentence]:
    """Sentences from a file, or from `(text, spans)` pairs or dicts like those of JSON Lines."""
    if not isinstance(source, str | os.PathLike):
        return [_sentence(each, f"sentence {n}") for n, each in enumerate(source, 1)]
    text = read_text(source, encoding)
    lines = re.split(r"\r\n?|\n", text)
    if re.match(r'\s*\{\s*"', text):
        return list(_json_lines(source, lines))
    return _columns(source, lines)


def _json_lines(path: StrPath, lines: Sequence[str]) -> Iterator[Sentence]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                given = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: not JSON: {error}") from error
            yield _sentence(given, f"{path}, line {number}")


def _sentence(given: Any, place: str) -> Sentence:
    def span(each: Any) -> Span:
        start, end, name = map(each.__getitem__, Span._fields) if isinstance(each, dict) else each
        return Span(_whole(start), _whole(end), str(name).strip())

    try:
        text, listed = (given["text"], given["spans"]) if isinstance(given, Mapping) else given
        spans = sorted(set(map(span, listed)))
        if not isinstance(text, str):
            raise TypeError
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{place}: needs a text, and spans with start, end and type") from error
    for each in spans:
        if not 0 <= each.start < each.end <= len(text):
            raise InputError(f"{place}: {each} is empty or outside the {len(text)} characters")
    for before, after in pairwise(spans):
        if after.start < before.end:
            raise InputError(f"{place}: {before} overlaps {after}")
    return Sentence(text, spans)


def _whole(offset: Any) -> int:
    """Data frames export offsets as 3.0, and some tools as text."""
    if not float(offset).is_integer():
        raise ValueError
    return int(float(offset))


def _columns(path: StrPath, lines: Sequence[str]) -> list[Sentence]:
    blocks: list[list[Row]] = [[]]
    for number, line in enumerate(lines, 1):
        cells = line.split()
        if not cells or cells[0] == "-DOCSTART-":
            blocks.append([])
        elif (tag := _TAG.fullmatch(cells[-1])) and (len(cells) > 1 or line[0].isspace()):
            part = (tag[1] or "O").upper().translate(_PARTS)
            blocks[-1].append((cells[0] if len(cells) > 1 else " ", part, tag[2] or UNTYPED))
        elif blocks[-1] or not line.startswith("#"):  # A comment may head a sentence.
            raise InputError(
                f"{path}, line {number}: expected a token and then a tag such as O or B-LOC, "
                f"but found {line[:60]!r}"
            )
    rows = [row for block in blocks for row in block]
    closed = any(part in "ES" for _, part, _ in rows)
    spaced = any(len(token) > 1 for token, _, _ in rows)
    sentences = [_joined(block, closed, spaced) for block in blocks if block]
    opened = sum(part in "BS" for _, part, _ in rows)
    if (broken := opened - sum(len(each.spans) for each in sentences)) > 0:
        warn(f"{path}: {broken:,} entities begin but do not end with the same type; left untagged")
    return sentences


def _joined(rows: Sequence[Row], closed: bool, spaced: bool) -> Sentence:
    """With `closed` tags only B I… E or S of one type is an entity; in BIO, I may also open one."""
    text = ""
    spans: list[Span] = []
    start, kind = 0, None
    for token, part, name in rows:
        if spaced and text and not (_UNSPACED.match(text[-1]) or _UNSPACED.match(token)):
            text += " "
        continues = part in "IE" and name == kind
        if not continues:
            opens = part in "BS" or (part == "I" and not closed)
            start, kind = len(text), name if opens else None
        text += token
        if kind and (part in "ES" or not closed):
            if continues and not closed:
                spans.pop()
            spans.append(Span(start, len(text), kind))
            kind = None if closed else kind
    return Sentence(text, spans)
