import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from jaxmatch import InputError, Tagger, match_records
from jaxmatch.records import matching, wording

ENGLISH, CHINESE = (
    "Inspect the relief valve on boiler 3 at the Eastfield plant",
    "本月检查北京南站3号道岔的转辙机",
)


def pairs(found):
    return [(each.source_id, each.target_id) for each in found]


@pytest.mark.parametrize(
    ("plan", "record"),
    [
        (ENGLISH, "Eastfield plant: checked the safety valve on boiler three, no leaks found."),
        (
            ENGLISH,
            "INSPECTED THE RELIEF VALVE ON BOILER #3 AT EASTFIELD PLANT; 2 bolts were not tight",
        ),
        (ENGLISH, "Went to the Eastfield plant. Examined the relief valve on boiler 3."),
        (CHINESE, "7月8日上午到北京南站对三号道岔转辙机进行了巡查，未发现异常。"),
        (CHINESE, "檢查北京南站３號道岔的轉轍機，发现8处螺栓未紧固"),
        (CHINESE, "1.参加早会；2.查看北京南站3#道岔转辙机；3.整理台账"),
        ("保养1-4号水泵", "2号水泵已维护"),
        ("Review cancelled permits", "Reviewed the cancelled permits"),
        ("Inspect the\nfire doors", "Checked fire doors"),
        ("zxqv plorth", "zxqv plorth"),
        ("完成相关工作", "完成相关工作"),
    ],
)
def test_a_paraphrase_matches(match, plan, record):
    assert pairs(match([plan], [record])) == [("P0", "R0")]


@pytest.mark.parametrize(
    ("plan", "record"),
    [
        (ENGLISH, "Inspected the relief valve on boiler 3 at the Brookvale plant"),
        (ENGLISH, "Inspected the relief valve on boiler 8 at the Eastfield plant, took 3 hours"),
        (ENGLISH, "Replaced the relief valve on boiler 3 at the Eastfield plant"),
        (ENGLISH, "Inspected the burner on boiler 3 at the Eastfield plant"),
        (ENGLISH, "Did not inspect the relief valve on boiler 3 at the Eastfield plant"),
        (ENGLISH, "Eastfield plant boiler 3 relief valve inspection. Postponed."),
        (ENGLISH, "Will inspect the relief valve on boiler 3 at the Eastfield plant"),
        (ENGLISH, "Eastfield plant boiler 3 relief valve inspection is overdue"),
        ("Inspect track between Leeds and York", "Inspected track between Leeds and Hull"),
        (ENGLISH, ""),
        (CHINESE, "检查北京西站3号道岔的转辙机"),
        (CHINESE, "检查北京南站8号道岔的转辙机，发现3处问题"),
        (CHINESE, "清扫北京南站3号道岔的积雪"),
        (CHINESE, "因降雨，北京南站3号道岔转辙机未检查"),
        (CHINESE, "检查了北京南站5号道岔的转辙机，3号道岔的转辙机未检查"),
        ("检查2号楼3层配电箱", "检查3号楼2层配电箱"),
        ("3号道岔", "8号道岔"),
        ("完成相关工作", "检查水泵"),
    ],
)
def test_a_hard_negative_does_not(match, plan, record):
    assert not match([plan], [record])


def test_evidence_holds_time_place_and_task_as_written(match):
    [found] = match(["在北京南站检查信号机"], ["７月３日在北京南站巡查信號機，正常"])
    assert [found.evidence[role] for role in ("time", "place", "task")] == [
        "７月３日",
        "北京南站",
        "巡查信號機",
    ]
    assert found.evidence["plan_task"] == "检查信号机"


@pytest.mark.parametrize("wrong", ["nothing", "random"])
def test_wrong_spans_lose_no_obvious_match(match, wrong):
    starter = Tagger.starter()
    output = starter.params["output"]
    noise = np.random.default_rng(0).standard_normal(output["kernel"].shape, np.float32)
    bias = np.eye(len(output["bias"]), dtype=np.float32)[0] * (999 if wrong == "nothing" else 0)
    tagger = replace(starter, params=starter.params | {"output": {"kernel": noise, "bias": bias}})
    log = [f"Today: {ENGLISH}, all fine", "已检查北京南站3号道岔的转辙机"]
    assert pairs(match([ENGLISH, CHINESE], log, tagger=tagger)) == [("P0", "R0"), ("P1", "R1")]


def test_only_the_same_person_and_period(match):
    def row(person, date, text="Check the boiler"):
        return {"person": person, "date": date, "text": text}

    plans = [
        row("Lee, Ann", "2024-12-05"),
        row("张三、李四", "2024年12月", "Check the boiler next month"),
    ]
    log = [row("ann lee", "2024/12/31"), row("Ann Lee", "2025-01-01"), row("Bo", "2024-12-09")]
    log += [row("李 四", "2025-01-09"), row("张三", "2024-12-09"), row("", "2024-12-09")]
    assert pairs(match(plans, log)) == [("P0", "R0"), ("P1", "R3")]


