"""Ontology rows: each file is parsed once, and the vector cache encodes each name once."""

from dataclasses import replace
from functools import partial
from typing import Any

from jaxmatch.alignment.result import Alignment
from jaxmatch.batch.chunks import Chunk
from jaxmatch.batch.jobs import Job
from jaxmatch.batch.kinds.reading import Work, match_each, option_file, read_sides
from jaxmatch.batch.shelf import Shelf
from jaxmatch.ontology.matching import match_ontologies
from jaxmatch.ontology.readers import read_ontology


def prepare(chunk: Chunk, shelf: Shelf) -> Work:
    options = dict(chunk.jobs[0].options)
    read = partial(read_ontology, encoding=options.get("encoding"))
    how = "ontology", options.get("encoding")
    background = option_file(shelf, options.pop("background", None), read, how)

    def match(job: Job, outside: Any, *sides: Any) -> Alignment:
        named = (replace(each, name=name) for each, name in zip(sides, job.names, strict=True))
        return match_ontologies(*named, background=outside, **options)

    sides = read_sides(chunk, shelf, read, read, how=(how, how))
    return match_each(chunk, [(background, *pair) for pair in sides], match)
