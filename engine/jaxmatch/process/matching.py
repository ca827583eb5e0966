"""The walk from process models to their alignment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from jaxmatch.alignment.candidates import every_pair
from jaxmatch.alignment.decisions import Decisions, read_decisions
from jaxmatch.alignment.result import COLUMNS, Alignment
from jaxmatch.alignment.selection import Cardinality, check_selection, select
from jaxmatch.labels.encoder import choose_encoder
from jaxmatch.process.collection import Collection, gatherings
from jaxmatch.process.methods import (
    Pair,
    Scored,
    evidence_names,
    learn_collections,
    score_collection,
)
from jaxmatch.process.model import Source
from jaxmatch.process.profiles import Profile, profile_models
from jaxmatch.process.readers import read_models
from jaxmatch.process.settings import METHODS, PAPER_METHODS, THRESHOLDS, Settings
from jaxmatch.runtime.blas import one_blas_thread
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.progress import note, progress
from jaxmatch.runtime.tiles import spread

SHARING_ACTIVITIES = 128


def match_processes(
    *models: Source | Iterable[Source],
    method: str = "auto",
    known: Any = None,
    rejected: Any = None,
    threshold: float | None = None,
    top_k: int | None = None,
    cardinality: Cardinality | None = None,
    encoder: StrPath | None = "auto",
    encoding: str | None = None,
    device: str | None = None,
    seed: int = 0,
    settings: Settings | None = None,
) -> Alignment:
    """Match the activities of two process models, or of every two in a collection.

    Args:
        models: BPMN, PNML, PTML or EPML files, folders of them, `ProcessModel`s, or lists of these.
        method: "auto", "labels", or the paper's "direct", "translation" or "linear".
        known, rejected: Decided pairs: a file, a folder, an alignment, a table or tuples of ids.
        threshold: The lowest score kept.
        top_k: List each source activity's best candidates instead.
        cardinality: "1:1", "1:n", "n:1" or "m:n".
        encoder: A sentence encoder's name or folder, "none", or "auto" to choose by language.
    """
    matcher = Matcher(method, threshold, top_k, cardinality, seed, settings or Settings())
    with using(device):
        read = read_models(_flattened(models), encoding)
        if len(read) < 2:
            raise InputError(f"matching needs two models or more, but got {len(read)}")
        decisions = read_decisions([each.entities for each in read], known, rejected, encoding)
        chosen = choose_encoder(encoder, *(each.entities.labels for each in read))
        profiles = profile_models(read, chosen)
        found = matcher.match(profiles, decisions, chosen.name if chosen else None)
    return replace(found, inputs=tuple(read))


@dataclass(frozen=True)
class Matcher:
    """A method with its options, for models that are already read and profiled."""

    method: str = "auto"
    threshold: float | None = None
    top_k: int | None = None
    cardinality: Cardinality | None = None
    seed: int = 0
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        check_selection(self.threshold, self.top_k, self.cardinality or "m:n")

    # Threads change how BLAS rounds, and a result must not depend on the cores at hand.
    @one_blas_thread()
    def match(
        self, profiles: Sequence[Profile], decisions: Mapping[Pair, Decisions], encoder: str | None
    ) -> Alignment:
        def meet(meeting: tuple[list[int], list[Pair]]) -> dict[Pair, Alignment | None]:
            members, pairs = meeting
            models, at = Collection([profiles[i] for i in members]), members.index
            decided = {
                (a, b): decisions[i, j]
                for a, i in enumerate(members)
                for b, j in enumerate(members)
                if (i, j) in decisions
            }
            local = [(at(i), at(j)) for i, j in pairs]
            scored = score_collection(models, local, decided, self.method, self.settings, self.seed)
            return {
                pair: self._select(models, scored, each, decided.get(each, Decisions()))
                for pair, each in zip(pairs, local, strict=True)
            }

        meetings = list(gatherings([len(each) for each in profiles]))
        parts: dict[Pair, Alignment | None] = {}
        with progress("Matching models", sum(len(pairs) for _, pairs in meetings)) as advance:
            for found in spread(meet, meetings):
                parts |= found
                advance(len(found))
        if self.method in PAPER_METHODS:
            self._explain_anchors(parts, decisions)
        header = Alignment({name: [] for name in (*COLUMNS, *self._evidence)})
        ordered = (part for pair in sorted(parts) if (part := parts[pair]))
        return Alignment.join([header, *ordered], method=self.method, encoder=encoder or "none")

    @one_blas_thread()
    def match_together(
        self, pairs: Sequence[tuple[Sequence[Profile], Mapping[Pair, Decisions]]]
    ) -> dict[int, Alignment]:
        """By position, `match`'s rows for those unrelated pairs that gain from sharing a call.

        These are small pairs with anchors, under one of the paper's methods.
        """
        if self.method not in PAPER_METHODS:
            return {}
        small = {
            number: (Collection(profiles), [(0, 1)], decisions)
            for number, (profiles, decisions) in enumerate(pairs)
            if all(0 < len(each) <= SHARING_ACTIVITIES for each in profiles)
        }
        learned = learn_collections(list(small.values()), self.method, self.settings, self.seed)
        found = {
            number: self._select(models, scored, (0, 1), decisions.get((0, 1), Decisions()))
            for (number, (models, _, decisions)), scored in zip(small.items(), learned, strict=True)
        }
        return {number: each for number, each in found.items() if each is not None}

    @property
    def _evidence(self) -> tuple[str, ...]:
        return evidence_names(self.method, self.settings)

    def _select(
        self, models: Collection, scored: Scored, pair: Pair, decided: Decisions
    ) -> Alignment | None:
        cell = models.blocks[pair[0]], models.blocks[pair[1]]
        candidates = every_pair(scored.scores[cell])
        if np.isnan(candidates.scores[0]):
            return None
        default = 0 if self.top_k else THRESHOLDS.get(self.method, 0)
        known = candidates.among(decided.known)
        chosen = select(
            candidates,
            self.cardinality or {"auto": "m:n", "labels": "1:1"}.get(self.method, "n:1"),  # type: ignore[arg-type]
            default if self.threshold is None else self.threshold,
            top_k=self.top_k,
            known=known,
            rejected=candidates.among(decided.rejected),
        )
        matches = candidates.take(chosen)
        evidence = {name: scored.evidence[name][cell][matches[:2]] for name in self._evidence}
        source, target = (models.profiles[each].model.entities for each in pair)
        return Alignment.between(source, target, matches, evidence, known[chosen])

    def _explain_anchors(
        self, parts: Mapping[Pair, Alignment | None], decisions: Mapping[Pair, Decisions]
    ) -> None:
        untrained = sum(part is None for part in parts.values())
        if parts and untrained == len(parts):
            raise InputError(
                f"the {self.method} method learns from known pairs, but none is given and no two "
                "labels are alike enough to stand in; give --known, or use --method auto"
            )
        if guessed := len(parts) - untrained - sum(len(d.known) > 0 for d in decisions.values()):
            note(f"No known pairs for {guessed:,} pairs of models: label anchors stand in")
        if untrained:
            note(f"{untrained:,} pairs of models have no anchors either, and were not matched")


def _flattened(models: Iterable[Source | Iterable[Source]]) -> list[Source]:
    return [
        one
        for each in models
        for one in (each if isinstance(each, Iterable) and not isinstance(each, str) else [each])
    ]
