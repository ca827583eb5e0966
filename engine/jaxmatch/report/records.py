"""The page for plans and records: their time, place and task, and who did what they planned."""

from jaxmatch.records.matching import RecordAlignment
from jaxmatch.records.sheets import Sheet
from jaxmatch.report.matches import Earlier, Matches, table, title_of
from jaxmatch.report.page import Page, counted

MEANINGS = {
    "wording": "How alike the two texts are written",
    "same_place": "How much of the plan's place the record names",
    "same_action": "Whether the record tells of the same kind of work",
    "same_object": "How much of the thing worked on the record names",
    "same_marks": "Whether numbers, letters and directions agree",
    "done": "0 if the record says that the work was not done, or is only intended",
}
AS_MATCHED = "As matched: decisions count once the command is run again with them."


def records_page(alignment: RecordAlignment, earlier: Earlier) -> Page:
    sheets: tuple[Sheet, ...] = alignment.inputs
    matches = Matches(alignment, [sheet.entities for sheet in sheets], earlier)
    about = [
        [sheet.column(name) for name in ("person", "place", "date", "start", "end", "quota")]
        for sheet in sheets
    ]
    summary = alignment.summary
    tables = [
        table("People", summary.people, AS_MATCHED, opens="Plan items"),
        table("Plan items", summary.items, AS_MATCHED),
        table("Unplanned", summary.unplanned, "The records that no plan called for."),
    ]
    if summary.wrong_claims["person"]:
        note = "The records that do not match the plan they name."
        tables.append(table("Wrong claims", summary.wrong_claims, note))
    return matches.page(
        title_of(matches.sides, "tables"),
        [counted(len(sheets[0]), "plan"), counted(len(sheets[1]), "record")],
        ["records"],
        MEANINGS,
        context=[
            " · ".join(column[row] for column in about[side] if column[row])
            for side, row in matches.places
        ],
        tables=tables,
    )
