"""XML, read without the network or external entities, and with libxml2's caps on expansion."""

import re
from typing import TypeAlias

from lxml import etree

from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.text import decode, read_bytes

Element: TypeAlias = etree._Element

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_xml(path: StrPath, encoding: str | None = None) -> Element:
    return parse_xml(read_bytes(path), path, encoding)


def parse_xml(data: bytes, origin: StrPath, encoding: str | None = None) -> Element:
    """The root element. `encoding` overrules the one that the document declares."""
    if encoding:
        data = decode(data, origin, encoding).encode()
    # Vendors declare namespaces that are not valid URIs. Recovery mode lets those pass, and the
    # log is searched for every other fault.
    parser = etree.XMLParser(
        encoding="utf-8" if encoding else None,
        resolve_entities="internal",
        no_network=True,
        recover=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    # Editors and web pages leave blank lines above the declaration.
    blank = 0 if data[1:2] == b"\0" else len(data[:256]) - len(data[:256].lstrip())
    try:
        root = etree.fromstring(data[blank:], parser)
    except etree.XMLSyntaxError:
        root = None
    for fault in parser.error_log:
        if fault.level >= etree.ErrorLevels.ERROR and fault.type_name != "WAR_NS_URI":
            line = fault.line + data[:blank].count(b"\n")
            hint = "; give --encoding" if "ENCODING" in fault.type_name else ""
            # Its messages go on to name switches of the C library.
            cause = re.split(", (?:use XML_|see xml)", fault.message.strip())[0]
            raise InputError(f"{origin}, line {line}: not well-formed XML: {cause}{hint}")
    if root is None:
        raise InputError(f"{origin}: holds no XML")
    return root


def local_name(element: Element) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def xml_text(text: str) -> str:
    """`text` with a space for each character that XML cannot hold."""
    return _ILLEGAL.sub(" ", text)
