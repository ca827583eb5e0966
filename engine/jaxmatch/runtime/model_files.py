"""Saved models: safetensors arrays with JSON metadata, a kind and a format number."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import InputError, StrPath, file_errors


def save_model(
    path: StrPath, kind: str, version: int, arrays: Mapping[str, Any], metadata: Mapping[str, Any]
) -> None:
    stored = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = json.dumps(metadata)
    header = {"kind": kind, "format": str(version), "metadata": text}
    with atomic_output(path) as scratch:
        scratch.write_bytes(save(stored, header | {"checksum": _checksum(stored, text)}))


def load_model(
    path: StrPath, kind: str, version: int
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and metadata of a model of this `kind`, in format `version` or an earlier one."""
    try:
        with file_errors(path), Path(path).open("rb"), safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            if header.get("kind") != kind:
                found = f"a {header['kind']}" if "kind" in header else "no jaxmatch model"
                raise InputError(f"{path}: holds {found}, but a {kind} is needed")
            if header.get("format") not in [str(each) for each in range(1, version + 1)]:
                raise InputError(
                    f"{path}: saved in format {header.get('format')}, newer than format {version} "
                    "of this jaxmatch; upgrade jaxmatch"
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path}: cut off, damaged or not a {kind}: {error}") from error
    if header.get("checksum") != _checksum(arrays, header.get("metadata", "")):
        raise InputError(f"{path}: damaged: its checksum does not match")
    return arrays, json.loads(header["metadata"])


def _checksum(arrays: Mapping[str, np.ndarray], metadata: str) -> str:
    digest = hashlib.sha256(metadata.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()
