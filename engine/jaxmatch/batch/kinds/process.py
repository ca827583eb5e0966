"""Process rows: each model is read, encoded and profiled once."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from jaxmatch.alignment.decisions import read_decisions
from jaxmatch.alignment.result import Alignment
from jaxmatch.batch.chunks import Chunk
from jaxmatch.batch.jobs import Input, Job
from jaxmatch.batch.kinds.reading import Work, attempt, read_sides
from jaxmatch.batch.shelf import Shelf
from jaxmatch.labels.encoder import choose_encoder
from jaxmatch.labels.pretrained import ENGLISH, MULTILINGUAL, default_encoder
from jaxmatch.process.matching import Matcher
from jaxmatch.process.profiles import Profile, profile_models
from jaxmatch.process.readers import read_model
from jaxmatch.process.settings import Settings, Training
from jaxmatch.runtime.errors import InputError


def prepare(chunk: Chunk, shelf: Shelf) -> Work:
    options = dict(chunk.jobs[0].options)
    known, rejected, encoding = (options.pop(o, None) for o in ("known", "rejected", "encoding"))
    encoder = str(options.pop("encoder", "auto"))
    training = {o: options.pop(o) for o in ("alpha", "dimension", "epochs") if o in options}
    matcher = attempt(lambda: Matcher(**options, settings=Settings(training=Training(**training))))
    if isinstance(matcher, InputError):
        return lambda: [matcher] * len(chunk.jobs)

    def pose(job: Job, *profiles: Profile) -> tuple[list[Profile], Any]:
        named = list(map(_renamed, profiles, job.names))
        sides = [each.model.entities for each in named]
        return named, read_decisions(sides, known, rejected, encoding)

    profiles = _profiles(chunk, shelf, encoder, encoding)
    posed = [attempt(pose, job, *pair) for job, pair in zip(chunk.jobs, profiles, strict=True)]

    def work() -> list[Alignment | InputError]:
        sound = [number for number, each in enumerate(posed) if not isinstance(each, InputError)]
        found = attempt(matcher.match_together, [posed[number] for number in sound])
        done = {} if isinstance(found, InputError) else {sound[n]: found[n] for n in found}
        return [
            done[number] if number in done else attempt(lambda p: matcher.match(*p, None), each)
            for number, each in enumerate(posed)
        ]

    return work


def _renamed(profile: Profile, name: str) -> Profile:
    same = profile.model.name == name
    return profile if same else replace(profile, model=replace(profile.model, name=name))


def _profiles(
    chunk: Chunk, shelf: Shelf, encoder: str, encoding: str | None
) -> Iterator[tuple[Any, ...]]:
    """Each job's two profiles. All new labels of the chunk go through an encoder together."""

    def read(path: str) -> Any:
        model = read_model(path, encoding=encoding)
        return model, default_encoder(model.entities.labels) != ENGLISH

    sides = read_sides(chunk, shelf, read, read, how=(("process", encoding),) * 2)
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


def _encode(models: list[Any], name: str) -> list[Profile]:
    profiles = profile_models(models, choose_encoder(name))
    for profile in filter(len, profiles):
        for cached in ("stems", "lanes", "positions", "neighbours"):
            getattr(profile, cached)
    return profiles
