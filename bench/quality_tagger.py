"""Strict span F1 of taggers trained from scratch: `python -m bench.quality_tagger [SET...]`."""

import sys

from lxml import etree

from bench.data import data_folder, print_table
from jaxmatch.records import Sentence, Span, Tagger, read_tagged
from jaxmatch.runtime.progress import showing

CEC_TYPES = ("Time", "Location", "Denoter")


def resume():
    folder = data_folder("text", "resume")
    return [read_tagged(folder / f"{part}.char.bmes") for part in ("train", "dev", "test")]


def wnut17():
    names = "wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"
    return [read_tagged(data_folder("text", "wnut17", name)) for name in names]


def cec_sentence(element):
    text, spans = "", []

    def walk(node, nested):
        nonlocal text
        start, tagged = len(text), node.tag in CEC_TYPES
        text += "".join((node.text or "").split())
        for child in node:
            walk(child, nested or tagged)
            text += "".join((child.tail or "").split())
        if tagged and not nested and len(text) > start:
            spans.append(Span(start, len(text), node.tag))

    walk(element, False)
    return Sentence(text, spans)


def cec():
    """Every fifth file, in name order, is the test. The tagger picks its development text."""
    train, test = [], []
    parser = etree.XMLParser(recover=True, remove_comments=True)
    for number, path in enumerate(sorted(data_folder("text", "cec").rglob("*.xml"))):
        root = etree.fromstring(path.read_bytes(), parser)
        (train if number % 5 else test).extend(map(cec_sentence, root.iter("Sentence")))
    return train, None, test


SETS = {"Resume": resume, "CEC": cec, "WNUT17": wnut17}


def rows(names):
    for name in names:
        train, dev, test = SETS[name]()
        with showing():
            overall, by_type = Tagger.train(train, dev).evaluate(test)
        types = ", ".join(f"{kind} {100 * score.f1:.1f}" for kind, score in by_type.items())
        yield name, *(f"{100 * figure:.2f}" for figure in overall[:3]), types


if __name__ == "__main__":
    print_table(
        ("Set", "Precision", "Recall", "F1", "F1 by type"), list(rows(sys.argv[1:] or SETS))
    )
