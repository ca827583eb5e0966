import json
import pickle
import random
from itertools import count, islice

import numpy as np
import pytest

from jaxmatch import InputError, Tagger
from jaxmatch.records import Sentence, Span, read_tagged
from jaxmatch.records.segmenting import segment
from jaxmatch.records.tagging import tagger as module
from jaxmatch.records.tagging.remixing import remix
from jaxmatch.records.tagging.spans import allowed_transitions, from_tags, span_scores, to_tags
from jaxmatch.records.tagging.training import STEPS, _pieces
from jaxmatch.records.tagging.vectors import read_vectors
from jaxmatch.runtime.model_files import load_model, save_model


def sentences(number, seed=0):
    draw = random.Random(seed)
    for _ in range(number):
        text, spans = "", []
        for _ in range(draw.randint(1, 4)):
            text += "".join(draw.choices("的了和在", k=draw.randint(1, 3)))
            kind, letters = draw.choice([("colour", "红黄蓝"), ("beast", "猫狗牛")])
            word = "".join(draw.choices(letters, k=draw.randint(1, 3)))
            spans.append(Span(len(text), len(text + word), kind))
            text += word
        yield Sentence(text, spans)


def write_lines(path, given):
    lines = (
        json.dumps({"text": text, "spans": [s._asdict() for s in spans]}) for text, spans in given
    )
    path.write_text("\n".join(lines))
    return path


def test_train_tag_and_evaluate_from_the_command_line(cli, tmp_path):
    train, test = (write_lines(tmp_path / f"{n}.jsonl", sentences(n, n)) for n in (200, 40))
    (vectors := tmp_path / "vectors.txt").write_text(
        "3 4\n红 1 0 0 1\n绿 1 0 0 1\n词语 0 0 0 0", "utf-8"
    )
    model = tmp_path / "model"
    options = "--hidden", 8, "--rate", 0.05, "--patience", 2, "--vectors", vectors
    done = cli("tagger", "train", train, "--dev", test, "-o", model, *options)
    assert done.exit_code == 0
    assert 3 <= done.stderr.count("development F1") < 20
    tagger = Tagger.load(model)
    assert (tagger.types, tagger.network.width) == (("beast", "colour"), 4)
    assert ord("绿") in tagger.vocabulary.characters
    rows = [line.split("\t") for line in cli("tagger", "evaluate", model, test).stdout.splitlines()]
    assert [row[0] for row in rows] == ["type", "beast", "colour", "all"]
    assert float(rows[-1][3]) > 0.98


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_tag_keeps_offsets_into_each_line_as_given(cli, tmp_path, encoding):
    lines = ["😀７月３日在北京南站檢查信號機", "", "  Checked the pumps in Plant 2"]
    (path := tmp_path / "in.txt").write_bytes("\r\n".join(lines).encode(encoding))
    found = list(map(json.loads, cli("tagger", "tag", "starter", path).stdout.splitlines()))
    assert [each["text"] for each in found] == lines
    places = [
        e["text"][s["start"] : s["end"]] for e in found for s in e["spans"] if s["type"] == "PLACE"
    ]
    assert places == ["北京南站", "Plant 2"]


def test_a_stream_is_read_only_as_far_as_it_is_needed(monkeypatch):
    monkeypatch.setattr(module, "BATCH_CHARACTERS", 100)
    endless = (f"在{n}号车间检查水泵" for n in count())
    assert all(each.spans for each in islice(Tagger.starter().stream(endless), 50))


def test_a_line_is_tagged_whole_and_alike_in_any_company_on_any_device(monkeypatch):
    tagger, long = Tagger.starter(), "上午在北京南站检查信号机，未发现问题。" * 25
    texts = ["Tested the alarm in Block C", "", long, "检查\n3号泵", "\ud800"]
    expected = [tagger.tag(text) for text in texts]
    assert expected[2][-1].end > len(long) - 10
    assert tagger.tag(texts) == expected == pickle.loads(pickle.dumps(tagger)).tag(texts)
    monkeypatch.setattr(module, "on_cpu", lambda: False)
    assert tagger.tag(texts) == expected


def test_a_model_with_wrong_shapes_or_cut_short_is_refused(tmp_path):
    Tagger.starter().save(path := tmp_path / "model")
    arrays, metadata = load_model(path, "tagger", 1)
    save_model(path, "tagger", 1, arrays | {"params/text": arrays["params/text"][:5]}, metadata)
    with pytest.raises(InputError, match="shapes"):
        Tagger.load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="cut off"):
        Tagger.load(path)


