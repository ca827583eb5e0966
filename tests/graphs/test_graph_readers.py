import random
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from jaxmatch import InputError, read_graphs
from jaxmatch.graphs import as_graphs, stream_graphs
from jaxmatch.graphs import readers as reading
from jaxmatch.graphs.readers import table_pieces, tu
from tests.graphs.samples import assert_same, labelled, write_tu

GRAPHS, Y = labelled(8)
EXAMPLES = Path(__file__).parents[2] / "examples/graphs"
EDGES = pd.DataFrame(
    [
        (f"g{g}", a, b, graph.nodes[a]["label"], graph.nodes[b]["label"], label, Y[g])
        for g, graph in enumerate(GRAPHS)
        for a, b, label in graph.edges(data="label")
    ],
    columns=["Graph ID", "Source", "Target", "source_label", "target_label", "Label", "Class"],
)


def check(source, graphs=GRAPHS, **names):
    found, y = read_graphs(source, **names)
    assert_same(found, graphs)
    assert y.tolist() == Y.tolist()


@pytest.mark.parametrize("small_batches", [False, True])
def test_tu_in_any_order_zipped_or_nested(tmp_path, monkeypatch, small_batches):
    graphs = labelled(8, attributes=True)[0]
    folder = write_tu(tmp_path / "SET", graphs, Y, random.Random(0).shuffle)
    if small_batches:
        monkeypatch.setattr(tu, "BLOCK_LINES", 7)
        for module in (tu, reading):
            monkeypatch.setattr(module, "BATCH_NODES", 20)
        assert len(list(stream_graphs(folder))) > 2
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "SET")
    for source in (folder, archive, tmp_path, folder / "SET_A.txt"):
        check(source, graphs)


def test_tu_from_windows_with_whole_number_classes(tmp_path):
    for file in write_tu(tmp_path, GRAPHS, [-1, 1.0] * 4).iterdir():
        file.write_text(file.read_text() + "\n", "utf-8-sig", newline="\r\n")
    graphs, y = read_graphs(tmp_path)
    assert_same(graphs, GRAPHS)
    assert y.tolist() == [-1, 1] * 4


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("graph_indicator", None, "SET_graph_indicator.txt is missing"),
        ("A", None, "SET_A.txt is missing"),
        ("graph_indicator", lambda lines: [], "is empty"),
        ("graph_labels", lambda lines: lines[1:], "7 classes, but .* 8 graphs"),
        ("graph_labels", lambda lines: [], "0 classes, but .* 8 graphs"),
        ("node_labels", lambda lines: lines[1:], "node_labels.txt: has fewer lines"),
        ("edge_labels", lambda lines: [*lines, "1"], "edge_labels.txt: has more lines"),
        ("A", lambda lines: ["1, 9999", *lines[1:]], r"edge 1 \(1, 9999\): nodes run from 1"),
        ("A", lambda lines: ["1, 30", *lines[1:]], "two different graphs"),
        ("A", lambda lines: [*lines[:2], "4,", *lines[3:]], "line 3: expected 2 whole numbers"),
        ("node_attributes", lambda lines: ["inf", *lines[1:]], "infinite"),
    ],
)
def test_broken_tu(tmp_path, part, change, message):
    file = write_tu(tmp_path, GRAPHS, Y) / f"SET_{part}.txt"
    lines = file.read_text().splitlines()
    file.write_text("\n".join(change(lines))) if change else file.unlink()
    with pytest.raises(InputError, match=message):
        read_graphs(tmp_path)


