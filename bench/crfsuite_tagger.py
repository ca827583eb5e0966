"""The tagger's other peer: a CRFsuite model over a window of characters."""

import numpy as np
import pycrfsuite

from jaxmatch.records.tagging.spans import to_tags


def window_features(text):
    padded = f"^^{text}$$"
    return [
        [f"{n}{padded[at + n]}" for n in range(5)]
        + [f"b{n}{padded[at + n : at + n + 2]}" for n in range(4)]
        for at in range(len(text))
    ]


def trainer(sentences, types, passes):
    model = pycrfsuite.Trainer(verbose=False, params={"max_iterations": passes, "c2": 0.1})
    for each in sentences:
        model.append(window_features(each.text), list(map(str, to_tags([each], types)[:-1])))
    return model


def tagging(path):
    model = pycrfsuite.Tagger()
    model.open(str(path))
    return lambda texts: [np.array(model.tag(window_features(text)), int) for text in texts]