@pytest.mark.parametrize(
    "text",
    [
        "北 B-LOC\n京 I-LOC\n的 O\n人 B-PER\n",
        "北\tB-LOC\r\n京\tE-LOC\r\n的\tO\r\n人\tS-PER\r\n\r\n",
        "-DOCSTART- -X- O\n\n# note\n北 ns I-LOC\n京 ns I-LOC\n的 u O\n人 n I-PER",
        "北京 U-LOC\n的 O\n人 U-PER",
        '{"text": "北京的人", "spans": [[3, 4, "PER"], {"start": 0, "end": 2, "type": "LOC"}]}',
    ],
)
def test_every_scheme_reads_the_same(tmp_path, text):
    (path := tmp_path / "tagged").write_bytes(text.encode())
    assert read_tagged(path) == [("北京的人", [(0, 2, "LOC"), (3, 4, "PER")])]


def test_words_are_spaced_and_a_change_of_type_is_no_entity(tmp_path):
    (path := tmp_path / "tagged").write_text(
        "New B-LOC\nYork M-LOC\nCity E-LOC\nBig B-LOC\nCo E-ORG"
    )
    assert read_tagged(path) == [("New York City Big Co", [(0, 13, "LOC")])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a O\nb LOC", "line 2: expected a token"),
        ('{"text": "ab", "spans": [[0, 3, "X"]]}', "outside"),
        ('{"text": "ab", "spans": [[0, 2, "X"], [1, 2, "X"]]}', "overlaps"),
        ('{"text": "ab"}', "needs a text, and spans"),
        ("a O\nb O", "0 span types"),
    ],
)
def test_bad_tagged_text_is_refused(tmp_path, text, cause):
    (path := tmp_path / "tagged").write_text(text)
    with pytest.raises(InputError, match=cause):
        Tagger.train(path)


def test_tags_round_trip_and_training_cuts_no_entity():
    given = [
        *sentences(30),
        Sentence("的红黄" * 200, [Span(n + 1, n + 3, "colour") for n in range(0, 600, 3)]),
        Sentence("x" * 500, []),
    ]
    stream, tags = segment([each.text for each in given]), to_tags(given, ["beast", "colour"])
    assert allowed_transitions(2)[tags[:-1], tags[1:]].all()
    expected = [
        [at + a, at + b, kind == "colour"]
        for at, each in zip(stream.offsets, given, strict=False)
        for a, b, kind in each.spans
    ]
    assert from_tags(tags, 2).tolist() == expected
    starts, lengths = _pieces(tags, np.isin(np.arange(len(tags)), stream.word_offsets))
    assert (lengths.sum(), lengths.max() < STEPS) == (len(tags) - len(given), True)
    assert allowed_transitions(2)[-1, tags[starts]].all()


@pytest.mark.parametrize("seed", range(5))
def test_remixed_text_keeps_its_legal_tags_and_all_that_is_no_entity(seed):
    texts = ["in North Hall 2 at noon", "Pump House", "", "by the Old Mill Yard", "at ten past one"]
    spans = [[(3, 15, "P"), (19, 23, "T")], [(0, 10, "P")], [], [(7, 20, "P")], [(3, 15, "T")]]
    given = [Sentence(*each) for each in zip(texts, spans, strict=True)] * 9
    stream, tags = segment([each.text for each in given]), to_tags(given, "PT")
    at = remix(tags, stream.word_offsets, 2, np.random.default_rng(seed))
    assert allowed_transitions(2)[tags[at[:-1]], tags[at[1:]]].all()
    assert (at[np.isin(tags[at], (0, 9))] == np.flatnonzero(np.isin(tags, (0, 9)))).all()
    assert (from_tags(tags[at], 2)[:, 2] == from_tags(tags, 2)[:, 2]).all()
    assert len(set("".join(stream.text[n] for n in at).split("\n"))) > len(texts)


def test_f1_is_strict():
    gold = [[Span(0, 2, "A"), Span(3, 5, "B")]]
    overall, by_type = span_scores([[Span(0, 2, "A"), Span(3, 4, "B"), Span(6, 7, "A")]], gold)
    assert (overall, by_type["A"], by_type["B"].f1) == ((1 / 3, 0.5, 0.4, 2), (0.5, 1, 2 / 3, 1), 0)


def test_binary_vectors(tmp_path):
    values = np.arange(3, dtype="<f4")
    (path := tmp_path / "v.bin").write_bytes(
        b"2 3\nword " + values.tobytes() + "\n字 ".encode() + values.tobytes()
    )
    assert {word: each.tolist() for word, each in read_vectors(path).items()} == {"字": [0, 1, 2]}
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(InputError, match="vector 2"):
        read_vectors(path)
