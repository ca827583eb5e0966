"""The records matcher's quality: `python -m bench.quality_records [sets] [ranking]`."""

import json
import re
import sys
from collections import Counter
from contextlib import suppress

from bench.data import data_folder, print_table
from bench.records_data import by_language, labelled_set, true_pairs
from jaxmatch import match_records

KINDS = {"p": "place", "t": "task", "n": "number", "x": "not done", "o": "unrelated"}


def variants():
    yield "default", {}
    yield "--encoder none", {"encoder": "none"}
    yield "--tagger none", {"tagger": "none"}
    with suppress(FileNotFoundError):
        yield "--method hownet", {"method": "hownet", "hownet": data_folder("text", "hownet")}


def set_rows(name):
    plans, records = map(by_language, labelled_set(name))
    for variant, options in variants():
        found, gold, kinds, by_part = set(), set(), {}, []
        for language in ["Chinese"] if "hownet" in options else plans:
            tables = (
                [{key: row[key] for key in ("id", "person", "text")} for row in side[language]]
                for side in (plans, records)
            )
            ours = {(each.source_id, each.target_id) for each in match_records(*tables, **options)}
            true = true_pairs(records[language])
            by_part.append(2 * len(ours & true) / (len(ours) + len(true)))
            found, gold = found | ours, gold | true
            kinds |= {row["id"]: row["kind"] for row in records[language]}
        right, total = len(found & gold), Counter(kinds.values())
        wrong = Counter(kinds[record] for record in {record for _, record in found - gold})
        scores = right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))
        passed = ", ".join(f"{KINDS[kind]} {wrong[kind]}/{total[kind]}" for kind in KINDS)
        yield name, variant, *scores, *[*by_part, ""][:2], passed


def addresses():
    """Queries with an exact candidate and another, each the `person` of its own candidates."""
    queries, candidates, gold = [], [], set()
    for line in (
        data_folder("text", "addresses", "round2_train.txt").read_text("utf-8").splitlines()
    ):
        case, name = json.loads(line), f"q{len(queries)}"
        exact = [each["label"] == "完全匹配" for each in case["candidate"]]
        if any(exact) and not all(exact):
            queries.append({"id": name, "person": name, "text": case["query"]})
            # In text order, so that a tie cannot be broken by the order of the labels.
            for text, right in sorted(
                zip((each["text"] for each in case["candidate"]), exact, strict=True)
            ):
                candidates.append({"id": f"c{len(candidates)}", "person": name, "text": text})
                gold |= {(name, candidates[-1]["id"])} if right else set()
    return queries, candidates, gold


def abt_buy():
    """The distinct records of each shop, with the names of their fields taken out."""
    sides, gold = ({}, {}), set()
    for path in sorted(data_folder("text", "abt_buy").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            *texts, label = (re.sub(r"COL \w+ VAL ", "", cell).strip() for cell in line.split("\t"))
            ids = [
                side.setdefault(text, str(len(side)))
                for side, text in zip(sides, texts, strict=True)
            ]
            gold |= {tuple(ids)} if label == "1" else set()
    abt, buy = ([{"id": name, "text": text} for text, name in side.items()] for side in sides)
    return abt, buy, gold


def ranking_rows(chosen=("default", "--encoder none")):
    for name, (queries, candidates, gold) in {
        "addresses": addresses(),
        "Abt-Buy": abt_buy(),
    }.items():
        asked = {query for query, _ in gold}
        for variant, options in variants():
            if variant in chosen:
                found = match_records(queries, candidates, top_k=1, **options)
                first = len({(each.source_id, each.target_id) for each in found} & gold)
                yield name, variant, len(asked), first / len(asked)


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["development", "held_out", "ranking"]
    if names := [name for name in wanted if name != "ranking"]:
        header = (
            "Set",
            "Options",
            "Precision",
            "Recall",
            "F1",
            "Chinese",
            "English",
            "Wrongly matched",
        )
        print_table(header, (row for name in names for row in set_rows(name)))
    if "ranking" in wanted:
        print_table(("Set", "Options", "Queries", "Ranked first"), ranking_rows())
