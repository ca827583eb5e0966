"""Which activities of process models correspond."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.process.library import ProcessLibrary as ProcessLibrary
    from jaxmatch.process.matching import match_processes as match_processes
    from jaxmatch.process.model import Node as Node
    from jaxmatch.process.model import ProcessModel as ProcessModel
    from jaxmatch.process.model import Relation as Relation
    from jaxmatch.process.readers import read_model as read_model
    from jaxmatch.process.search import search_processes as search_processes

__getattr__ = exports(
    __name__,
    {
        "match_processes": "matching",
        "Node": "model",
        "ProcessLibrary": "library",
        "ProcessModel": "model",
        "Relation": "model",
        "read_model": "readers",
        "search_processes": "search",
    },
)
