"""How each kind of job reads its inputs once, and matches them as its own command does."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxmatch.alignment.result import Alignment
from jaxmatch.batch.chunks import Chunk
from jaxmatch.batch.jobs import Input, Job
from jaxmatch.batch.shelf import Shelf
from jaxmatch.runtime.errors import InputError, file_errors

if TYPE_CHECKING:
    from jaxmatch.process.profiles import Profile

Work = Callable[[], list[Alignment | InputError]]
"""Matches a chunk whose inputs are ready: a result or an error for each job."""


def attempt(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """The result, or the error as a value. An error among `args` is passed on."""
    for each in args:
        if isinstance(each, InputError):
            return each
    try:
        return function(*args, **options)
    except InputError as error:
        return InputError(str(error))  # Without the traceback, which holds on to the inputs.
    except Exception as error:  # Not even a fault of ours in one row may stop the others.
        return InputError(f"{type(error).__name__}: {error}")


def _read_sides(
    chunk: Chunk, shelf: Shelf, *readers: Callable[[str], Any], how: tuple[Any, Any]
) -> list[tuple[Any, ...]]:
    """Each job's source and target, or why it cannot be read. `how` tells two readers apart."""

    def read(file: Input, reader: Callable[[str], Any]) -> Any:
        found = reader(file.path)
        with file_errors(file.path):
            status = Path(file.path).stat()
        if (status.st_size, status.st_mtime_ns) != (file.size, file.modified):
            raise InputError(f"{file.path}: changed while the batch ran; run it again")
        return found

    reader_of = dict(zip(how, readers, strict=True))
    keys = [((job.source, how[0]), (job.target, how[1])) for job in chunk.jobs]
    found = shelf.fetch(
        [key for pair in keys for key in pair],
        lambda missing: [attempt(read, file, reader_of[way]) for file, way in missing],
        lambda key: key[0].path in chunk.shared,
    )
    return [(found[source], found[target]) for source, target in keys]


def _each(chunk: Chunk, sides: list[tuple[Any, ...]], match: Callable[..., Alignment]) -> Work:
    return lambda: [attempt(match, job, *pair) for job, pair in zip(chunk.jobs, sides, strict=True)]


def prepare_processes(chunk: Chunk, shelf: Shelf) -> Work:
    from jaxmatch.alignment.decisions import read_decisions
    from jaxmatch.process.matching import Matcher
    from jaxmatch.process.profiles import Profile
    from jaxmatch.process.settings import Settings, Training

    options = dict(chunk.jobs[0].options)
    known, rejected, encoding = (options.pop(o, None) for o in ("known", "rejected", "encoding"))
    encoder = str(options.pop("encoder", "auto"))
    training = {o: options.pop(o) for o in ("alpha", "dimension", "epochs") if o in options}
    matcher = attempt(lambda: Matcher(**options, settings=Settings(training=Training(**training))))
    if isinstance(matcher, InputError):
        return lambda: [matcher] * len(chunk.jobs)

    def match(job: Job, *profiles: Profile) -> Alignment:
        named = [
            each
            if each.model.name == name
            else Profile(replace(each.model, name=name), each.meanings)
            for each, name in zip(profiles, job.names, strict=True)
        ]
        decisions = read_decisions(
            [each.model.entities for each in named], known, rejected, encoding
        )
        return matcher.match(named, decisions, None)

    return _each(chunk, list(_profiles(chunk, shelf, encoder, encoding)), match)


