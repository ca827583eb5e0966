"""Nested models in a safetensors file: the arrays by number, and JSON that says where each goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from jaxmatch.runtime.errors import InputError, StrPath, file_errors
from jaxmatch.runtime.model_files import load_model, save_model
from jaxmatch_kernels.packed_forest import PackedForest


def save(path: StrPath, kind: str, version: int, state: dict[str, Any]) -> None:
    """Write a dict of arrays, named tuples, tuples, lists, dicts and JSON's own values."""
    arrays: dict[str, np.ndarray] = {}

    def describe(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind not in "biuf":
            return {"items": describe(value.tolist()), "dtype": value.dtype.str}
        if isinstance(value, np.ndarray):
            arrays[key := str(len(arrays))] = value
            return {"array": key}
        if isinstance(value, dict):
            return {"dict": {name: describe(each) for name, each in value.items()}}
        if isinstance(value, tuple):
            return {"tuple": describe(list(value)), "type": type(value).__name__}
        if isinstance(value, list | range):
            return [describe(each) for each in value]
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, str | int | float | None):
            raise InputError(
                f"{path}: a {type(value).__name__} cannot be saved; use text or numbers"
            )
        return value

    save_model(path, kind, version, arrays, describe(state))


@contextmanager
def loading(path: StrPath, kind: str, version: int, *types: Any) -> Iterator[dict[str, Any]]:
    """The saved dict, which may hold these named tuples. Faults in the block mean a bad file."""
    arrays, description = load_model(path, kind, version)
    makers = {each.__name__: each._make for each in (PackedForest, *types)} | {"tuple": tuple}

    def build(value: Any) -> Any:
        match value:
            case list():
                return [build(each) for each in value]
            case {"items": items, "dtype": dtype}:
                return np.array(items, dtype)
            case {"array": key}:
                return arrays[key]
            case {"dict": entries}:
                return {name: build(each) for name, each in entries.items()}
            case {"tuple": items, "type": name}:
                return makers[name](build(items))
        return value

    try:
        yield build(description)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: damaged: not a valid {kind}: {error}") from error


def is_saved(path: Path) -> bool:
    """Whether a file starts as safetensors does: a length of eight bytes, then JSON."""
    if not path.is_file():
        return False
    with file_errors(path), path.open("rb") as file:
        return file.read(10)[4:] == b'\0\0\0\0{"'


def require(sound: Any) -> None:
    if not sound:
        raise ValueError("its arrays do not fit together")
