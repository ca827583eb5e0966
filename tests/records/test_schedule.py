import random
from datetime import date

import pytest

from jaxmatch.records.dates import Period, month_period, read_date, shown_order
from jaxmatch.records.schedule import Quota, read_period, read_quota

JULY, DECEMBER = month_period(2024, 7), read_date("2024-12-20")


def period(first, last):
    return Period(*map(date.fromisoformat, (first, last)))


@pytest.mark.parametrize(
    "cell",
    "2024-07-03|2024/7/3|2024.7.3|20240703|2024年7月3日|２０２４年７月３日"
    "|二〇二四年七月三日|45476|45476.5|3 July 2024"
    "|July 3rd, 2024|03-Jul-24|Wed, 3 Jul 2024|2024-07-03 08:30:00"
    "|2024-07-03T08:30:00+08:00|7月3日|3/7/2024 2:05 PM"
    "|2024年7月3日 星期三|2024年7月3日9时30分".split("|"),
)
def test_a_day(cell):
    assert read_date(cell, "dmy", 2024) == period("2024-07-03", "2024-07-03")


@pytest.mark.parametrize(
    "cell", ["2024年7月", "2024-07", "202407", "July 2024", "Jul-24", "07/2024"]
)
def test_a_month(cell):
    assert read_date(cell) == JULY


@pytest.mark.parametrize("cell", ["01/02/2024", "7月3日", "2024-13-01", "2024-02-30", "soon"])
def test_an_unclear_date_is_refused(cell):
    with pytest.raises(ValueError, match=r"\w"):
        read_date(cell)


def test_other_dates_show_the_order():
    assert shown_order(["01/02/2024", "25/02/2024"]) == "dmy"
    assert shown_order(["01/02/2024", "2/25/2024"]) == "mdy"
    assert shown_order(["25/02/2024", "2/25/2024"]) is None


@pytest.mark.parametrize(
    ("text", "dated", "first", "last"),
    [
        ("inspect the roof next month", DECEMBER, "2025-01-01", "2025-01-31"),
        ("下月检查屋面", DECEMBER, "2025-01-01", "2025-01-31"),
        ("1月份检查屋面", DECEMBER, "2025-01-01", "2025-01-31"),
        ("下周检查", DECEMBER, "2024-12-23", "2024-12-29"),
        ("本月检查", JULY, "2024-07-01", "2024-07-31"),
        ("7月10日前检查", JULY, "2024-07-01", "2024-07-10"),
        ("15日前检查", JULY, "2024-07-01", "2024-07-15"),
        ("7月3日至9日检查", JULY, "2024-07-03", "2024-07-09"),
        ("7月3日前往车站", JULY, "2024-07-01", "2024-07-31"),
        ("8月下旬检查", JULY, "2024-08-21", "2024-08-31"),
        ("三季度检查", JULY, "2024-07-01", "2024-09-30"),
        ("check by 10 august", JULY, "2024-07-01", "2024-08-10"),
        ("check from 3 to 9 july", JULY, "2024-07-03", "2024-07-09"),
        ("check in august", JULY, "2024-08-01", "2024-08-31"),
        ("2025年3月检查", None, "2025-03-01", "2025-03-31"),
    ],
)
def test_periods_in_text(text, dated, first, last):
    assert read_period(text, dated) == period(first, last)


@pytest.mark.parametrize(
    "text", ["月底前检查3号月台", "检查3月台", "pump 3 may leak", "13月检查", "检查上月问题"]
)
def test_text_that_sets_no_period(text):
    assert read_period(text, JULY) is None


@pytest.mark.parametrize(
    ("text", "required"),
    [
        ("不少于2次", 2), ("每周两次", 8), ("每月三次", 3), ("每天巡查", 31),
        ("每半月一次", 2), ("2次/周", 8),
        ("twice a week", 8), ("at least 3 times", 3), ("weekly", 4), ("every friday", 4),
        ("every two weeks", 2), ("every weekday", 23), ("添乘g102次列车1次", 1),
    ],
)  # fmt: skip
def test_quotas(text, required):
    assert read_quota(text).required(JULY) == required


def test_one_busy_week_does_not_make_up_for_the_others():
    assert Quota(2, 7).counted([date(2024, 7, day) for day in (1, 2, 3, 4, 8)]) == 3


def test_the_grammar_never_fails_in_another_way():
    draw = random.Random(0)
    pieces = [*"017十两年月日前至每次周下-/", *"31 99 2024 9999 上旬 july by to every next".split()]
    for _ in range(3000):
        text = draw.choice(["", " "]).join(draw.choices(pieces, k=draw.randint(1, 6)))
        found = read_period(text, DECEMBER)
        assert found is None or found.first <= found.last
        assert (read_quota(text) or Quota()).required(JULY) >= 0
        try:
            day = read_date(text, "dmy", 2024)
        except ValueError:
            continue
        assert day.first <= day.last
