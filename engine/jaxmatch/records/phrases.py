"""The grammar of plans and records, in Chinese and English: times, quotas, numbers, denials.

The patterns read folded text (see `segmenting`). Every English one begins by taking the character
before its first word, which lets the search skip the insides of words.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

HAN_DIGITS = "〇零一二两三四五六七八九十百"
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
NUMBER_WORDS = {"once": 1, "twice": 2, "thrice": 3, "twenty": 20} | {
    word: value for words in (_NUMBERS, _ORDINALS) for value, word in enumerate(words.split(), 1)
}
ORDINAL = rf"(?:{_ORDINALS.replace(' ', '|')}|\d+(?:st|nd|rd|th))"
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! (?:be|have|not|need|leak"
    "|fail|require|cause)\\b)|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
NUMERAL = rf"(?:\d{{1,9}}|[{HAN_DIGITS}]{{1,6}})"
COUNT = rf"(?:\d{{1,9}}|{_NUMBERS.replace(' ', '|')}|twenty)"
DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SPELL = "(?:day|week|month|quarter|year|shift|morning|afternoon|evening|night|fortnight|weekday)"
_EDGE = r"[^a-z0-9]"
_END = "(?![a-z0-9])"


class Phrase(NamedTuple):
    """A pattern for each language; `first` lists the characters that a Chinese one starts with."""

    first: str
    chinese: str
    english: str

    def find(self, text: str, chinese: bool, english: bool) -> Iterator[tuple[int, int]]:
        """The start and end of each occurrence."""
        if chinese:
            yield from map(re.Match.span, _compiled(f"(?=[{self.first}])(?:{self.chinese})")(text))
        if english:
            for found in _compiled(f"{_EDGE}(?:{self.english}){_END}")(f"\n{text}"):
                yield found.start(), found.end() - 1


@cache
def _compiled(pattern: str) -> Callable[[str], Iterator[re.Match[str]]]:
    return re.compile(pattern, re.ASCII).finditer


_NUMERIC_TIME = (
    r"(?:19|20)\d\d[-/.][01]?\d(?:[-/.][0-3]?\d)?|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d"
    r"|[0-2]?\d:[0-5]\d(?::\d\d)?"
)
_TO_DAY = rf"(?:[-~至到](?:{NUMERAL}月)?{NUMERAL}[日号])"
TIME = Phrase(
    rf"0-9{HAN_DIGITS}本当下上次每今昨明中早晚夜凌傍月年周星第季",
    rf"(?:{_NUMERIC_TIME}|\d{{4}}年度?|{NUMERAL}月份?(?:{NUMERAL}(?:{_TO_DAY}"
    rf"|[日号]{_TO_DAY}?))?(?!台)"
    rf"|\d\d?日{_TO_DAY}?(?!常)|\d\d?[点时](?:\d\d?分|半|许)?|第?{NUMERAL}季度"
    rf"|(?:[本当下上次]|每隔?{NUMERAL}?)(?:个?月(?!台)|个?星期|周|季度?|半[月年])"
    rf"|每{NUMERAL}?(?:[天日班年旬晚]|个?工作日)"
    r"|(?:(?<=[本下上每])|(?<![\u4e00-\u9fff]))(?:周|星期)[一二三四五六日天]"
    r"|(?<=周)[一二三四五六日](?![次号遍])"
    r"|[今昨明当][天日晚]|[本今]年度?|[上中下]午|[早晚]上|夜[间里]|凌晨|傍晚|[早晚](?=\d)"
    r"|[上中下]旬"
    r"|[月年季][底初末]|月[中内]|(?<=月)[底初末])(?:之?前(?![往台厅])|以前|之?内(?![科部蒙]))?",
    rf"{_NUMERIC_TIME}|{DAY} (?:of )?{MONTH}(?:,? \d{{4}})?|{MONTH}\.? (?:\d{{4}}"
    rf"|{DAY}(?:,? \d{{4}})?)"
    rf"|(?:in|by|for|during|of|until|before) {MONTH}|(?<=on )[0-3]?\d/[0-3]?\d"
    r"|\d\d?(?:\.\d\d)? ?[ap]m"
    rf"|(?:by|before|on) the \d\d?(?:st|nd|rd|th)(?! floor| level)|(?:in|during|by|of) q[1-4]"
    rf"|(?:this|next|last|every|each|per|a|in the|at) (?:other |{COUNT} )?(?:{_SPELL}"
    rf"|{_WEEKDAY})s?(?:'s)?"
    rf"|(?:the )?end of (?:the )?{_SPELL}|{_SPELL}[- ]end|{_WEEKDAY}s?|to(?:day|night"
    r"|morrow)|yesterday"
    r"|daily|(?:bi)?weekly|fortnightly|monthly|quarterly|yearly|annually|overnight"
    r"|morning|afternoon",
)
AMOUNT = Phrase(
    f"0-9{HAN_DIGITS}不至最共",
    rf"(?:不[少低]于|至少|最少|共计?)(?:[\d.]+|{NUMERAL})[次遍趟回]?"
    rf"|(?<![a-z\d.-])(?:\d[\d.]*+|{NUMERAL}) ?余?"
    r"(?:[次遍趟]"
    r"|[处个台项件只名人位份张辆根条支把块起家户株棵盏枚套间瓶箱亩堂场批度米吨升克秒天%℃°]"
    r"(?<!\d{3}[间台])(?<!一起)|分钟|小时|公里|千米|[厘毫]米|公斤|平方米?|欧姆?|兆帕)(?:以上)?",
    rf"(?:(?:at least|no (?:fewer|less) than|a minimum of|minimum|min\.?) )?"
    rf"(?:once|twice|thrice|{COUNT} ?(?:times?|x)(?! ?\d))|at least {COUNT}"
    rf"|(?:\d[\d.,]*+|{COUNT}) ?(?:%|°[cf]?|min(?:ute)?s?|hours?|hrs?|seconds|days|weeks"
    r"|months|ppm|psi|bar"
    r"|[km]pa|kg|mm|km|metres|meters|litres|liters|degrees|ohms?|volts?|people)|\d+\.\d+ [a-z]",
)
_DOING = "进行|开展|完成|执行|实施|举行|召开|组织|安排|做|去|前往|进入|到达|到场|成行|开成|来得及"
NOT_DONE = Phrase(
    "未没无取推延改顺暂搁中不来下忘漏",
    rf"(?:未|没有?|无法|不能)(?:能够?|及时?|再|按计划|按期|按时|如期|予)?(?:{_DOING}"
    r"|对(?![齐准接])|在(?!岗)|到(?![位期货]))"
    r"|没有?(?:时间|空|顾|赶上)|无暇|忘[了记]|漏[检查做巡](?![测验查视])"
    r"|未能|没能|来不及|取消|推迟|推后|延期|延后|改期|顺延|暂缓|暂停|搁置|中止"
    r"|改[到至在天日]|改为?[下明]|下次再",
    r"(?:(?:not|never|\w+n't)(?: yet| been| be| able to| get to| manage to)*|unable to|failed to) "
    r"(?:done|do|complete|completed|finish|finished|carry|carried|perform|performed"
    r"|conduct|conducted"
    r"|held|hold|made|make it|possible|start|started|take place|happen|go|get|access"
    r"|enter|attend|reach"
    r"|manage|have time|have a chance|got round|got to|been able"
    r"|undertaken|delivered|attempted|proceed)|cancell?ed|postponed|deferred|rescheduled"
    r"|skipped|missed"
    r"|(?:inspection|check|test|audit|visit|work|task|drill|training)s?:? (?:is |was |still )*"
    r"(?:pending|overdue|outstanding|delayed|incomplete)"
    r"|called off|put off|pushed back|on hold|aborted|abandoned|no access|no time"
    r"|out of time|forgot"
    r"|(?:moved|delayed|pushed) (?:to|until) (?:next|tomorrow|\w+day)|(?:still|is"
    r"|remains) (?:outstanding|pending)",
)
INTENDED = Phrase(
    "计原拟准打将预待明下",
    r"(?<![按照据])计划(?=[于在对到去下明今本])|原计划|原定|原本"
    r"|拟(?![定订稿])(?<![模虚草]拟)|打算|将于|预计"
    r"|准备(?=[于在对到去下明]|检查|巡|开展|进行)|明[天日]|下个?[周月]",
    r"will|yet to|(?:plan|planned|planning|intend|intended|meant|supposed|going|needs?) to"
    r"|(?:is|are|still) to be|(?:scheduled|planned|booked) for|tomorrow|next (?:week|month)",
)
DENIAL = Phrase(
    "未没无待不",
    r"(?:未|没有?)(?!有|发现|发生|见|出现|查[见到出]|检出|按|问题|异常)(?:能|及时?)?|无法"
    r"|不能|(?<![接招对])待",
    r"(?:not|never|\w+n't|unable|failed to)(?! (?:find|see|found|seen|detect|observe"
    r"|show))|no(?= [a-z])",
)
FINDING = Phrase("发查", "发现|查出", "found|noted|noticed|discovered")
REASON = Phrase(
    "因由受",
    r"(?:(?<!原)因为?|由于|受(?=[^,。;\n]{1,12}影响))[^,。;\n未没无取推延改顺暂]{0,24}",
    r"(?:because|due to|owing to|as a result of)[^,.;\n]{0,80}",
)

NUMBERING = re.compile(
    r"[\n ,;。:!.](?:\(\d\d?\)|\([一二三四五六七八九十]\)"
    r"|[一二三四五六七八九十]、(?![一二三四五六七八九十])"
    r"|\d\d?[、)](?![\d#])|\d\d?\.(?!\d(?!\d*[号#月]))|[•●▪] ?)|.\(\d\d?\)(?![号#])|(?s:.)[①-⑳⑴-⒛]",
    re.ASCII,
)
"""What starts a listed task, with the character before it."""
ABBREVIATION = re.compile(
    r"\.(?:(?<=\b[a-z]\.)(?=[a-z]\.)|(?<=\.[a-z]\.)|(?<=\b(?:no|st|rd|dr|mr|ms|mt|ft|fl"
    r"|rm|cu|oz)\.)"
    r"|(?<=\b(?:ave|apt|mrs|nos|min|max|ref|etc|inc|ltd)\.)|(?<=\b(?:bldg|dept|temp)\.)"
    r"|(?<=approx\.))",
    re.ASCII,
)
_UNITS = "号楼|号线|单元|[栋幢座楼层期弄组]"
_NAMED = "号#区车厂库站线段队班院病食水矿井泵机炉道路街巷村标分工仓舍级采变中冷教"
MARK = re.compile(
    rf"(?:(?<![a-z\d])(?:\d{{1,3}}号?(?:[~至到]| to )\d{{1,3}}"
    r"|(?:[a-z]{1,3}-|[a-z]*+)\d[a-z\d]*+(?:[-.+]\d[a-z\d]*+|-[a-z]\b)*)"
    rf"|(?=[第{HAN_DIGITS}])(?:第{NUMERAL}|(?<![统唯万逐同])(?!两){NUMERAL}"
    rf"(?:号?[至到]{NUMERAL})?(?=[{_NAMED}、和]|{_UNITS})))(?:{_UNITS})?",
    re.ASCII,
)
"""A number, a range or a code that may name something, with the unit of a Chinese address."""
_UNIT_NAMES = {"号楼": "栋", "幢": "栋", "座": "栋", "楼": "层", "f": "层"}


class Mark(NamedTuple):
    """A code's letters and digits if it has letters; the numbers it covers, or -1; its unit."""

    code: str
    low: int
    high: int
    unit: str


