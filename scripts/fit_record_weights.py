"""Print the weights of records/scoring.py: `python -m scripts.fit_record_weights`.

They are a logistic regression, on the model-labelled development set.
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
# Every shortfall costs something, even one that this small set happens to forgive.
LEAST = 0.5
# Writers of hard negatives copy more than writers of true records do, so this one is capped.
MOST = {"copy swapped": 1.5}


def without_synonyms(tasks):
    atoms = tasks.atoms.copy()
    atoms["concept"][atoms["kind"] == PLAIN] = 0
    return replace(tasks, atoms=atoms)


def examples(plans, records, tagger):
    """Shortfalls [pairs, penalties] of every pair of tasks, its pair of rows, and its weight."""
    texts = [[row["text"] for row in rows] for rows in (plans, records)]
    encoder = choose_encoder("auto", *texts)
    ours = read_tasks(texts[0], tagger, plans=True)
    theirs = read_tasks(texts[1], tagger, plans=False)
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
    for a, b, share in ((ours, theirs, 1), (without_synonyms(ours), without_synonyms(theirs), 0.5)):
        found = np.zeros(len(pairs), COMPARISON)
        compare(a.atoms, a.atom_bounds, b.atoms, b.atom_bounds, items, tasks, found)
        words = scoring.phrases(a, items, found["unmet"]), scoring.phrases(b, tasks, found["spare"])
        likeness = scoring.encoder_likeness(encoder, *words) * (found["unmet"] != 0)
        live = ~found["denied"] & ~found["name"] & (found["mark_replaced"] < 1)
        for known, weight in ((likeness, 1), (0.0, 0.25)):
            table = np.stack(list(scoring.shortfalls(found, known).values()), 1)
            firsts = np.unique(rows[live], return_index=True)[1]
            yield table[live].astype(float), firsts, truth[live][firsts], share * weight


def fit(tagger):
    plans, records = map(by_language, labelled_set("development"))
    sets = [each for name in plans for each in examples(plans[name], records[name], tagger)]

    def loss(weights):
        total = RIDGE * weights[1:] @ weights[1:]
        for table, firsts, truth, weight in sets:
            logits = np.maximum.reduceat(weights[0] - table @ weights[1:], firsts)
            total += weight * np.logaddexp(0, np.where(truth, -logits, logits)).sum()
        return total

    start = np.full(1 + len(scoring.PENALTIES), 2.0)
    bounds = [(LEAST, MOST.get(name)) for name in ("bias", *scoring.PENALTIES)]
    return minimize(loss, start, bounds=bounds).x.round(1).tolist()


def main():
    bias, *penalties = zip(fit(Tagger.starter()), fit(None), strict=True)
    print(f"BIAS = {bias}")
    for name, penalty in zip(scoring.PENALTIES, penalties, strict=True):
        print(f'    "{name}": {penalty},')


if __name__ == "__main__":
    main()
