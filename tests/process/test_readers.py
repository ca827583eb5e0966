import random
from pathlib import Path

import pytest

from jaxmatch import InputError
from jaxmatch.process import Node, ProcessModel, Relation, read_model
from jaxmatch.process.reduction import structure_tree

EXAMPLES = Path(__file__).parents[2] / "examples" / "process"
BPMN = """<?xml version="1.0" encoding="UTF-8"?>
<b:definitions xmlns:b="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="not a URI \\">
  <b:collaboration>
    <b:participant id="pool" name="Shop" processRef="p"/>
    <b:messageFlow sourceRef="ship" targetRef="pay"/>
    <b:messageFlow sourceRef="pool" targetRef="pay"/>
  </b:collaboration>
  <b:globalTask id="shared" name="Archive"/>
  <b:process id="p">
    <b:sequenceFlow sourceRef="check" targetRef="sub"/>
    <b:sequenceFlow sourceRef="sub" targetRef="away"/>
    <b:sequenceFlow sourceRef="back" targetRef="call"/>
    <b:laneSet><b:lane name="Sales"><b:flowNodeRef> check </b:flowNodeRef></b:lane></b:laneSet>
    <b:userTask id="check" name="Prüfen&#10; order">
      <b:extensionElements><v:task id="no" name="Vendor's"/></b:extensionElements>
    </b:userTask>
    <b:boundaryEvent id="late" name="Too late" attachedToRef="b:check"/>
    <b:subProcess id="sub" name="Deliver">
      <b:task id="pack" name="Pack"/><b:task id="ship" name="Ship"/><b:task id="unnamed"/>
      <b:sequenceFlow sourceRef="pack" targetRef="ship"/>
    </b:subProcess>
    <b:intermediateThrowEvent id="away"><b:linkEventDefinition name="A"/></b:intermediateThrowEvent>
    <b:intermediateCatchEvent id="back"><b:linkEventDefinition name="A"/></b:intermediateCatchEvent>
    <b:callActivity id="call" calledElement="shared"/>
  </b:process>
  <b:process id="q"><b:task id="pay" name="Pay"/></b:process>
</b:definitions>"""
PNML = """<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml"><net id="n"><page id="a">
  <place id="p0"/><place id="p1"><name><text>waiting</text></name></place>
  <transition id="a1"><name><text>Open</text></name></transition>
  <transition id="a2"><name><text>t34</text></name></transition>
  <transition id="a3"><name><text>x</text></name><toolspecific activity="$invisible$"/></transition>
  <arc source="p0" target="a1"/><arc source="a1" target="p1"/></page>
  <page id="b"><referencePlace id="r" ref="p1"/>
  <transition id="b"><name><text>b</text></name></transition><arc source="r" target="b"/></page>
  <finalmarkings><marking><place idref="p1"/></marking></finalmarkings></net></pnml>"""
PTML = """<ptml><processTree root="s"><sequence id="s"/><xorLoop id="l"/><and id="p"/>
  <manualTask id="a" name="A"/><manualTask id="b" name="B"/><automaticTask id="t" name="tau"/>
  <manualTask id="c" name="C"/><manualTask id="d" name="D"/>
  <parentsNode sourceId="s" targetId="l"/><parentsNode sourceId="s" targetId="p"/>
  <parentsNode sourceId="l" targetId="a"/><parentsNode sourceId="l" targetId="b"/>
  <parentsNode sourceId="l" targetId="t"/><parentsNode sourceId="p" targetId="c"/>
  <parentsNode sourceId="p" targetId="d"/></processTree></ptml>"""
EPML = """<e:epml xmlns:e="http://www.epml.de"><directory><epc>
  <event id="1"><name>Order arrived</name></event><or id="2"/>
  <function id="3"><name>Call</name></function><function id="4"><name>Write</name></function>
  <participant id="5"><name>Clerk</name></participant><arc><relation from="5" to="3"/></arc>
  <arc><flow source="1" target="2"/></arc><arc><flow source="2" target="3"/></arc>
  <arc><flow source="2" target="4"/></arc></epc>
  <epc><function id="6"><name>File</name></function></epc></directory></e:epml>"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "model.xml").write_bytes(text.encode(encoding))
        return read_model(tmp_path / "model.xml", **options)

    return read


def outline(model):
    def show(tree):
        if isinstance(tree, int):
            return model.activities[tree].label
        parts = list(map(show, tree.parts))
        parts = parts if tree.relation in (Relation.SEQUENCE, Relation.LOOP) else sorted(parts)
        return f"{tree.relation.name.lower()}({', '.join(parts)})"

    return show(structure_tree(model))


def test_bpmn(read):
    model = read(BPMN)
    assert outline(model) == (
        "parallel(Pay, sequence(Prüfen order, "
        "exclusive(Too late, sequence(Deliver, Pack, Ship, Archive))))"
    )
    assert [each.lane for each in model.activities] == ["Sales", *["Shop"] * 5, ""]
    assert model.messages == (("ship", "pay"),)


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16"), ("ISO-8859-1",) * 2, ("windows-1252",) * 2],
)
def test_declared_encodings(read, declared, actual):
    assert read(BPMN.replace("UTF-8", declared), actual) == read(BPMN)


def test_a_wrongly_declared_encoding_can_be_overruled(tmp_path, read):
    clean = read(BPMN)
    with pytest.raises(InputError, match="--encoding"):
        read(BPMN, "cp1252")
    assert read_model(tmp_path / "model.xml", encoding="cp1252") == clean


def test_the_other_notations(read):
    assert outline(read(PNML)) == "sequence(Open, b)"
    assert outline(read(PTML)) == "sequence(loop(A, B), parallel(C, D))"
    assert outline(read(EPML)) == "parallel(File, inclusive(Call, Write))"
    assert read(EPML).activities[0].lane == "Clerk"


def test_a_diagram_gives_each_node_its_box():
    assert read_model(EXAMPLES / "orders" / "webshop.bpmn").activities[0].box == (160, 35, 110, 70)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EPML.replace('id="6"', 'id="4"'), "id '4' is used twice"),
        (PNML.replace('target="b"', 'target="gone"'), "'gone' is no node"),
        (BPMN.replace('task id="pay"', "task"), r"line \d+: <task> has no id"),
        (BPMN[:700], r"line \d+: not well-formed"),
        ("<svg/>", "root element is <svg>"),
        ("<pnml/>", "no <net>"),
        ("", "XML"),
    ],
)
def test_a_broken_model_is_explained(read, text, message):
    with pytest.raises(InputError, match=rf"model\.xml.*{message}"):
        read(text)


@pytest.mark.parametrize("text", [BPMN, PNML, PTML, EPML])
def test_damaged_files_are_read_or_refused_but_never_crash(read, text):
    rng, outcomes = random.Random(0), set()
    for _ in range(150):
        at = rng.randrange(len(text))
        try:
            structure_tree(read(text[:at] + text[at + rng.choice([1, 1, 5, 40]) :]))
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_model_past_the_limit_is_refused():
    with pytest.raises(InputError, match="2,001 activities, over the limit"):
        ProcessModel("big", tuple(Node(str(n), "task") for n in range(2001)))