def read_mark(text: str) -> Mark:
    """Take apart 3, 三楼, 1-5, third, P-101 or B."""
    body, unit = re.fullmatch(rf"第?(.+?)((?:{_UNITS}|(?<=\d)f)?)", text).groups()  # type: ignore[union-attr]
    unit = _UNIT_NAMES.get(unit, unit)
    if body in NUMBER_WORDS or re.fullmatch(f"{NUMERAL}|{ORDINAL}", body):
        return Mark("", number(body), number(body), unit)
    if ends := re.fullmatch(rf"({NUMERAL})号?(?:[-~至到]| to )({NUMERAL})", body):
        low, high = map(number, ends.groups())
        if low < high and ("-" not in body or high <= low + 20):
            return Mark("", low, high, unit)
    pieces = [piece.lstrip("0") or "0" for piece in re.findall(r"\d+|[^\W\d]+", body)]
    digits = [piece for piece in pieces if piece.isdecimal()]
    value = number(digits[0]) if len(digits) == 1 and len(digits[0]) < 10 else -1
    return Mark(" ".join(pieces), value, value, unit)


def number(text: str) -> int:
    """The value of 12, 十二, 一〇三, twelve, twelfth or 12th."""
    if text in NUMBER_WORDS:
        return NUMBER_WORDS[text]
    if digits := re.search("[0-9]+", text):
        return int(digits[0][:9])
    total = last = 0
    for character in text:
        if character in "十百":
            total, last = total + max(last, 1) * (10 if character == "十" else 100), 0
        else:
            last = 10 * last + max(0, "一二三四五六七八九".find(character.replace("两", "二")) + 1)
    return total + last
