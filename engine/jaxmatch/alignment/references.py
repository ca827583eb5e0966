"""How files refer to a pair of entities, and the one IRI that each reference stands for."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import quote, unquote

_IRI = re.compile(r"[a-zA-Z][\w+.-]*://|urn:|file:")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


class Reference(NamedTuple):
    name: str
    """The name of the entity's file; empty where only the id is given."""
    id: str

    @property
    def iri(self) -> str:
        """The id if it is an IRI, else `http://name#id`."""
        if _IRI.match(self.id):
            return re.sub(r'[\x00-\x20<>"{}|\\^`]', lambda bad: quote(bad[0]), self.id)
        return f"http://{quote(self.name)}#{quote(self.id, safe=':')}"

    @property
    def key(self) -> str:
        """Equal for all references to one entity, however its file's name is typed or escaped."""
        if not _IRI.match(self.id):
            return f"http://{_folded(self.name)}#{self.id}"
        space, mark, local = self.id.partition("#")
        return f"{_folded(unquote(space))}#{unquote(local)}" if mark else unquote(space)

    @property
    def bare(self) -> bool:
        """Whether the reference leaves open which file it means."""
        return not self.name and not _IRI.match(self.id)


class Pair(NamedTuple):
    source: Reference
    target: Reference
    known: bool = False
