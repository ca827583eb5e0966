"""Where the public benchmark data is."""

import os
from pathlib import Path


def data_folder(*parts):
    """A path below JAXMATCH_DATA; FileNotFoundError says what to set when it is absent."""
    path = Path(os.environ.get("JAXMATCH_DATA", "data"), *parts)
    if not path.exists():
        raise FileNotFoundError(f"{path} is absent; set JAXMATCH_DATA (see docs/data.md)")
    return path


def print_table(header, rows):
    """Print rows as Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)
