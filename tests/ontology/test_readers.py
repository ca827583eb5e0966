import pandas as pd
import pytest

from jaxmatch import InputError
from jaxmatch.ontology import Attribute, Kind, read_ontology
from jaxmatch.runtime.progress import showing

OBO = "http://purl.obolibrary.org/obo/"
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xl": "http://www.w3.org/2008/05/skos-xl#",
    "oio": "http://www.geneontology.org/formats/oboInOwl#",
    "obo": OBO,
}
PREFIXES = "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in NAMESPACES.items())
XMLNS = " ".join(f'xmlns:{prefix}="{iri}"' for prefix, iri in NAMESPACES.items())


def rdf_xml(body, head=""):
    return f'{head}<rdf:RDF {XMLNS} xml:base="http://x.org/o">{body}</rdf:RDF>'


SAME_PLANT = {
    "turtle": PREFIXES
    + """
        obo:P_1 a owl:Class ; rdfs:label "plant" .
        obo:P_2 a owl:Class ; rdfs:label "tree" ; oio:hasExactSynonym [ rdfs:label "arbor" ] ;
            rdfs:subClassOf obo:P_1 ; owl:disjointWith obo:P_3 .
        obo:P_3 a owl:Class ; rdfs:label "leaf" ;
            rdfs:subClassOf [ owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom obo:P_2 ] .
        obo:P_4 a owl:Class ; rdfs:label "herb" ; owl:deprecated true .""",
    "rdf/xml": rdf_xml(
        """
        <owl:Class rdf:about="&p;1"><rdfs:label>plant</rdfs:label></owl:Class>
        <owl:Class rdf:about="&p;2"><rdfs:label>tree</rdfs:label>
          <oio:hasExactSynonym>arbor</oio:hasExactSynonym>
          <rdfs:subClassOf rdf:resource="&p;1"/><owl:disjointWith rdf:resource="&p;3"/></owl:Class>
        <owl:Class rdf:about="&p;3"><rdfs:label>leaf</rdfs:label>
          <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&o;BFO_0000050"/>
            <owl:someValuesFrom rdf:resource="&p;2"/></owl:Restriction></rdfs:subClassOf>
        </owl:Class>
        <owl:DeprecatedClass rdf:about="&p;4" rdfs:label="herb"/>""",
        f"<!DOCTYPE rdf:RDF [<!ENTITY o '{OBO}'><!ENTITY p '&o;P_'>]>",
    ),
    "owl/xml": f"""<Ontology xmlns="{NAMESPACES["owl"]}" {XMLNS} xml:base="{OBO}">
        <Prefix name="" IRI="{OBO}"/><Prefix name="oio" IRI="{NAMESPACES["oio"]}"/>
        <Declaration><Class IRI="P_4"/></Declaration>
        <SubClassOf><Class abbreviatedIRI=":P_2"/><Class IRI="P_1"/></SubClassOf>
        <DisjointClasses><Class IRI="P_2"/><Class IRI="{OBO}P_3"/></DisjointClasses>
        <SubClassOf><Class IRI="P_3"/><ObjectSomeValuesFrom>
          <ObjectProperty IRI="BFO_0000050"/><Class IRI="P_2"/></ObjectSomeValuesFrom></SubClassOf>
        """
    + "".join(
        f'<AnnotationAssertion><AnnotationProperty abbreviatedIRI="{name}"/>'
        f"<IRI>P_{number}</IRI><Literal>{text}</Literal></AnnotationAssertion>"
        for name, number, text in [
            *(("rdfs:label", *each) for each in enumerate(["plant", "tree", "leaf", "herb"], 1)),
            ("oio:hasExactSynonym", 2, "arbor"),
            ("owl:deprecated", 4, "true"),
        ]
    )
    + "</Ontology>",
    "obo": """format-version: 1.4
        [Term]\r
        id: P:1\r
        name: plant ! a remark\r
        [Term]
        id: P:2
        name: tree
        synonym: "arbor" EXACT [ref:1]
        is_a: P:1 {source="x"} ! plant
        disjoint_from: P:3
        [Term]
        id: P:3
        name: leaf
        relationship: part_of P:2 ! tree
        [Term]
        id: P:4
        name: herb
        is_obsolete: true""",
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, name="o.owl", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return {concept.id: concept for concept in read_ontology(tmp_path / name).concepts}

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("syntax", SAME_PLANT)
def test_every_syntax_gives_the_same_concepts(read, syntax, encoding):
    concepts = read(SAME_PLANT[syntax], encoding=encoding).values()
    plant, tree, leaf, herb = (each for each in concepts if each.kind == Kind.CLASS)
    assert (plant.id, plant.label) == (f"{OBO}P_1", "plant")
    assert [name.text for name in tree.names] == ["arbor", "tree"] and tree.label == "tree"
    assert (tree.parents, tree.disjoint, leaf.wholes) == ([plant.id], [leaf.id], [tree.id])
    assert herb.deprecated and not tree.deprecated


def test_n_triples_and_skos(read):
    skos, xl = NAMESPACES["skos"], NAMESPACES["xl"]
    concepts = read(
        f'<urn:a> <{skos}narrower> <urn:b> .\n<urn:b> <{skos}prefLabel> "Haus"@de-AT .\n'
        f'<urn:b> <{xl}prefLabel> _:l .\n_:l <{xl}literalForm> "house"@en .\n',
        "o.nt",
    )
    assert concepts["urn:b"].parents == ["urn:a"] and concepts["urn:b"].label == "house"
    assert [name.language for name in concepts["urn:b"].names] == ["de", "en"]


def test_ids_that_are_no_xml_names_and_declared_encodings(read):
    body = '<owl:Class rdf:ID="1A" rdfs:label="概念"/><owl:Class rdf:about="#B C"/>'
    concepts = read(rdf_xml(body, '<?xml version="1.0" encoding="GBK"?>'), encoding="gbk")
    labels = {id: concept.label for id, concept in concepts.items()}
    assert labels == {"http://x.org/o#1A": "概念", "http://x.org/o#B C": "B C"}


def test_properties_with_unions_and_inverses(read):
    concepts = read(
        PREFIXES
        + """<urn:A> a owl:Class . <urn:B> a owl:Class .
        <urn:p> a owl:ObjectProperty ; rdfs:domain [ owl:unionOf (<urn:A> <urn:B>) ] .
        <urn:q> a owl:ObjectProperty ; owl:inverseOf <urn:p> .
        <urn:age> a rdf:Property ; rdfs:domain <urn:A> ;
            rdfs:range <http://www.w3.org/2001/XMLSchema#int> ."""
    )
    assert concepts["urn:p"].domains == concepts["urn:q"].ranges == ["urn:A", "urn:B"]
    assert concepts["urn:age"].kind == Kind.DATA_PROPERTY
    assert Attribute("age", "int") in concepts["urn:A"].attributes


def test_imports_are_reported_and_not_read(read, tmp_path, capsys):
    (other := tmp_path / "other.ttl").write_text(PREFIXES + "<urn:B> a owl:Class .")
    with showing():
        concepts = read(
            PREFIXES + f"<urn:o> owl:imports <{other.as_uri()}> . <urn:A> a owl:Class ."
        )
    assert list(concepts) == ["urn:A"] and other.as_uri() in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("o.ttl", PREFIXES + "\n\n<urn:a> a .", "line 3: not Turtle"),
        ("o.owl", rdf_xml("\n<owl:Class>"), "line 2: not well-formed"),
        ("o.owl", rdf_xml("\n<owl:Class/>\n<owl:Class>text</owl:Class>"), "line 3: not RDF/XML"),
        ("o.xml", "<?xml version='1.0'?><html/>", "neither RDF/XML nor OWL/XML"),
        ("o.owl", "Prefix(:=<urn:x>)\nOntology()", "functional"),
        ("o.owl", "", "holds no class"),
        ("o.obo", "[Term]\nname: x", "line 1: this .Term. has 0 ids"),
        ("o.obo", "[Term]\nid: A:1\nsynonym: x", "line 3: a synonym"),
        ("o.csv", "id,label,parent\n1,a,\n2,b,7", "row 3: the parent '7' is no row"),
        ("o.csv", "id,label\n1,a\n1,b", "row 3: the id '1' already"),
        ("o.csv", "id,label\n1,", "row 2: the label is empty"),
        ("o.csv", "id,label,parent\n1,a,\n2,a,\n3,b,a", "several rows"),
        ("o.csv", "x,y\n1,2", "no column 'label'"),
    ],
)
def test_bad_files_are_refused_with_place_and_cause(read, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(text, name)


def test_a_table_with_parents_synonyms_and_attributes(read):
    text = "指标体系\n编号;名称;上级;别名;属性;单位\n01;经济;0;;;\n"
    text += "02;产值;经济;GDP|总产值;口径:文本=当年价;元"
    concept = read(text, "o.csv", "gbk")["02"]
    assert concept.parents == ("01",)
    assert [name.text for name in concept.names] == ["产值", "GDP", "总产值"]
    assert concept.attributes == (Attribute("口径", "文本", "当年价"), Attribute("单位", "", "元"))


def test_a_table_with_a_column_for_each_level_and_merged_cells(read):
    concepts = read("Level 1,Level 2,Level 3\nair,dust,fine\n,,coarse\nwater,salt,", "o.csv")
    assert concepts["air/dust/coarse"].parents == ("air/dust",)
    assert concepts["water/salt"].parents == ("water",) and len(concepts) == 6


def test_parents_exported_as_floats(read):
    assert read("id,label,parent\n1,a,\n2,b,1.0", "o.csv")["2"].parents == ("1",)


def test_a_data_frame_with_a_row_for_each_parent():
    frame = pd.DataFrame({"id": [1, 2, 3, 3], "name": list("abcc"), "parent": [None, None, 1, 2]})
    assert read_ontology(frame).concepts[2].parents == ("1", "2")
