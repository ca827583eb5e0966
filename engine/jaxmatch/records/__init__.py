"""Plans against work records, with the tagger and the HowNet measure that the job is built on."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.records.decoding import decode as decode
    from jaxmatch.records.hownet.similarity import HowNet as HowNet
    from jaxmatch.records.matching import match_records as match_records
    from jaxmatch.records.settings import RecordSettings as RecordSettings
    from jaxmatch.records.settings import TaggerSettings as TaggerSettings
    from jaxmatch.records.summary import Summary as Summary
    from jaxmatch.records.tagging.corpus import read_tagged as read_tagged
    from jaxmatch.records.tagging.spans import Sentence as Sentence
    from jaxmatch.records.tagging.spans import Span as Span
    from jaxmatch.records.tagging.tagger import Tagger as Tagger

_MODULES = {
    "HowNet": "hownet.similarity",
    "RecordSettings": "settings",
    "Sentence": "tagging.spans",
    "Span": "tagging.spans",
    "Summary": "summary",
    "Tagger": "tagging.tagger",
    "TaggerSettings": "settings",
    "decode": "decoding",
    "match_records": "matching",
    "read_tagged": "tagging.corpus",
}
__all__ = list(_MODULES)
__getattr__ = exports(__name__, _MODULES)
