import numpy as np
import pytest

from jaxmatch.labels.ngrams import ngram_vectors, word_vectors
from jaxmatch.labels.normalise import normalise, stems
from jaxmatch.labels.pretrained import ENGLISH, MULTILINGUAL, default_encoder


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Check\n  Documents!", "check documents"),
        ("hasFirst_name", "has first name"),
        ("parseXMLFile", "parse xml file"),
        ("Ｒｏｏｍ　１２", "room 12"),
        ("檢查信號機", "检查信号机"),
        ("Pru\u0308fen, café", "prufen cafe"),
    ],
)
def test_normalising(label, expected):
    assert normalise(label) == expected


def test_stems_keep_the_content_words():
    assert stems("checking the documents") == stems("check document")
    assert stems("审核申请材料")[0] == "审核"
    assert stems("to be") == ["to", "be"]


def test_ngram_cosines_count_shared_ngrams():
    vectors = ngram_vectors(["abcd", "abce", "", "检查", "查看"], idf=False)
    cosines = (vectors @ vectors.T).toarray()
    np.testing.assert_allclose(np.diag(cosines), [1, 1, 0, 1, 1], atol=1e-6)
    np.testing.assert_allclose(
        [cosines[0, 1], cosines[3, 4], cosines[0, 3]], [2 / 4, 1 / 3, 0], 1e-6
    )


def test_rare_words_count_for_more():
    vectors = word_vectors([["send", "invoice"], ["send", "goods"], ["pay", "invoice"], ["send"]])
    cosines = (vectors @ vectors.T).toarray()
    assert cosines[0, 2] > cosines[0, 1] > 0


def test_the_encoder_is_chosen_from_both_sides():
    english = ["Check order", "Send invoice"]
    assert default_encoder(english, [*english * 10, "Book café"]) == ENGLISH
    assert default_encoder(english * 50, ["检查订单"]) == MULTILINGUAL
    assert default_encoder(["Rechnung senden", "Ware liefern"], english) == MULTILINGUAL
