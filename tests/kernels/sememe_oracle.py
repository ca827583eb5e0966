"""Liu and Li's measure in plain Python, one pair at a time."""

from functools import cache


def sememe_score(a, b):
    """`a` and `b` are paths from the root, as tuples, or literal words, as strings."""
    if isinstance(a, str) or isinstance(b, str):
        return float(a == b) if isinstance(a, str) and isinstance(b, str) else 0.2
    shared = sum(x == y for x, y in zip(a, b, strict=False))
    return 1.6 / ((len(a) + len(b) - 2 * shared if shared else 20) + 1.6)


def set_score(a, b, score):
    """`a` and `b` list (key, item)."""
    if not a and not b:
        return 1.0
    pairs = [
        (-score(x, y), i, j) for i, (p, x) in enumerate(a) for j, (q, y) in enumerate(b) if p == q
    ]
    rows, columns, total = set(), set(), 0.0
    for negative, i, j in sorted(pairs):
        if i not in rows and j not in columns:
            rows.add(i)
            columns.add(j)
            total -= negative
    return (total + 0.2 * (len(a) + len(b) - 2 * len(rows))) / (len(a) + len(b) - len(rows))


def sense_score(a, b, score):
    if a[4] != b[4]:
        return 0.0
    total, product = 0.0, 1.0
    for part, beta in enumerate((0.5, 0.2, 0.17, 0.13)):
        product *= set_score(a[part], b[part], score)
        total += beta * product
    return total


def word_scorer(lexicon):
    """`score(a, b)` for two words, which remembers senses and sememe scores."""
    paths = {name: tuple(lexicon.path(n)) for n, name in reversed(list(enumerate(lexicon.names)))}
    items = cache(lambda x, y: sememe_score(paths.get(x, x), paths.get(y, y)))
    senses = cache(lexicon.senses)

    def score(a, b):
        pairs = (sense_score(x, y, items) for x in senses(a) for y in senses(b))
        return 1.0 if a == b else max(pairs, default=0.0)

    return score
