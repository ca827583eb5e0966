"""Train the tagger that ships with jaxmatch: `python -m scripts.train_starter_tagger`.

Its text is invented and model-labelled: a language model wrote the patterns and word lists in
starter_text/, about railways, power, mining, building, chemicals, factories, shops and roads.
"""

import random
import re
from pathlib import Path

import rjieba

from jaxmatch.records import Sentence, Span, Tagger
from jaxmatch.records.tagging.tagger import STARTER
from jaxmatch.runtime.progress import showing

TEXT = Path(__file__).with_name("starter_text")
SENTENCES = {"chinese": 7000, "english": 9000}
ONSETS = "b bl br c ch cl cr d dr f fl g gr h l m n p pl pr r s sh sp st t tr v w".split()
CODAS = ["", "", *"n r l t m d ck ng st sh p x".split()]
ENDINGS = ["", "", "", *"er or et al ing ion ent age y le".split()]


class Writer:
    """Draws tagged sentences from one language's patterns."""

    def __init__(self, language, seed=0, breadth=2500):
        self.random = random.Random(seed)
        self.english = language == "english"
        text = (TEXT / f"{language}.txt").read_text("utf-8")
        parts = re.split(r"^\[(\w+)\]\n", text, flags=re.MULTILINE)[1:]
        self.slots = {
            name: re.split(r"[|\n]", body.removesuffix("\n"))
            for name, body in zip(parts[::2], parts[1::2], strict=True)
        }
        ranges = {"small": 9, "number": 120, "month": 12, "day": 28, "hour": 23}
        self.slots |= {name: list(map(str, range(1, top + 1))) for name, top in ranges.items()}
        self.slots["letter"] = list("ABCDEFGP")
        if not self.english:
            self.slots |= self._dictionary_words(breadth)

    def _dictionary_words(self, breadth):
        """Two-character nouns, verbs and names of jieba's dictionary, of common characters."""
        codes = (bytes([row, cell]) for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF))
        common = [code.decode("gb2312") for code in codes]
        pairs = (a + b for a in common for b in self.random.sample(common, breadth))
        tagged = [rjieba.tag(word, False)[0] for word in pairs if rjieba.has_word(word)]
        classes = {"noun": ("n",), "verb": ("v", "vn"), "name": ("ns", "nr", "nz")}
        words = {
            slot: [w for w, kind in tagged if kind in kinds] for slot, kinds in classes.items()
        }
        words["name"] += ["".join(self.random.sample(common, 2)) for _ in words["name"]]
        return words

    def _invented(self, slot):
        pick = self.random.choice
        word = "".join(pick(ONSETS) + pick("aeiou") + pick(CODAS) for _ in range(pick((1, 2, 2))))
        if slot == "name":
            return (word + pick(["", "ton", "field", "wood", "side", "ford", "ley"])).title()
        return word + (pick(ENDINGS) if slot == "new_noun" else "")

    def fill(self, slot, start=0):
        """The text of a slot, and its spans if it begins at `start`."""
        pattern = (
            self.random.choice(self.slots[slot]) if slot in self.slots else self._invented(slot)
        )
        text, spans = "", []
        for number, piece in enumerate(re.split(r"\{(\w+)\}", pattern)):
            piece, found = self.fill(piece, start + len(text)) if number % 2 else (piece, [])
            text, spans = text + piece, spans + found
        kind = "TIME" if slot in ("date", "shift", "month_name") else slot.split("_")[0].upper()
        if kind in ("TIME", "PLACE", "TASK"):
            spans = [Span(start, start + len(text), kind)]
        return text, spans

    def sentence(self):
        text, spans = self.fill("sentence")
        if self.english:
            text = re.sub(r"(^|\. )[a-z]", lambda first: first[0].upper(), text)
            text = self.random.choices([text, text.lower(), text.upper()], [85, 12, 3])[0]
        return Sentence(text, spans)


def main():
    sentences = []
    for language, count in SENTENCES.items():
        writer = Writer(language)
        sentences += [writer.sentence() for _ in range(count)]
    with showing():
        Tagger.train(sentences, width=32, epochs=8, dropout=0.3).save(STARTER, half=True)


if __name__ == "__main__":
    main()