def test_damaged_files_give_an_answer_or_a_message(tmp_path):
    draw, folder = random.Random(0), write_tu(tmp_path / "SET", GRAPHS[:2], Y[:2])
    nx.write_graphml(GRAPHS[0], tmp_path / "g.graphml")
    EDGES[:9].to_csv(tmp_path / "g.csv", index=False)
    np.save(tmp_path / "g.npy", np.eye(3))
    np.savez_compressed(tmp_path / "g.npz", np.eye(3))
    shutil.make_archive(tmp_path / "g", "zip", folder)
    refused = 0
    for file in sorted(tmp_path.rglob("*.*")):
        whole = file.read_bytes()
        for _ in range(25):
            cut = draw.randrange(len(whole))
            file.write_bytes(whole[:cut] + draw.choice([b"", draw.randbytes(1) + whole[cut + 1 :]]))
            try:
                assert len(read_graphs(folder if file.parent == folder else file)[0])
            except InputError:
                refused += 1
        file.write_bytes(whole)
    assert refused > 100


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_edge_tables(tmp_path, monkeypatch, suffix, large):
    if large:
        for name, value in (("WHOLE_BYTES", 9), ("PIECE_ROWS", 11), ("GROUP_GRAPHS", 3)):
            monkeypatch.setattr(table_pieces, name, value)
    path = tmp_path / f"table.{suffix}"
    mixed = EDGES.iloc[np.argsort(EDGES.groupby("Graph ID").cumcount(), kind="stable")]
    {
        "csv": lambda: mixed.to_csv(path, sep=";", index=False),
        "jsonl": lambda: mixed.to_json(path, orient="records", lines=True),
        "parquet": lambda: mixed.to_parquet(path, index=False),
    }[suffix]()
    check(path)


def test_frames_and_column_names():
    check(EDGES)
    check(
        EDGES.rename(columns={"Class": "kind", "Label": "bond"}), target="kind", edge_label="bond"
    )
    graphs, y = read_graphs(EDGES.drop(columns="Label").rename(columns={"Class": "label"}))
    assert (y.tolist(), graphs.edge_labels.used()) == (Y.tolist(), {""})
    graphs, y = read_graphs({"source": [1, 3], "target": [2, None], "weight": [0.5, None]})
    assert (graphs.attributes.ravel().tolist(), y) == ([0.5, 0.5, 0], None)
    with pytest.raises(InputError, match="row 2: graph g0 has a second class"):
        read_graphs(EDGES.assign(Class=range(len(EDGES))))
    with pytest.raises(InputError, match="no graph has a class under 'kind'"):
        read_graphs(EDGES, target="kind")


def test_a_folder_of_edges_nodes_and_graphs(tmp_path):
    graphs = labelled(8, attributes=True)[0]
    nodes = [{"graph": g, "id": n} | d for g, x in enumerate(graphs) for n, d in x.nodes(data=True)]
    edges = [nx.to_pandas_edgelist(x).assign(graph=g) for g, x in enumerate(graphs)]
    pd.DataFrame(nodes).to_csv(tmp_path / "nodes.csv", index=False)
    pd.concat(edges).to_csv(tmp_path / "edges.csv", index=False)
    pd.DataFrame({"graph": range(8), "label": Y}).to_csv(tmp_path / "graphs.csv", index=False)
    check(tmp_path, graphs)


@pytest.mark.parametrize("classes", ["inside", "table", "folders"])
def test_graphml_folders(tmp_path, classes):
    graphs = labelled(8, attributes=True)[0]
    for number, (graph, kind) in enumerate(zip(graphs, Y.tolist(), strict=True)):
        graph.graph |= {"class": kind} if classes == "inside" else {}
        folder = tmp_path / f"{number}/{kind}" if classes == "folders" else tmp_path
        folder.mkdir(parents=True, exist_ok=True)
        nx.write_graphml(graph, folder / f"{number}.graphml")
    if classes == "table":
        table = pd.DataFrame({"file": [f"{i}.graphml" for i in range(8)], "class": Y})
        table.to_csv(tmp_path / "labels.csv", index=False)
    check(tmp_path, graphs)


