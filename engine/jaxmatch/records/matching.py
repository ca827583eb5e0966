"""`match_records`: read, split into tasks, compare, select, and count against the quotas."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.alignment.decisions import decisions_between
from jaxmatch.alignment.result import Alignment
from jaxmatch.alignment.selection import check_selection, select
from jaxmatch.labels.encoder import Encoder, choose_encoder
from jaxmatch.records.evidence import Examiner, Pairs
from jaxmatch.records.paper import paper_scores
from jaxmatch.records.plans import Plans, Roster, read_plans
from jaxmatch.records.scoring import agreements, contested, encoder_likeness, score
from jaxmatch.records.segmenting import batches
from jaxmatch.records.settings import DATE_ORDERS, RecordSettings
from jaxmatch.records.sheets import Sheet, claimed_rows, read_sheets
from jaxmatch.records.summary import Summary
from jaxmatch.records.tagging.tagger import Tagger
from jaxmatch.records.tasks import ROLES
from jaxmatch.records.wording import Wording
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.progress import progress
from jaxmatch.runtime.tiles import spread

if TYPE_CHECKING:
    from jaxmatch.records.hownet.similarity import HowNet

# HowNet calls whole families of words alike, so only its highest scores show synonyms.
HOWNET_SYNONYMS = 0.95
BATCH_CHARACTERS = 120_000


@dataclass(frozen=True, repr=False)
class RecordAlignment(Alignment):
    """The matches of plans (sources) and records (targets), with who did what they planned."""

    summary: Summary = field(kw_only=True)


def match_records(
    plans: Any,
    log: Any,
    *,
    method: str = RecordSettings.method,
    threshold: float | None = None,
    top_k: int | None = None,
    known: Any = None,
    rejected: Any = None,
    tagger: Tagger | StrPath | None = "starter",
    hownet: "HowNet | StrPath | None" = None,
    encoder: StrPath | None = "auto",
    plan_columns: Mapping[str, str] | None = None,
    log_columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    device: str | None = None,
) -> RecordAlignment:
    """Find the work records that fulfil each plan. The result's `summary` counts them by item.

    Args:
        plans, log: Files, data frames, dicts of columns or lists of dicts, with the columns `id`
            and `text`. Both may have `person`, `date` and `place`; plans `start`, `end` and
            `quota`; the log `plan_id`.
        method: "auto", or "hownet" for the paper's recipe, which needs `hownet`.
        known, rejected: Pairs that a person has decided.
        tagger: A `Tagger`, its file, "starter" or "none".
        hownet: A `HowNet` or its folder. The default method takes synonyms from it.
        encoder: A sentence encoder's name or folder, "auto" or "none".
        plan_columns, log_columns: Headings that are not the usual ones, as `{"text": "Summary"}`.
        date_order: "dmy", "mdy" or "ymd", where the dates do not show it.
    """
    settings = RecordSettings(method, threshold, top_k)
    check_selection(threshold, top_k)
    if date_order not in (None, *DATE_ORDERS):
        raise InputError(f"date_order must be one of {', '.join(DATE_ORDERS)}")
    if method == "hownet" and hownet is None:
        raise InputError("the method hownet needs --hownet FOLDER, with WHOLE.DAT and glossary.dat")
    planned, logged = read_sheets(plans, log, plan_columns, log_columns, date_order, encoding)
    decided = decisions_between(planned.entities, logged.entities, known, rejected, encoding)
    with using(device):
        finder, lexicon = _tagger(tagger), _hownet(hownet)
        items, texts, claims = (
            read_plans(planned, finder),
            logged.texts,
            claimed_rows(planned, logged),
        )
        model = choose_encoder(encoder if method == "auto" else None, planned.texts, texts)
        semantic = method == "auto" and bool(model or lexicon)
        roster, wording = Roster(items, logged), Wording(items.items.stream)
        examine = Examiner(
            items, roster, wording, texts, finder, settings, semantic, *decided, claims
        )
        parts, cuts = [], batches(texts, BATCH_CHARACTERS) or [slice(0, 0)]
        with progress("Matching records", len(texts)) as advance:
            for cut, part in zip(cuts, spread(examine, cuts), strict=True):
                parts.append(part)
                advance(cut.stop - cut.start)
        pairs = Pairs.join(parts)
        if method == "hownet" and lexicon:
            scores = paper_scores(lexicon, items.items, pairs)
        else:
            likeness = _likeness(pairs, model, lexicon)
            scores = score(pairs.comparison, pairs.cosines, likeness, finder is not None)

    rows = Candidates(items.rows[pairs.items], pairs.records, scores)
    sure = rows.among(decided.known)
    rows, listed, fulfilling = _choose(rows, pairs, sure, claims, settings)
    alignment = Alignment.between(
        planned.entities,
        logged.entities,
        rows.take(listed),
        _evidence(items, logged, pairs, listed)
        | (agreements(pairs.comparison[listed]) if method == "auto" else {}),
        sure[listed],
        method=method,
        encoder=model.name if model else "none",
        threshold=settings.lowest,
    )
    summary = Summary(items, logged, pairs.items[fulfilling], pairs.records[fulfilling], claims)
    return RecordAlignment(
        alignment.columns, alignment.settings, inputs=(planned, logged), summary=summary
    )


def _tagger(choice: Tagger | StrPath | None) -> Tagger | None:
    if isinstance(choice, Tagger) or choice is None:
        return choice
    return None if choice == "none" else Tagger.load(choice)


def _hownet(choice: "HowNet | StrPath | None") -> "HowNet | None":
    if isinstance(choice, str | os.PathLike):
        from jaxmatch.records.hownet.similarity import HowNet

        return HowNet.load(choice)
    return choice


def _likeness(pairs: Pairs, encoder: Encoder | None, hownet: "HowNet | None") -> np.ndarray:
    """How far the words that a doubtful pair does not share mean the same; 0 for the rest."""
    likeness = np.zeros(len(pairs.items), np.float32)
    if doubtful := [n for n, words in enumerate(pairs.texts["unmet"]) if words]:
        unmet, spare = ([pairs.texts[side][n] for n in doubtful] for side in ("unmet", "spare"))
        if encoder:
            likeness[doubtful] = encoder_likeness(encoder, unmet, spare)
        if hownet:
            listed = [
                a in hownet.lexicon.definitions and b in hownet.lexicon.definitions
                for a, b in zip(unmet, spare, strict=True)
            ]
            synonyms = (hownet.paired(unmet, spare) >= HOWNET_SYNONYMS) & listed
            likeness[doubtful] = np.maximum(likeness[doubtful], synonyms)
    return likeness


def _choose(
    rows: Candidates, pairs: Pairs, known: np.ndarray, claims: np.ndarray, settings: RecordSettings
) -> tuple[Candidates, np.ndarray, np.ndarray]:
    """The final scores; the pairs to list, one for each two rows; and which fulfil their item."""
    row_pairs = rows.sources.astype(np.int64) << 32 | rows.targets
    sure = np.zeros(len(known), bool)
    sure[_best(row_pairs, rows.scores, known)] = True
    if settings.method == "auto":
        lowered = contested(rows.scores, pairs.records.astype(np.int64) << 20 | pairs.tasks, sure)
        # A record that fits the plan it claims is not taken from it for a better fit.
        claimed = rows.sources == claims[rows.targets]
        rows = rows._replace(scores=np.where(claimed, rows.scores, lowered))
    fulfilling = sure | (pairs.timely & (rows.scores >= settings.deciding))
    shown = _best(row_pairs, rows.scores, sure | pairs.timely)
    chosen = select(
        rows.take(shown), "m:n", settings.lowest, top_k=settings.top_k, known=known[shown]
    )
    return rows, shown[chosen], fulfilling


def _best(groups: np.ndarray, scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The position of the highest allowed score in each group."""
    order = np.flatnonzero(allowed)
    order = order[np.argsort(-scores[order], kind="stable")]
    return order[np.unique(groups[order], return_index=True)[1]]


def _evidence(plans: Plans, log: Sheet, pairs: Pairs, listed: np.ndarray) -> dict[str, Any]:
    def picked(column: list[Any], rows: np.ndarray) -> list[Any]:
        return list(map(column.__getitem__, rows.tolist()))

    items, records, every = pairs.items[listed], pairs.records[listed], np.arange(len(plans.items))
    return {
        "item": items - plans.items.firsts[plans.rows[items]] + 1,
        "person": picked(log.column("person"), records),
        "date": picked(log.dates_shown(), records),
        **{role: picked(pairs.texts[role], listed) for role in ROLES},
        **{f"plan_{role}": picked(plans.items.found(role, every), items) for role in ROLES},
        "wording": pairs.cosines[listed],
    }
