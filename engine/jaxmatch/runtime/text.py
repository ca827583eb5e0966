"""Files as bytes and as text."""

import codecs
from pathlib import Path
from typing import TYPE_CHECKING

from jaxmatch.runtime.errors import InputError, StrPath, file_errors

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_FILE_BYTES = 2 << 30
ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]


def read_bytes(path: StrPath, limit: int = MAX_FILE_BYTES) -> bytes:
    with file_errors(path):
        if Path(path).stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit >> 20:,} MB")
        return Path(path).read_bytes()


def decode(data: bytes, origin: StrPath, encoding: str | None = None) -> str:
    """`data` as text without a byte-order mark, in `encoding` or else the one detected.

    A UTF-8 mark overrules `encoding`, as in browsers: our own CSV files may accompany GBK inputs.
    """
    if encoding and not data.startswith(codecs.BOM_UTF8):
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{origin}: cannot be read as {encoding}: {error}") from error
    return str(likeliest_reading(data, origin)).removeprefix("\ufeff")


def likeliest_reading(data: bytes, origin: StrPath) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0)
    if not readings:
        raise InputError(f"{origin}: not UTF-8, UTF-16, GBK or Windows-1252 text; give --encoding")
    # Valid UTF-8 is no accident, however much tidier another reading of a short file looks.
    return min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset)


def read_text(path: StrPath, encoding: str | None = None) -> str:
    return decode(read_bytes(path), path, encoding)
