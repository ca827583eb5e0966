import re

import numpy as np
import pytest

from jaxmatch import Alignment, InputError
from jaxmatch.alignment.candidates import Candidates, Entities
from jaxmatch.alignment.sssom import read_sssom, write_sssom

IDS = [
    "http://x.org/o#A B",
    "http://x.org/a%20b",
    "http://purl.obolibrary.org/obo/GO_01",
    "urn:x:概念",
]
HEADER = "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\n"


def test_any_id_comes_back_as_it_was_written(tmp_path):
    ours = Entities("a", IDS, ["=1+1", "tab\there", '"quoted"', "# remark"])
    theirs = Entities("b c", ["01", "x/y", "指标", "50%"], ["w", "x", "y", "z"])
    pairs = Candidates(np.arange(4), np.arange(4), np.full(4, 0.5))
    write_sssom(Alignment.between(ours, theirs, pairs, {}, np.arange(4) == 0), tmp_path / "m.tsv")
    expected = [(a, f"http://b%20c#{b}") for a, b in zip(IDS, theirs.ids, strict=True)]
    assert read_sssom(tmp_path / "m.tsv") == expected
    rows = [line.split("\t") for line in (tmp_path / "m.tsv").read_text().splitlines()[-4:]]
    assert all(re.fullmatch(r"\w+:[\w%.~-]+", row[end], re.ASCII) for row in rows for end in (0, 3))
    assert (rows[0][1], rows[0][5], rows[2][0]) == (
        "'=1+1",
        "semapv:ManualMappingCuration",
        "GO:01",
    )


def test_only_exact_matches_are_read_and_unknown_prefixes_are_kept(tmp_path):
    (path := tmp_path / "m.tsv").write_text(
        f'# curie_map:\t\t\n"#   NO: ""http://no/"""\t\n{HEADER}'
        "NO:1\tskos:exactMatch\tzz:1\nNO:2\tskos:broadMatch\tzz:2\n\n"
        "NO:3\towl:equivalentClass\thttp://y/3\tNot\nNO:4\tskos:exactMatch\tsssom:NoTermFound\n"
    )
    assert read_sssom(path) == [("http://no/1", "zz:1")]
    assert read_sssom(path, negated=True) == [("http://no/3", "http://y/3")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\n", "no column subject_id"),
        (HEADER + "a:1\tb:2\n", "line 2: no object_id"),
        ("#a: [\n", "YAML"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, message):
    (tmp_path / "m.tsv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sssom(tmp_path / "m.tsv")
