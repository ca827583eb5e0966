"""HowNet similarity of all pairs of 2,000 words, beside plain Python."""

import random

import numpy as np

from jaxmatch.records import HowNet
from tests.kernels.sememe_oracle import word_scorer


def test_all_pairs(race, data, size):
    hownet = HowNet.load(data("text", "hownet"))
    words = random.Random(0).sample(sorted(hownet.lexicon.definitions), size(2000, 50))
    score, some = word_scorer(hownet.lexicon), words[:25]

    def plain():
        return [[score(a, b) for b in words] for a in some]

    np.testing.assert_allclose(hownet.similarity(words)[: len(some)], plain(), atol=1e-5)
    race(
        lambda: hownet.similarity(words),
        {"plain Python": (plain, len(some) / len(words))},
        targets={"plain Python": 100},
        work=len(words) ** 2,
        unit="pairs",
    )