def test_gxl_with_a_class_list(tmp_path):
    for number, graph in enumerate(GRAPHS):
        body = [
            f'<node id="_{n}"><attr name="symbol"><string>{label}  </string></attr></node>'
            for n, label in graph.nodes(data="label")
        ] + [
            f'<edge from="_{a}" to="_{b}"><attr name="valence"><int>{label}</int></attr></edge>'
            for a, b, label in graph.edges(data="label")
        ]
        (tmp_path / f"{number}.gxl").write_text(f"<gxl><graph>{''.join(body)}</graph></gxl>")
    prints = "".join(f'<print file="{i}.gxl" class="{kind}"/>' for i, kind in enumerate(Y))
    (tmp_path / "train.cxl").write_text(f"<GraphCollection><f>{prints}</f></GraphCollection>")
    check(tmp_path)
    check(tmp_path / "train.cxl")
    (tmp_path / "0.gxl").write_text('<gxl><graph><edge from="a" to="b"/></graph></gxl>')
    with pytest.raises(InputError, match=r"0\.gxl, line 1: an edge names the unknown node 'a'"):
        read_graphs(tmp_path)


def test_adjacency_matrices_and_bare_edge_lists(tmp_path):
    graph = nx.lollipop_graph(4, 2)
    matrix = nx.to_numpy_array(graph)
    np.save(tmp_path / "a.npy", matrix)
    np.savetxt(tmp_path / "b.txt", np.triu(matrix))
    pd.DataFrame(matrix, list("abcdef"), list("abcdef")).to_csv(tmp_path / "c.csv")
    sparse.save_npz(tmp_path / "d.npz", sparse.csr_array(matrix))
    io.mmwrite(tmp_path / "e.mtx", sparse.coo_array(matrix))
    nx.write_edgelist(graph, tmp_path / "f.edgelist")
    nx.write_edgelist(graph, tmp_path / "g.csv", delimiter=",", data=False)
    pd.DataFrame(matrix).to_csv(tmp_path / "h.csv", index=False)
    found, y = read_graphs(tmp_path)
    assert (found.names.tolist(), found.attribute_names, y) == (list("abcdefgh"), (), None)
    assert_same(found, [graph] * 8)
    assert_same([matrix, sparse.csr_array(matrix), matrix.tolist()], [graph] * 3)
    np.savez(tmp_path / "stack.npz", adjacency=[matrix, matrix], y=["a", "b"])
    assert read_graphs(tmp_path / "stack.npz")[1].tolist() == ["a", "b"]
    (tmp_path / "i.csv").write_text("0;0,5;\n0,5;0;\n")
    assert read_graphs(tmp_path / "i.csv")[0].attributes.tolist() == [[0.5], [0.5]]
    (tmp_path / "i.csv").write_text(",1,1\n1,0,0\n1,0,0\n")
    with pytest.raises(InputError, match="line 1: '' is neither a number nor a heading"):
        read_graphs(tmp_path / "i.csv")
    for bad, message in ((np.ones((2, 3)), "square"), (matrix * np.nan, "NaN"), (7, "not a graph")):
        with pytest.raises(InputError, match=message):
            as_graphs([bad])


def test_molecules(tmp_path):
    chem = pytest.importorskip("rdkit.Chem")
    expected, _ = read_graphs(EXAMPLES / "unknown.csv")
    lines = [line.split(" ", 1) for line in (EXAMPLES / "unknown.smi").read_text().splitlines()]
    table = pd.DataFrame(lines, columns=["SMILES", "Name"]).assign(activity=[1, 0, 1])
    table.to_csv(tmp_path / "m.csv", index=False)
    with chem.SDWriter(tmp_path / "m.sdf") as writer:
        for smiles, name, activity in table.itertuples(index=False):
            molecule = chem.AddHs(chem.MolFromSmiles(smiles))
            molecule.SetProp("_Name", name)
            molecule.SetIntProp("Activity", activity)
            writer.write(molecule)
    for path in (EXAMPLES / "unknown.smi", tmp_path / "m.csv", tmp_path / "m.sdf"):
        graphs, y = read_graphs(path)
        assert_same(graphs, expected)
        assert graphs.names.tolist() == expected.names.tolist()
        assert path.suffix == ".smi" or y.tolist() == [1, 0, 1]
    assert_same(table["SMILES"], expected)
    (tmp_path / "bad.smi").write_text("CC\nC(C\n")
    with pytest.raises(InputError, match=r"line 2: 'C\(C' is not valid SMILES"):
        read_graphs(tmp_path / "bad.smi")
