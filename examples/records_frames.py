"""Match work records to plans, from one pair of data frames to another."""

import pandas as pd

from jaxmatch import match_records

plans = pd.DataFrame(
    {
        "id": ["P1", "P2"],
        "person": ["Ana", "Ana"],
        "date": pd.to_datetime(["2024-07-01", "2024-07-01"]),
        "text": ["Inspect the fire doors in Block A twice", "Service pump 3 in the boiler room"],
    }
)
log = pd.DataFrame(
    {
        "id": ["R1", "R2", "R3", "R4"],
        "person": ["Ana"] * 4,
        "date": pd.to_datetime(["2024-07-02", "2024-07-09", "2024-07-16", "2024-07-17"]),
        "text": [
            "Checked the Block A fire doors, all close properly.",
            "Checked the fire doors in Block B.",
            "Boiler room: maintenance on pump 3 completed.",
            "Block A fire door inspection postponed.",
        ],
    }
)

# Leave `encoder` out to have a sentence encoder judge the words that differ.
result = match_records(plans, log, encoder="none")
matches = result.to_pandas()
items = pd.DataFrame(result.summary.items)

if __name__ == "__main__":
    print(matches[["source_id", "target_id", "score", "place", "task"]], end="\n\n")
    print(items[["plan_id", "quota", "count", "status", "records"]])
