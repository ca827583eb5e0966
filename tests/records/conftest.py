import pytest

from jaxmatch import match_records

TREE = """\
0 entity|实体 0
1 human|人 0
2 tool|用具 0
3 place|地方 0
4 signal|信号 2
5 event|事件 5
6 check|查 5
7 clean|洗 5
8 feature|特征 8
9 male|男 8
10 female|女 8
"""
GLOSSARY = """\
男人\tN\thuman|人,male|男
女人\tN\thuman|人,female|女
工人\tN\thuman|人,#tool|用具,content=check|查
机\tN\ttool|用具
机\tN\tevent|事件
信号\tN\tsignal|信号
车站\tN\tplace|地方,(station|站)
仓库\tN\tplace|地方,(store|库),#tool|用具
检查\tV\tcheck|查
查看\tV\tcheck|查
清洗\tV\tclean|洗
的\tSTRU\t{DeChinese|构助}
"""


@pytest.fixture
def lexicon(tmp_path):
    """A tiny lexicon of our own, in HowNet's classic format."""
    (tmp_path / "WHOLE.DAT").write_text(TREE, "utf-8")
    (tmp_path / "glossary.dat").write_text(GLOSSARY, "utf-8")
    return tmp_path


@pytest.fixture
def match():
    """Match rows given as texts or dicts; their ids are P0, P1… and R0, R1…"""

    def run(plans, log, **options):
        def rows(prefix, given):
            cells = (each if isinstance(each, dict) else {"text": each} for each in given)
            return [{"id": f"{prefix}{n}"} | each for n, each in enumerate(cells)]

        return match_records(rows("P", plans), rows("R", log), **{"encoder": "none"} | options)

    return run
