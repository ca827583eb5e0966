"""The model-labelled plans and records of records_sets/, as tables."""

from pathlib import Path

SETS = Path(__file__).with_name("records_sets")


def labelled_set(name):
    """Plans and records as lists of dicts. A record's `kind` relates it to `written_for`."""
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


def office(language, records, seed=0):
    """A year of a large office, as two dicts of columns: six plans a person and month, and seven
    records a plan. A fifth of the records name another object, and a fifth are other work."""
    from scripts.train_starter_tagger import Writer

    writer = Writer(language, seed, breadth=300)
    pick, draw = writer.random.choice, writer.random.random
    free = dict(writer.slots)
    plans, log = ({"id": [], "person": [], "date": [], "text": []} for _ in range(2))

    def add(table, number, day, text):
        date = f"2024-{number // 6 % 12 + 1:02}-{day:02}"
        cells = str(len(table["id"])), f"p{number // 72}", date, text
        for column, cell in zip(table.values(), cells, strict=True):
            column.append(cell)

    def text(slot, **pinned):
        writer.slots = free | {name: [words] for name, words in pinned.items()}
        while True:
            words = writer.fill(slot)[0]
            if all(pinned[name] in words for name in pinned.keys() & {"place", "thing"}):
                return words

    for number in range(-(-records // 7)):
        verbs = {slot: pick(free[slot][:8]) for slot in ("action", "past", "deed") if slot in free}
        planned = verbs | {"place": text("place"), "thing": text("thing")}
        add(plans, number, 1, f"{text('job', **planned)} {text('quota')}")
        for _ in range(min(7, records - len(log["id"]))):
            chance = draw()
            done = (
                {}
                if chance < 0.2
                else planned | {"thing": text("thing")}
                if chance < 0.4
                else planned
            )
            parts = text("time"), text("job", **done), text("result"), text("result")
            add(log, number, pick(range(1, 29)), (", " if writer.english else "，").join(parts))
    return plans, log
