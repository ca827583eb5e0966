"""What the four XML notations have in common."""

import math

from jaxmatch.labels.normalise import tidy
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.xml import Element, local_name


def required(element: Element, attribute: str) -> str:
    value = element.get(attribute, "").strip()
    if not value:
        raise InputError(f"line {element.sourceline}: <{local_name(element)}> has no {attribute}")
    return value


def child_text(element: Element, *path: str) -> str:
    """The text below a path of tags, in whatever namespace."""
    found = descendant(element, *path)
    return "" if found is None else tidy(" ".join(found.itertext()))


def descendant(element: Element, *path: str) -> Element | None:
    return element.find("/".join(f"{{*}}{tag}" for tag in path))


def bounds(element: Element | None, size: float = 0) -> tuple[float, float, float, float] | None:
    """x, y, width and height. Matching needs no drawing, so a faulty one is only unused."""
    if element is None:
        return None
    try:
        x, y = float(element.attrib["x"]), float(element.attrib["y"])
        box = x, y, float(element.get("width", size)), float(element.get("height", size))
    except (KeyError, ValueError):
        return None
    return box if all(map(math.isfinite, box)) else None
