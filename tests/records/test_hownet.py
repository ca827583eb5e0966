import numpy as np
import pytest

from jaxmatch import InputError
from jaxmatch.records import HowNet
from jaxmatch.records.hownet.lexicon import parse_definition
from tests.kernels.sememe_oracle import word_scorer


def test_words_equal_plain_python_and_the_formula(lexicon):
    hownet = HowNet.load(lexicon)
    words = [*hownet.lexicon.definitions, "信号机", "车站的工人", "xyz", ""]
    scores, plain = hownet.similarity(words), word_scorer(hownet.lexicon)
    np.testing.assert_allclose(scores, [[plain(a, b) for b in words] for a in words], atol=1e-6)
    np.testing.assert_allclose(hownet.paired(words, words[::-1]), scores[:, ::-1].diagonal())
    assert scores[0, 1] == pytest.approx(0.5 + 0.5 * 1.6 / 3.6)
    assert hownet.paired(["检查", "的", "xyz"], ["查看", "机", "机"]).tolist() == pytest.approx(
        [1, 0, 0]
    )


def test_an_unknown_word_merges_its_last_content_words_head_first(lexicon):
    words = HowNet.load(lexicon).lexicon
    assert words.split("信号机") == ["机", "信号"]
    sense = words.senses("男人车站的信号机")[0]
    assert [name for _, name in sense.first + sense.others] == [
        "tool|用具",
        "signal|信号",
        "place|地方",
        "(station|站)",
    ]


def test_a_definition_falls_into_four_parts():
    parts = parse_definition("a|甲,(X|叉),LocationFin=b|乙,^$c|丙")
    assert parts == (
        (("", "a|甲"),),
        (("", "(X|叉)"),),
        (("LocationFin=", "b|乙"),),
        (("^$", "c|丙"),),
        False,
    )


def test_the_original_gbk_files_with_spaces_read_the_same(lexicon):
    expected = HowNet.load(lexicon)
    for path in lexicon.iterdir():
        path.write_bytes(
            path.read_text("utf-8").replace("\t", "   ").replace("\n", "\r\n").encode("gbk")
        )
    assert HowNet.load(lexicon) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("WHOLE.DAT", "0 a|甲 1\n1 b|乙 0", "line 1: its parents lead to no root"),
        ("WHOLE.DAT", "0 a|甲 0\n1 b|乙 7", "line 2: its parents"),
        ("glossary.dat", "word N a|b\nbroken", "line 2: expected a word"),
        ("glossary.dat", "\n", "is empty"),
    ],
)
def test_damaged_files_name_the_line(lexicon, name, text, cause):
    (lexicon / name).write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        HowNet.load(lexicon)


def test_the_papers_recipe(match, lexicon):
    log = ["在车站查看信号机", "在车站清洗信号机", ""]
    found = match(["在车站检查信号机"], log, method="hownet", hownet=lexicon, top_k=3)
    assert [each.target_id for each in found] == ["R0", "R1", "R2"]
    assert found[0].score == 1 > found[1].score > found[2].score == 0
    with pytest.raises(InputError, match="--hownet"):
        match(["a"], ["a"], method="hownet")
