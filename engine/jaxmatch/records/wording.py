"""Whole texts as character n-gram vectors, to find candidates and to rank what is left in doubt."""

import numpy as np
from scipy.sparse import csr_array

from jaxmatch.alignment.candidates import Candidates, union
from jaxmatch.alignment.selection import ranks
from jaxmatch.alignment.sparse_search import as_rows, sparse_nearest
from jaxmatch.labels.ngrams import inverse_frequencies, ngram_codes, weighted
from jaxmatch.records.segmenting import BREAK, Stream, distinct_codes
from jaxmatch.runtime.runs import runs
from jaxmatch_kernels.word_overlap import pair_products

# Up to this many plans open to a record are all scored; among more, the nearest are searched for.
ALL_PAIRS = 64
NEAREST = 16
_UNSEEN_COLUMNS = 4093


class Wording:
    """TF-IDF over the plans alone, so that no record's score depends on the other records."""

    def __init__(self, plans: Stream) -> None:
        rows, codes = ngram_codes(_plain(plans))
        self._known = np.unique(codes)
        counts = self._counts(rows, codes, len(plans.offsets) - 1)
        self._idf = inverse_frequencies(counts)
        # What no plan says tells no two plans apart, so it weighs no more than the average.
        self._idf[len(self._known) :] = self._idf[counts.indices].mean() if counts.nnz else 1
        self.plans = weighted(counts, self._idf)

    def vectors(self, records: Stream) -> csr_array:
        counts = self._counts(*ngram_codes(_plain(records)), len(records.offsets) - 1)
        return weighted(counts, self._idf)

    def cosines(self, records: csr_array, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        pairs = (np.ascontiguousarray(side, np.int32) for side in (sources, targets))
        return np.minimum(pair_products(as_rows(self.plans), as_rows(records), *pairs), 1)

    def candidates(
        self, records: csr_array, groups: list[tuple[np.ndarray, list[int]]], top_k: int | None
    ) -> Candidates:
        """Pairs within each group of plan rows and records, with their cosines."""
        small = [(plans, members) for plans, members in groups if len(plans) <= ALL_PAIRS]
        sizes, members = (np.array([len(group[i]) for group in small], np.int64) for i in (0, 1))
        listed = np.concatenate([np.zeros(0, np.int64), *(plans for plans, _ in small)])
        counts = np.repeat(sizes, members)
        sources = listed[runs(np.repeat(np.cumsum(sizes) - sizes, members), counts)]
        targets = np.repeat(np.array([n for _, group in small for n in group], np.int64), counts)
        found = [Candidates(sources, targets, self.cosines(records, sources, targets))]
        for plans, group in groups:
            if len(plans) > ALL_PAIRS:
                theirs = np.array(group)
                back = _nearest(records[theirs], self.plans[plans], NEAREST)
                found.append(Candidates(plans[back.targets], theirs[back.sources], back.scores))
                if top_k:
                    ahead = _nearest(self.plans[plans], records[theirs], 2 * top_k)
                    found.append(
                        Candidates(plans[ahead.sources], theirs[ahead.targets], ahead.scores)
                    )
        return union(*found) if len(found) > 1 else found[0]

    def _counts(self, rows: np.ndarray, codes: np.ndarray, texts: int) -> csr_array:
        distinct, which = np.unique(codes, return_inverse=True)
        at = np.searchsorted(self._known, distinct)
        seen = np.append(self._known, -1)[at] == distinct
        columns = np.where(seen, at, len(self._known) + distinct % _UNSEEN_COLUMNS).astype(np.int32)
        shape = texts, len(self._known) + _UNSEEN_COLUMNS
        return csr_array(
            (np.ones(len(rows), np.float32), (rows.astype(np.int32), columns[which])), shape
        )


def likeliest(candidates: Candidates, limits: np.ndarray) -> np.ndarray:
    """Which candidates are among the `limits[target]` most alike of their record."""
    order = np.argsort(-candidates.scores, kind="stable")
    kept = np.empty(len(order), bool)
    kept[order] = ranks(candidates.targets[order]) < limits[candidates.targets[order]]
    return kept


def _nearest(queries: csr_array, items: csr_array, k: int) -> Candidates:
    scores, found = sparse_nearest(queries, items, min(k, items.shape[0]))
    rows, slots = np.nonzero(found >= 0)
    return Candidates(rows, found[rows, slots], np.minimum(scores[rows, slots], 1))


def _plain(stream: Stream) -> list[str]:
    """Each text as words between single spaces. Hyphens go, so that P-101 is P101."""
    distinct, which = distinct_codes(stream.codes)
    spaces = [ord(each if each.isalnum() or each == BREAK else " ") for each in distinct]
    codes = np.array(spaces, np.uint32)[which][~np.isin(stream.codes, list(b"-/"))]
    codes = codes[(codes != ord(" ")) | (np.roll(codes, -1) > ord(" "))]
    return codes.tobytes().decode("utf-32-le").split(BREAK)[:-1]
