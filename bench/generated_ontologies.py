"""Made-up ontologies that say the same things in different ways, of any size."""

import numpy as np

SYLLABLES = [
    onset + vowel + coda
    for onset in str.split("b c d f g h l m n p r s t v br cr st tr ph th")
    for vowel in ("a", "e", "i", "o", "u", "ia")
    for coda in ("", "n", "r", "l")
]


def write_variants(folder, size, count=2, seed=0):
    """Write `count` Turtle files of `size` classes each; classes with one fragment are the same.

    Words follow Zipf's law, and a class mostly keeps its parent's last word. Each file leaves out
    a fifth of the classes, and misspells, reorders or lengthens two labels in five.
    """
    rng = np.random.default_rng(seed)
    total = size * 5 // 4
    words = ["".join(rng.choice(SYLLABLES, rng.integers(2, 5))) for _ in range(total // 4 + 50)]
    chance = 1 / np.arange(10, len(words) + 10)
    drawn = rng.choice(len(words), (total, 5), p=chance / chance.sum()).tolist()
    parents = (np.arange(total) * rng.uniform(0.1, 0.4, total)).astype(int).tolist()
    labels = []
    for parent, row in zip(parents, drawn, strict=True):
        label = [words[word] for word in row[: rng.integers(2, 5)]]
        if labels and rng.random() < 0.7:
            label[-1] = labels[parent][-1]
        labels.append(label)

    paths = []
    for number in range(count):
        kept = {0, *(1 + rng.permutation(total - 1)[: size - 1]).tolist()}
        lines = [
            f"@prefix : <http://example.org/{number}#> .",
            "@prefix owl: <http://www.w3.org/2002/07/owl#> .",
            "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
        ]
        for concept in sorted(kept):
            label, parent, change = list(labels[concept]), parents[concept], rng.random()
            while parent not in kept:
                parent = parents[parent]
            if change < 0.15:
                place = rng.integers(1, len(label[0]))
                label[0] = label[0][:place] + label[0][place + 1 :]
            elif change < 0.3:
                label = [label[-1], "of", *label[:-1]]
            elif change < 0.4:
                label.insert(0, words[drawn[concept][4]])
            above = f" ; rdfs:subClassOf :c{parent}" if concept else ""
            lines.append(f':c{concept} a owl:Class ; rdfs:label "{" ".join(label)}"{above} .')
        paths.append(folder / f"variant{number:02}.ttl")
        paths[-1].write_text("\n".join(lines))
    return paths
