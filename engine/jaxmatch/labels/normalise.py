"""One spelling for labels that differ only in case, width, script or word joining."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff]+")
STOP_WORDS = frozenset(
    "a an and are as at be been by for from in into is it its of on or s the to was were with "
    "的 了 和 与 及 或 对 在 是 把 被 之 进行".split()
)

_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMING = threading.Lock()


def tidy(text: str) -> str:
    """Single spaces between words, and nothing else changed: the form that is shown."""
    return " ".join(text.split())


def simplify(text: str) -> str:
    """Full-width forms as ASCII and traditional characters as simplified ones."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return HAN.sub(lambda run: _converter().convert(run[0]), text)


def readable(text: str) -> str:
    """Lower-case words with their punctuation, `hasFirst_name` taken apart: the encoder's input."""
    return tidy(_CAMEL.sub(" ", simplify(text)).replace("_", " ").lower())


def normalise(text: str) -> str:
    """Lower-case words with single spaces, without punctuation or accents."""
    text = readable(text)
    if text.isascii():
        return tidy(re.sub("[^a-z0-9]+", " ", text))
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    kept = (each if unicodedata.category(each)[0] in "LNM" else " " for each in text.casefold())
    return tidy("".join(kept))


def words(normalised: str) -> list[str]:
    """The words of a normalised label, Chinese ones too."""
    if normalised.isascii():
        return normalised.split()
    import rjieba

    return HAN.sub(lambda run: f" {' '.join(rjieba.cut(run[0]))} ", normalised).split()


def stems(normalised: str) -> list[str]:
    """The stems of a normalised label's content words, or of all its words if it has no others."""
    every = words(normalised)
    return [stem(word) for word in [word for word in every if word not in STOP_WORDS] or every]


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    with _STEMMING:  # A Snowball stemmer keeps state.
        return _stemmer().stemWord(word)


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english", 0)


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
