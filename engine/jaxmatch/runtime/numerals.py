"""A number as spreadsheets of any region write it."""

import re
import unicodedata

from jaxmatch.runtime.errors import InputError

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def read_number(cell: str, place: object) -> float | None:
    """None for a cell that holds no number. A lone point is a decimal one; 1,250 is refused.

    >>> [read_number(cell, "") for cell in ("0,5", "1.250,25", "1 250", "1.250", "north")]
    [0.5, 1250.25, 1250.0, 1.25, None]
    """
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        lone = text.count(",") + text.count(".") == 1
        if lone and grouped[1] == ",":
            raise InputError(f"{place}: the comma in {cell!r} could mark thousands or decimals")
        text = text if lone and grouped[1] == "." else text.replace(grouped[1], "")
    try:
        return float(text.replace(",", ".")) if "_" not in text else None
    except ValueError:
        return None
