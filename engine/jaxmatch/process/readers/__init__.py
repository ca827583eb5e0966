"""Process models from BPMN, PNML, PTML and EPML files. The root element decides the notation."""

import os
from collections.abc import Sequence
from pathlib import Path

from jaxmatch.process.model import ProcessModel
from jaxmatch.process.readers.bpmn import read_bpmn
from jaxmatch.process.readers.epml import read_epml
from jaxmatch.process.readers.pnml import read_pnml
from jaxmatch.process.readers.ptml import read_ptml
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.folders import distinct_names, legible, list_files
from jaxmatch.runtime.progress import note, progress
from jaxmatch.runtime.text import read_bytes
from jaxmatch.runtime.xml import local_name, parse_xml

SUFFIXES = (".bpmn", ".bpmn2", ".pnml", ".ptml", ".epml", ".xml")
MAX_BYTES = 256 << 20
_READERS = {"definitions": read_bpmn, "pnml": read_pnml, "ptml": read_ptml, "epml": read_epml}


def read_model(path: StrPath, name: str | None = None, encoding: str | None = None) -> ProcessModel:
    root = parse_xml(read_bytes(path, MAX_BYTES), path, encoding)
    tag = local_name(root)
    if tag not in _READERS:
        raise InputError(f"{path}: not BPMN, PNML, PTML or EPML: its root element is <{tag}>")
    try:
        return _READERS[tag](root, name or legible(Path(path).stem))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_models(
    sources: Sequence[StrPath | ProcessModel], encoding: str | None = None
) -> list[ProcessModel]:
    """Two models in the order given; more of them each once, in name order."""
    found: list[Path | ProcessModel] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike | ProcessModel):
            raise InputError(f"a model is a path or a ProcessModel, not {type(source).__name__}")
        found += [source] if isinstance(source, ProcessModel) else list_files([source], SUFFIXES)
    paths = [each for each in found if isinstance(each, Path)]
    names = dict(zip(paths, distinct_names(paths), strict=True))
    models = []
    with progress("Reading models", len(found)) as advance:
        for each in found:
            model = read_model(each, names[each], encoding) if isinstance(each, Path) else each
            if not model.activities:
                note(f"{model.name}: has no named activity")
            models.append(model)
            advance()
    if len(models) <= 2:
        return models
    by_name = {model.name: model for model in models}
    for model in models:
        if by_name[model.name] != model:
            raise InputError(f"two different models are named {model.name!r}")
    return [by_name[name] for name in sorted(by_name)]
