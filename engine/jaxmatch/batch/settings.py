"""The options that a row may set: the two-file commands' own, under the same names."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize

from jaxmatch.runtime.errors import InputError

Options = tuple[tuple[str, Any], ...]
"""Names and values in name order. An option that is left out takes its matcher's default."""

_SHARED = ("method", "threshold", "top_k", "known", "rejected", "encoder", "encoding")
OPTIONS_OF = {
    "process": (*_SHARED, "seed", "cardinality", "alpha", "dimension", "epochs"),
    "ontology": (*_SHARED, "background", "pca_weights", "repair"),
    "records": (*_SHARED, "tagger", "hownet", "date_order", "plan_columns", "log_columns"),
}
OPTIONS = tuple(dict.fromkeys(name for names in OPTIONS_OF.values() for name in names))
USUAL = (("method", "auto"), ("encoder", "auto"), ("seed", 0))
"""Spelling these out changes no result, so Python can resume what the command line began."""

# The options that name files, each with the words that stand for no file.
_PATHS: dict[str, tuple[str, ...]] = {
    "known": (),
    "rejected": (),
    "background": (),
    "hownet": (),
    "encoder": ("auto", "none"),
    "tagger": ("starter", "none"),
}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _number(text: str) -> float:
    # No option reaches 1,000, so a comma is a decimal one.
    return float(normalize("NFKC", text).replace(",", "."))


def _whole(text: str) -> int:
    if not re.fullmatch(r"\d{1,9}([.,]0{1,2})?", normalize("NFKC", text)):
        raise ValueError
    return int(_number(text))


def _headings(text: str) -> tuple[tuple[str, str], ...]:
    pairs = (each.split("=", 1) for each in re.split("[|;]", text))
    return tuple((column.strip(), heading.strip()) for column, heading in pairs)


_FORMS: dict[str, tuple[Callable[[str], Any], str]] = {
    **dict.fromkeys(("threshold", "alpha"), (_number, "a number")),
    **dict.fromkeys(("top_k", "seed", "dimension", "epochs"), (_whole, "a whole number")),
    **dict.fromkeys(("plan_columns", "log_columns"), (_headings, "like text=Summary|id=No")),
    **dict.fromkeys(("method", "cardinality", "pca_weights", "date_order"), (str.lower, "")),
    "repair": (lambda text: _TRUTHS[text.lower()], "true or false"),
}


def parse_options(cells: Mapping[str, str], folder: Path) -> dict[str, Any]:
    """Values from their text. A path, relative to `folder`, becomes an absolute `Path`."""
    options = {}
    for name, text in cells.items():
        if name not in OPTIONS:
            raise InputError(f"there is no option {name!r}; choose from {', '.join(OPTIONS)}")
        parse, form = _FORMS.get(name, (str, ""))
        try:
            options[name] = parse(text)
        except (ValueError, KeyError) as error:
            raise InputError(f"{name} must be {form}, not {text!r}") from error
        if name in _PATHS and text not in _PATHS[name]:
            path = located(text, folder)
            options[name] = text if name == "encoder" and not path.is_dir() else path
    if not 0 <= options.get("threshold", 0) <= 1 or options.get("top_k", 1) < 1:
        raise InputError("threshold must be from 0 to 1, and top_k at least 1")
    return options


def as_text(value: Any) -> str:
    """A Python value as it would stand in a cell."""
    if isinstance(value, Mapping):
        return "|".join(f"{column}={heading}" for column, heading in value.items())
    return str(value)


def located(cell: str, folder: Path) -> Path:
    """The path in a cell. Backslashes part folders, as in a table written on Windows."""
    return folder / Path(cell.replace("\\", "/")).expanduser()