def _profiles(
    chunk: Chunk, shelf: Shelf, encoder: str, encoding: str | None
) -> Iterator[tuple[Any, ...]]:
    """Each job's two profiles. All new labels of the chunk go through an encoder together."""
    from jaxmatch.labels.pretrained import ENGLISH, MULTILINGUAL, default_encoder
    from jaxmatch.process.readers import read_model

    def read(path: str) -> Any:
        model = read_model(path, encoding=encoding)
        return model, default_encoder(model.entities.labels) != ENGLISH

    sides = _read_sides(chunk, shelf, read, read, how=(("process", encoding),) * 2)
    models, chosen = {}, []
    for job, pair in zip(chunk.jobs, sides, strict=True):
        name = attempt(lambda a, b: MULTILINGUAL if a[1] or b[1] else ENGLISH, *pair)
        chosen.append(name if encoder == "auto" or isinstance(name, InputError) else encoder)
        if not isinstance(name, InputError):
            for file, (model, _) in zip((job.source, job.target), pair, strict=True):
                models[file, encoding, chosen[-1]] = model

    def encode(missing: list[tuple[Input, str | None, str]]) -> list[Any]:
        made: dict[Any, Any] = {}
        for name in dict.fromkeys(key[2] for key in missing):
            keys = [key for key in missing if key[2] == name]
            found = attempt(_encode, [models[key] for key in keys], name)
            failed = isinstance(found, InputError)
            made.update(zip(keys, [found] * len(keys) if failed else found, strict=True))
        return [made[key] for key in missing]

    profiles = shelf.fetch(models, encode, lambda key: key[0].path in chunk.shared)
    for job, name in zip(chunk.jobs, chosen, strict=True):
        yield tuple(profiles.get((file, encoding, name), name) for file in (job.source, job.target))


def _encode(models: list[Any], name: str) -> "list[Profile]":
    from jaxmatch.labels.encoder import choose_encoder
    from jaxmatch.process.profiles import profile_models

    profiles = profile_models(models, choose_encoder(name))
    for profile in filter(len, profiles):
        for cached in ("stems", "lanes", "positions", "neighbours"):
            getattr(profile, cached)
    return profiles


def prepare_ontologies(chunk: Chunk, shelf: Shelf) -> Work:
    from jaxmatch.ontology.matching import match_ontologies
    from jaxmatch.ontology.readers import read_ontology

    options = dict(chunk.jobs[0].options)
    read = partial(read_ontology, encoding=options.get("encoding"))
    how = "ontology", options.get("encoding")
    background = _option_file(shelf, options.pop("background", None), read, how)

    def match(job: Job, outside: Any, *sides: Any) -> Alignment:
        named = (replace(each, name=name) for each, name in zip(sides, job.names, strict=True))
        return match_ontologies(*named, background=outside, **options)

    sides = _read_sides(chunk, shelf, read, read, how=(how, how))
    return _each(chunk, [(background, *pair) for pair in sides], match)


def prepare_records(chunk: Chunk, shelf: Shelf) -> Work:
    from jaxmatch.records.matching import match_records
    from jaxmatch.records.sheets import read_side

    options = dict(chunk.jobs[0].options)
    encoding = options.get("encoding")
    plans = "plans", options.pop("plan_columns", ()), encoding
    log = "log", options.pop("log_columns", ()), encoding
    readers = (
        partial(read_side, role=role, named=dict(named), encoding=encoding)
        for role, named, _ in (plans, log)
    )
    models = [
        _option_file(shelf, options.pop(name, default), partial(_records_model, name), name)
        for name, default in (("tagger", "starter"), ("hownet", None))
    ]

    def match(job: Job, tagger: Any, hownet: Any, *sides: Any) -> Alignment:
        return match_records(*sides, tagger=tagger, hownet=hownet, **options)

    sides = _read_sides(chunk, shelf, *readers, how=(plans, log))
    return _each(chunk, [(*models, *pair) for pair in sides], match)


def _records_model(option: str, path: Path) -> Any:
    from jaxmatch import records

    return (records.Tagger if option == "tagger" else records.HowNet).load(path)


def _option_file(shelf: Shelf, value: Any, read: Callable[[Path], Any], how: Any) -> Any:
    """What an option's file holds. It stays in memory for as long as chunk after chunk needs it."""
    if not isinstance(value, Path):
        return value
    key = value, how
    return shelf.fetch([key], lambda _: [attempt(read, value)], lambda _: False)[key]


PREPARE = {"process": prepare_processes, "ontology": prepare_ontologies, "records": prepare_records}
