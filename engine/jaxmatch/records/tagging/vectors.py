"""Character vectors from a word2vec file, as text or binary."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from jaxmatch.runtime.errors import InputError, StrPath, file_errors

MAX_WIDTH = 4096


def read_vectors(path: StrPath) -> dict[str, np.ndarray]:
    """The vectors of single characters. The file is UTF-8, and binary if its name ends in .bin."""
    vectors: dict[str, np.ndarray] = {}
    with file_errors(path), Path(path).open("rb") as file:
        header = re.fullmatch(rb"\W*\d+ (\d+)\s*", file.readline(100))
        if not header:
            file.seek(0)
        width = int(header[1]) if header else len(file.readline().split()) - 1
        if not 0 < width <= MAX_WIDTH:
            raise InputError(f"{path}: not word2vec vectors of 1 to {MAX_WIDTH} numbers each")
        if not header:
            file.seek(0)
        binary = Path(path).suffix.lower() == ".bin"
        for number, (name, data) in enumerate(_entries(file, width, binary), 1):
            if len(word := name.decode("utf-8-sig", "replace")) != 1:
                continue
            try:
                values = np.frombuffer(data, "<f4") if binary else np.array(data.split(), "f4")
                vectors[word] = np.asarray_chkfinite(values.reshape(width))
            except ValueError as error:
                raise InputError(f"{path}, vector {number}: not {width} finite numbers") from error
    if not vectors:
        raise InputError(f"{path}: holds no vector for a single character")
    return vectors


def _entries(file: BinaryIO, width: int, binary: bool) -> Iterator[tuple[bytes, bytes]]:
    if binary:
        while name := b"".join(iter(lambda: file.read(1).strip(b" "), b"")).strip():
            yield name, file.read(4 * width)
    else:
        for line in file:
            name, _, data = line.replace(b"\t", b" ").partition(b" ")
            if data.strip():
                yield name, data
