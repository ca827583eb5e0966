"""The model-labelled plans and records of records_sets/, as tables."""

from pathlib import Path

SETS = Path(__file__).with_name("records_sets")


def labelled_set(name):
    """Plans and records as lists of dicts. A record's `written_for` is its plan, `kind` its label."""
    plans, records, person = [], [], None
    for number, line in enumerate((SETS / f"{name}.txt").read_text("utf-8").splitlines()):
        kind, text = line.split(" ", 1)
        row = {"id": f"{'P' if kind == 'P' else 'R'}{number}", "person": person, "text": text}
        if kind == "#":
            person = text
        elif kind == "P":
            plans.append(row)
        else:
            records.append(row | {"kind": kind, "written_for": plans[-1]["id"]})
    return plans, records


def by_language(rows):
    return {
        "Chinese": [row for row in rows if not row["person"].isascii()],
        "English": [row for row in rows if row["person"].isascii()],
    }


def true_pairs(records):
    return {(row["written_for"], row["id"]) for row in records if row["kind"] == "+"}
