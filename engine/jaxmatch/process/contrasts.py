"""Labels that look alike and say different things: approve and reject, step 1 and step 2."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from jaxmatch.labels.normalise import stem

_OPPOSITES = [
    (
        "accept acceptance approve approval grant 批准 通过 同意 接受",
        "reject refuse decline deny 拒绝 驳回 否决",
    ),
    ("send sent 发送 寄送 发出", "receive receipt 接收 收到"),
    ("open start begin 打开 开始 启动", "close stop end 关闭 结束 停止"),
    ("create add 创建 新增 添加", "delete remove 删除 移除"),
    ("incoming inbound import 入库 导入", "outgoing outbound export 出库 导出"),
]
_NEGATIONS = frozenset("not no non 不 未 无".split())


def contrasts(labels: Sequence[Sequence[str]]) -> np.ndarray:
    """`[labels, labels]`: which of these lists of stems contradict each other."""
    sides = np.array(
        [[a.isdisjoint(label) - b.isdisjoint(label) for a, b in _stemmed()] for label in labels],
        np.float32,
    )
    crossing = np.maximum(sides, 0) @ np.maximum(-sides, 0).T
    negated = np.array([not _NEGATIONS.isdisjoint(label) for label in labels])
    # A negation and an opposite cancel out: "not approved" is "rejected".
    opposed = (crossing + crossing.T > 0) != (negated[:, None] != negated)
    # Numbers and letters name different steps only in labels that are otherwise the same.
    marks = _numbered([[word for word in label if _is_mark(word)] for label in labels])
    rests = _numbered([[word for word in label if not _is_mark(word)] for label in labels])
    renumbered = (rests[:, None] == rests) & (marks[:, None] != marks)
    return opposed | (renumbered & (marks[:, None] > 0) & (marks > 0))


@cache
def _stemmed() -> list[list[frozenset[str]]]:
    return [[frozenset(map(stem, words.split())) for words in pair] for pair in _OPPOSITES]


def _is_mark(word: str) -> bool:
    return word.isdecimal() or (len(word) == 1 and word.isascii())


def _numbered(lists: Sequence[Sequence[str]]) -> np.ndarray:
    """A number for each distinct list; zero for the empty one."""
    numbers: dict[tuple[str, ...], int] = {(): 0}
    return np.array([numbers.setdefault(tuple(each), len(numbers)) for each in lists])
