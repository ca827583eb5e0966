"""Tables of concepts: a row each, with a parent column or with one column for each level."""

import re
import unicodedata
from collections import defaultdict
from typing import Any

from jaxmatch.labels.normalise import tidy
from jaxmatch.ontology.model import Attribute, Concept, Name, Rank
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tables import Table, read_table

_LEVELS = {
    f"level {number}": (f"level {number}", f"{digit}级指标", f"{digit}级分类", f"{digit}级类目")
    for number, digit in enumerate("一二三四五六", 1)
}
HEADINGS = {
    "id": (
        *("id", "iri", "uri", "code", "concept id"),
        *("编号", "编码", "代码", "指标编号", "指标编码", "指标代码"),
    ),
    "label": (
        *("label", "preflabel", "preferred label", "name", "term", "concept", "indicator"),
        *("名称", "指标名称", "概念名称", "概念", "指标", "标签", *_LEVELS["level 1"]),
    ),
    "parent": (
        *("parent", "parents", "parent id", "parent code", "broader", "subclass of", "is a"),
        *("上级", "上级编号", "上级编码", "上级代码", "上级指标", "父级", "父类", "父节点"),
    ),
    "synonyms": ("synonyms", "synonym", "altlabel", "aliases", "alias", "同义词", "别名"),
    "part of": ("part of",),
    "language": ("language", "lang", "语言"),
    "attributes": ("attributes", "attribute", "属性"),
    **_LEVELS,
}  # fmt: skip

_SEPARATOR = re.compile(r"\s*[|;；、\n]\s*")
_ATTRIBUTE = re.compile(r"(.*?)\s*(?:[:：]\s*(.*?))?\s*(?:[=＝]\s*(.*))?", re.DOTALL)
_NO_PARENT = {"0", "-1", "-", "—", "/", "无", "none", "null", "nan", "na", "n/a", "root"}


def read_concepts(source: Any, encoding: str | None = None) -> list[Concept]:
    """Columns with other headings are attributes, named by the heading."""
    table = read_table(source, HEADINGS, ["label"], encoding)
    levels = [table.columns[name] for name in _LEVELS if name in table.columns]
    labels = table.columns["label"]
    # With no label column of its own, a table's first level was read as the label.
    paths = [*levels, labels] if "level 1" in table.columns else [labels, *levels]
    concepts, rows = _nested(table, paths) if levels else _flat(table)
    for row, concept in enumerate(rows):
        _describe(concept, table, row)
    by_id = {concept.id: concept for concept in concepts}
    by_label = defaultdict(list)
    for concept in concepts:
        by_label[concept.label].append(concept.id)
    for row, concept in enumerate(rows):
        concept.parents = (*concept.parents, *_linked(table, "parent", row, by_id, by_label))
        concept.wholes = (*concept.wholes, *_linked(table, "part of", row, by_id, by_label))
    return concepts


def _cell(table: Table, column: str, row: int) -> str:
    return table.columns[column][row] if column in table.columns else ""


def _items(cell: str) -> list[str]:
    return [item for item in _SEPARATOR.split(cell) if item] if cell else []


def _concept(table: Table, row: int, id: str, label: str) -> Concept:
    return Concept(id, (Name(tidy(label), _language(table, row)),))


def _language(table: Table, row: int) -> str:
    return _cell(table, "language", row).partition("-")[0].lower()


def _flat(table: Table) -> tuple[list[Concept], list[Concept]]:
    """The concepts, and each row's. Rows that repeat an id and its label add to one concept."""
    concepts: dict[str, Concept] = {}
    rows = []
    for row, label in enumerate(table.columns["label"]):
        id = _cell(table, "id", row) or label
        if not label:
            raise InputError(f"{table.place(row)}: the label is empty")
        new = _concept(table, row, id, label)
        concept = concepts.setdefault(id, new)
        if new.names[0] not in concept.names:
            if any(n.language == new.names[0].language and not n.rank for n in concept.names):
                raise InputError(
                    f"{table.place(row)}: the id {id!r} already stands for {concept.label!r}"
                )
            concept.names = (*concept.names, *new.names)
        rows.append(concept)
    return list(concepts.values()), rows


def _nested(table: Table, levels: list[list[str]]) -> tuple[list[Concept], list[Concept]]:
    """As `_flat`. Empty cells left of a label repeat the row above, as merged cells do."""
    concepts: dict[tuple[str, ...], Concept] = {}
    rows = []
    above = [""] * len(levels)
    for row, cells in enumerate(zip(*levels, strict=True)):
        if not any(cells):
            raise InputError(f"{table.place(row)}: every level is empty")
        first = next(level for level, cell in enumerate(cells) if cell)
        above[first:] = map(tidy, cells[first:])
        path = tuple(filter(None, above))
        for depth, label in enumerate(path, 1):
            if path[:depth] not in concepts:
                id = (depth == len(path) and _cell(table, "id", row)) or "/".join(path[:depth])
                concept = concepts[path[:depth]] = _concept(table, row, id, label)
                concept.parents = (concepts[path[: depth - 1]].id,) if depth > 1 else ()
        rows.append(concepts[path])
    seen: dict[str, Concept] = {}
    for row, concept in enumerate(rows):
        if (other := seen.setdefault(concept.id, concept)) is not concept:
            raise InputError(
                f"{table.place(row)}: the id {concept.id!r} already stands for {other.label!r}"
            )
    return list(concepts.values()), rows


def _describe(concept: Concept, table: Table, row: int) -> None:
    if synonyms := _items(_cell(table, "synonyms", row)):
        language = _language(table, row)
        concept.names = (*concept.names, *(Name(s, language, Rank.SYNONYM) for s in synonyms))
    written = (_ATTRIBUTE.fullmatch(item) for item in _items(_cell(table, "attributes", row)))
    attributes = [Attribute(*found.groups("")) for found in written if found]
    attributes += [Attribute(h, "", cells[row]) for h, cells in table.others.items() if cells[row]]
    concept.attributes = tuple(dict.fromkeys((*concept.attributes, *attributes)))


def _linked(
    table: Table, column: str, row: int, by_id: dict[str, Concept], by_label: dict[str, list[str]]
) -> list[str]:
    """The ids that a cell names, by id or else by label."""
    cell = _cell(table, column, row)
    found = []
    for item in [cell] if cell in by_id or cell in by_label else _items(cell.replace(",", "|")):
        # A column of numbers with gaps is often exported as 1.0, 2.0, …
        plain = unicodedata.normalize("NFKC", item).removesuffix(".0")
        ids = [item] if item in by_id else by_label.get(item) or [plain] * (plain in by_id)
        if len(ids) == 1:
            found += ids
        elif ids or item.casefold() not in _NO_PARENT:
            cause = (
                "is the label of several rows; give its id" if ids else "is no row's id or label"
            )
            raise InputError(f"{table.place(row)}: the {column} {item!r} {cause}")
    return found