def test_a_task_goes_to_its_best_plan_and_a_record_may_fulfil_several(match):
    plans = [
        "Inspect the fire doors in Block A",
        "Inspect the fire alarms in Block A",
        "Clean the yard",
    ]
    assert pairs(match(plans, ["Checked the fire doors in Block A. Cleaned the yard."])) == [
        ("P0", "R0"),
        ("P2", "R0"),
    ]


def test_known_and_rejected_pairs(match):
    def decided(record):
        return [{"source": "plans", "source_id": "P0", "target": "log", "target_id": record}]

    found = match(
        ["Check the boiler"],
        ["Checked the boiler", "Lunch"],
        known=decided("R1"),
        rejected=decided("R0"),
    )
    assert [(each.target_id, each.known) for each in found] == [("R1", True)]
    assert found.summary.items["records"] == ["R1"]


def test_top_k_ranks_but_the_summary_still_uses_the_threshold(match):
    found = match(["Check pump 1"], ["Lunch", "Checked pump 2", "Checked pump 1"], top_k=2)
    assert (pairs(found), found.summary.items["records"]) == ([("P0", "R2"), ("P0", "R1")], ["R2"])


def test_only_words_left_in_doubt_are_encoded(match, monkeypatch):
    asked = []

    class Agreeable:
        name = "agreeable"

        def encode(self, texts):
            asked.extend(texts)
            return np.ones((len(texts), 1), np.float32)

    monkeypatch.setattr(matching, "choose_encoder", lambda *_: Agreeable())
    log = [
        "Checked the zorp clamps in Hall 2",
        "Checked the blick clamps in Hall 3",
        *["Checked the blick clamps in Hall 2"] * 2,
    ]
    assert len(match(["Check the zorp clamps in Hall 2"], log)) == 3
    assert asked == ["zorp", "blick"]


def test_batches_threads_search_and_pickling_change_nothing(match, monkeypatch):
    plans = [f"Inspect pump {n} in the {side} yard" for n in range(9) for side in ("east", "west")]
    log = [f"Checked pump {n % 9} in the east yard, fine" for n in range(40)]
    expected = match(plans, log)
    assert len(expected) == 40
    monkeypatch.setattr(matching, "BATCH_CHARACTERS", 300)
    monkeypatch.setattr(wording, "ALL_PAIRS", 4)
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda _: pickle.loads(pickle.dumps(match(plans, log))), range(2)):
            assert pairs(found) == pairs(expected)
            assert found.columns["score"] == pytest.approx(expected.columns["score"], abs=2e-4)
            assert found.summary.tables() == expected.summary.tables()


def test_any_text_gives_scores_from_0_to_1(match):
    draw = random.Random(0)
    pieces = [
        *"未没因第号楼三1.,:;、()①-\n a😀é\0",
        "检查",
        "not ",
        "found",
        "1.",
        "3月",
        "first",
        "9" * 30,
        "at ",
    ]
    texts = ["".join(draw.choices(pieces, k=draw.randint(0, 7))) for _ in range(400)]
    assert all(
        0 <= score <= 1 for score in match(texts[:200], texts[200:], top_k=1).columns["score"]
    )
    for plan, record in zip(texts[:60], texts[60:], strict=False):
        assert len(match([plan], [record], top_k=1)) == 1


@pytest.mark.parametrize("sizes", [(0, 1), (1, 0), (0, 0)])
def test_empty_tables(sizes):
    plans, log = ({"id": ["1"] * n, "text": ["Check the boiler"] * n} for n in sizes)
    found = match_records(plans, log, encoder="none")
    assert (len(found), found.summary.items["status"]) == (0, ["missed"] * sizes[0])


def test_a_tagger_without_the_roles_is_refused(match):
    with pytest.raises(InputError, match="finds A, B, C"):
        match(["a"], ["a"], tagger=replace(Tagger.starter(), types=("A", "B", "C")))


@pytest.mark.parametrize(
    ("cell", "record"), [("Ann Lee, Bo Chen", "Chen, Bo"), ("王伟 李娜", "李 娜"), ("A, B, C", "b")]
)
def test_a_plan_for_several_people(match, cell, record):
    plans, log = ([{"person": each, "text": "Check the boiler"}] for each in (cell, record))
    assert pairs(match(plans, log)) == [("P0", "R0")]


def test_a_plan_of_endless_items_is_refused(match):
    with pytest.raises(InputError, match="row 1: over the limit of 200 items"):
        match(["检查3号道岔；" * 201], ["检查3号道岔"])


@pytest.mark.parametrize(
    ("record", "lowest"),
    [
        ("Tested the alarm on pump 4 in the Eastfield plant", "same_marks"),
        ("Could not test the alarm on pump 3 in the Eastfield plant", "done"),
        ("Cleaned the alarm on pump 3 in the Eastfield plant", "same_action"),
    ],
)
def test_evidence_says_what_differs(match, record, lowest):
    [found] = match(["Test the alarm on pump 3 in the Eastfield plant"], [record], top_k=1)
    assert found.evidence[lowest] < 0.5 < found.evidence["same_object"]
    assert found.evidence["done"] == (lowest != "done")
