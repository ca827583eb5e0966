"""Print the weights of records/scoring.py: `python -m scripts.fit_record_weights`.

They are a logistic regression, with no negative penalty, on the model-labelled development set.
The set is seen with and without the encoder, and with and without the built-in synonyms, since
another trade's words will mostly not be among them.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from bench.records_data import by_language, labelled_set
from jaxmatch.labels.encoder import choose_encoder
from jaxmatch.records import Tagger, scoring
from jaxmatch.records.comparing import COMPARISON, compare
from jaxmatch.records.tasks import read_tasks
from jaxmatch.records.thesaurus import PLAIN

RIDGE = 0.08


def without_synonyms(tasks):
    atoms = tasks.atoms.copy()
    atoms["concept"][atoms["kind"] == PLAIN] = 0
    return replace(tasks, atoms=atoms)


def examples(plans, records):
    """Shortfalls [pairs, penalties] of every pair of tasks, its pair of rows, and its weight."""
    texts = [[row["text"] for row in rows] for rows in (plans, records)]
    encoder = choose_encoder("auto", *texts)
    ours = read_tasks(texts[0], Tagger.starter(), plans=True)
    theirs = read_tasks(texts[1], Tagger.starter(), plans=False)
    pairs = [
        (
            item,
            task,
            n * len(plans) + m,
            record["kind"] == "+" and record["written_for"] == plan["id"],
        )
        for n, record in enumerate(records)
        for m, plan in enumerate(plans)
        if plan["person"] == record["person"]
        for item in range(*ours.firsts[m : m + 2])
        for task in range(*theirs.firsts[n : n + 2])
        if not (theirs.not_done[task] or theirs.intended[task])
    ]
    items, tasks, rows, truth = np.ascontiguousarray(np.array(pairs).T)
    for a, b in ((ours, theirs), (without_synonyms(ours), without_synonyms(theirs))):
        found = np.zeros(len(pairs), COMPARISON)
        compare(a.atoms, a.atom_bounds, b.atoms, b.atom_bounds, items, tasks, found)
        words = scoring.phrases(a, items, found["unmet"]), scoring.phrases(b, tasks, found["spare"])
        likeness = scoring.encoder_likeness(encoder, *words) * (found["unmet"] != 0)
        live = ~found["denied"] & (found["mark_replaced"] < 1)
        for known, weight in ((likeness, 1), (0.0, 0.25)):
            table = np.stack(list(scoring.shortfalls(found, known).values()), 1)
            firsts = np.unique(rows[live], return_index=True)[1]
            yield table[live].astype(float), firsts, truth[live][firsts], weight


def main():
    plans, records = map(by_language, labelled_set("development"))
    sets = [each for name in plans for each in examples(plans[name], records[name])]

    def loss(weights):
        total = RIDGE * weights[1:] @ weights[1:]
        for table, firsts, truth, weight in sets:
            logits = np.maximum.reduceat(weights[0] - table @ weights[1:], firsts)
            total += weight * np.logaddexp(0, np.where(truth, -logits, logits)).sum()
        return total

    start = [scoring.BIAS, *scoring.PENALTIES.values()]
    best = minimize(loss, start, bounds=[(0, None)] * len(start))
    print(f"BIAS = {best.x[0]:.1f}  # loss {best.fun:.0f}")
    for name, penalty in zip(scoring.PENALTIES, best.x[1:], strict=True):
        print(f'    "{name}": {penalty:.1f},')


if __name__ == "__main__":
    main()
