import numpy as np
import pytest

from jaxmatch import InputError
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.folders import distinct_names, list_files
from jaxmatch.runtime.model_files import load_model, save_model
from jaxmatch.runtime.text import read_bytes
from jaxmatch.runtime.xml import parse_xml


def test_a_failed_write_leaves_the_earlier_file_alone(tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("earlier")
    with pytest.raises(InputError, match="No space"), atomic_output(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


def test_a_rewritten_file_keeps_its_permissions_and_its_links(tmp_path):
    path, link = tmp_path / "private.tsv", tmp_path / "link.tsv"
    path.touch(0o600)
    link.symlink_to(path)
    with atomic_output(link) as scratch:
        scratch.write_text("new")
    assert link.is_symlink() and path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_names_get_their_folder_only_where_they_clash():
    paths = ["x/a/m.bpmn", "x/b/m.bpmn", "x/b/n.bpmn", "x/b/k.bpmn", "x/b/k.pnml", "y/a/m.bpmn"]
    assert distinct_names(paths) == ["x/a/m", "b/m", "n", "k.bpmn", "k.pnml", "y/a/m"]
    assert distinct_names(["a/m.bpmn", "b/m.pnml"]) == ["a/m", "b/m"]


def test_folders_give_their_visible_files(tmp_path):
    for name in ("B.BPMN", "a.bpmn", "._a.bpmn", "notes.txt"):
        (tmp_path / name).touch()
    assert [each.name for each in list_files([tmp_path], [".bpmn"])] == ["B.BPMN", "a.bpmn"]
    with pytest.raises(InputError, match=r"no \.owl file"):
        list_files([tmp_path], [".owl"])


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * 11)
    with pytest.raises(InputError, match="limit"):
        read_bytes(tmp_path / "big", 10)


def test_xml_never_reads_another_file(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    document = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><a>&e;</a>'
    with pytest.raises(InputError, match="line 1"):
        parse_xml(document.encode(), "model")


def test_xml_expands_its_own_entities_up_to_a_cap():
    assert (
        parse_xml(b'\n<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "").text
        == "x"
    )
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))
    with pytest.raises(InputError, match="amplification"):
        parse_xml(f'<!DOCTYPE a [<!ENTITY e0 "x">{levels}]><a>&e8;</a>'.encode(), "model")


def test_a_model_file_opens_whole_or_says_why_not(tmp_path):
    path = tmp_path / "model"
    save_model(path, "tagger", 2, {"weights": np.arange(6.0).reshape(2, 3).T}, {"tags": ["地点"]})
    arrays, metadata = load_model(path, "tagger", 3)
    assert arrays["weights"].tolist() == [[0, 3], [1, 4], [2, 5]] and metadata == {"tags": ["地点"]}
    with pytest.raises(InputError, match="newer"):
        load_model(path, "tagger", 1)
    with pytest.raises(InputError, match="holds a tagger"):
        load_model(path, "forest", 2)
    whole = path.read_bytes()
    for broken in (b"", whole[:20], whole[:-1], whole[:-1] + b"\x7f"):
        path.write_bytes(broken)
        with pytest.raises(InputError, match="damaged"):
            load_model(path, "tagger", 2)
