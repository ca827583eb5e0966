"""Record rows: each table is parsed once, as are the tagger and HowNet."""

from functools import partial
from pathlib import Path
from typing import Any

from jaxmatch import records
from jaxmatch.alignment.result import Alignment
from jaxmatch.batch.chunks import Chunk
from jaxmatch.batch.jobs import Job
from jaxmatch.batch.kinds.reading import Work, match_each, option_file, read_sides
from jaxmatch.batch.shelf import Shelf
from jaxmatch.records.matching import match_records
from jaxmatch.records.sheets import read_side


def prepare(chunk: Chunk, shelf: Shelf) -> Work:
    options = dict(chunk.jobs[0].options)
    encoding = options.get("encoding")
    plans = "plans", options.pop("plan_columns", ()), encoding
    log = "log", options.pop("log_columns", ()), encoding
    readers = (
        partial(read_side, role=role, named=dict(named), encoding=encoding)
        for role, named, _ in (plans, log)
    )
    models = [
        option_file(shelf, options.pop(name, default), partial(_records_model, name), name)
        for name, default in (("tagger", "starter"), ("hownet", None))
    ]

    def match(job: Job, tagger: Any, hownet: Any, *sides: Any) -> Alignment:
        return match_records(*sides, tagger=tagger, hownet=hownet, **options)

    sides = read_sides(chunk, shelf, *readers, how=(plans, log))
    return match_each(chunk, [(*models, *pair) for pair in sides], match)


def _records_model(option: str, path: Path) -> Any:
    return (records.Tagger if option == "tagger" else records.HowNet).load(path)
