"""Names as words that can be compared: split, singular, and spelled one way."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from jaxmatch.labels.normalise import simplify

Words = tuple[str, ...]

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(
    r"[\u3400-\u9fff]+|\d+(?:(?:st|nd|rd|th)(?![a-z])|\.\d+)?|[^\W\d_\u3400-\u9fff]+|(?<=\w)[+#]+"
)
_POSSESSIVE = re.compile(r"['’]s(?![^\W_])")
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u0652]")
_ASIDE = re.compile(r"\s*[(（\[][^()（）\[\]]*[)）\]]")
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(?<=..)ies$": "y",
        r"(?<=..[^siu])s$|(?<=ss|sh)es$|(?<=.x)es$": "",
        r"[ao](?=e[a-z]{3})|(?<=[a-z]{3}o)u(?=r)": "",
        r"(?<=...)is(?=e$|ed$|er$|ing$|at)": "iz",
        r"(?<=..[bt])re$": "er",
    }.items()
]
_LINKS = frozenset(("of", "Of", "for", "For"))
_DIGITS = "一二三四五六七八九十"
_CHINESE_ORDINAL = re.compile(f"第([{_DIGITS}])(?![{_DIGITS}百])")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_NUMBERS = {
    word: str(number)
    for series in (_ORDINALS, _ROMAN)
    for number, word in enumerate(series.split(), 1)
}
_EMPTY = frozenset(str.split("of the and an has have is are was been 的 之 与 和 及"))
_NEGATIONS = frozenset(str.split("non not no without 非 不 无 未"))
_OPPOSED = {
    word: group[0]
    for group in (
        entry.split("/")
        for entry in str.split(
            "left/左 right/右 male/男/男性 female/女/女性 min/minimum/最低/最小 "
            "max/maximum/最高/最大 upper/superior lower/inferior north/northern south/southern "
            "east/eastern west/western urban/城镇/城市 rural/农村/乡村 import/进口 export/出口"
        )
    )
    for word in group
}


def without_asides(text: str) -> str:
    """The text less what stands in brackets, which qualifies a name rather than gives it."""
    return _ASIDE.sub("", text) or text


def split(text: str) -> list[str]:
    """The words of a name in their own case, without accents; Chinese is cut into words."""
    text = _POSSESSIVE.sub("", _CAMEL.sub(" ", simplify(text)))
    if text.isascii():
        return _WORD.findall(text) or [text]
    text = _CHINESE_ORDINAL.sub(lambda found: f" {_DIGITS.index(found[1]) + 1} ", text)
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    words = []
    for word in _WORD.findall(unicodedata.normalize("NFC", plain)):
        if "\u3400" <= word[0] <= "\u9fff":
            import rjieba

            # A word of four characters is two of two, which other names use apart.
            for cut in rjieba.cut(word):
                words += [cut[:2], cut[2:]] if len(cut) == 4 else [cut]
        else:
            words.append(word)
    return words or [text]


def keyed(names: Sequence[Sequence[str]]) -> list[Words]:
    """Each name's words in one spelling, less those without meaning, and with its head last.

    A compound that some name writes as two words ("hind limb") is split in all ("hindlimb").
    """
    keys = {word: _key(word.casefold()) for word in {word for name in names for word in name}}
    known = set(keys.values())
    compounds = {}
    for first, second in sorted({pair for name in names for pair in pairwise(name)}):
        whole = first.casefold() + keys[second]
        if whole in known and whole.isalpha() and len(second) > 2 and keys[first] and keys[second]:
            compounds[whole] = (keys[first], keys[second])
    parts = {word: compounds.get(key, (key,) if key else ()) for word, key in keys.items()}

    def words(name: Sequence[str]) -> Words:
        # "a" is an article before another word, and a letter at the end, as in "vitamin A".
        if "a" in name:
            name = [*(word for word in name[:-1] if word != "a"), name[-1]]
        if not _LINKS.isdisjoint(name):
            link = next(place for place, word in enumerate(name) if word in _LINKS)
            name = [*name[link + 1 :], *name[:link]] or name
        found = tuple(part for word in name for part in parts[word])
        return found or tuple(word.casefold() for word in name)

    return list(map(words, names))


def _key(word: str) -> str:
    if word[0].isdigit():
        return word.rstrip("stndrh").lstrip("0") or "0"
    if word in _EMPTY:
        return ""
    if word in _NUMBERS:
        return _NUMBERS[word]
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def initialisms(names: Iterable[Sequence[str]]) -> dict[str, list[Sequence[str]]]:
    """The capitals that spell the initials of just a few of the names, and those names."""
    spelled: dict[str, dict[str, Sequence[str]]] = defaultdict(dict)
    for name in names:
        if 2 <= len(name) <= 6 and min(map(len, name)) > 1:
            words = [word for word in name if word.lower() not in _EMPTY]
            spelled["".join(word[0] for word in words).upper()][" ".join(words).lower()] = words
    return {
        letters: list(found.values())
        for letters, found in spelled.items()
        if len(found) <= 4 and len(letters) > 1 and letters.lower() not in _NUMBERS
    }


def contrast(name: Words) -> tuple[bool, frozenset[str]]:
    """Whether a name is negated, and its numbers and words such as left, which tell it apart."""
    marks = frozenset(
        _OPPOSED.get(word, word) for word in name if word in _OPPOSED or word[0].isdigit()
    )
    return not _NEGATIONS.isdisjoint(name), marks
