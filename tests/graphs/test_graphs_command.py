import io
from pathlib import Path

import pandas as pd
import pytest

from jaxmatch.graphs import readers
from jaxmatch.graphs.readers import tu
from tests.graphs.samples import labelled, write_tu

EXAMPLES = Path(__file__).parents[2] / "examples/graphs"
MOLECULES, UNKNOWN = EXAMPLES / "molecules.csv", EXAMPLES / "unknown.csv"


def table(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), sep="\t")


def test_train_and_predict(cli, tmp_path):
    assert cli("graphs", "train", MOLECULES, "-o", tmp_path / "model").exit_code == 0
    found = table(cli("graphs", "predict", tmp_path / "model", UNKNOWN))
    assert found["class"].tolist() == ["alcohol", "acid", "amine"]
    assert list(found) == ["graph", "class", "score", "p_acid", "p_alcohol", "p_amine"]


@pytest.mark.parametrize("suffix", ["tsv", "csv", "jsonl", "parquet"])
def test_streaming_changes_no_prediction(cli, tmp_path, monkeypatch, suffix):
    data, model, out = (
        write_tu(tmp_path / "SET", *labelled()),
        tmp_path / "m",
        tmp_path / f"o.{suffix}",
    )
    cli("graphs", "train", data, "-o", model, "--trees", 8)
    whole = table(cli("graphs", "predict", model, data))
    for module in (tu, readers):
        monkeypatch.setattr(module, "BATCH_NODES", 40)
    pd.testing.assert_frame_equal(table(cli("graphs", "predict", model, data)), whole)
    assert cli("graphs", "predict", model, data, "-o", out).exit_code == 0
    written = {
        "tsv": lambda: pd.read_csv(out, sep="\t"),
        "csv": lambda: pd.read_csv(out),
        "jsonl": lambda: pd.read_json(out, lines=True),
        "parquet": lambda: pd.read_parquet(out).astype({"graph": int}),
    }[suffix]()
    pd.testing.assert_frame_equal(written, whole)


def test_evaluate_shows_the_spread_and_the_largest_class(cli):
    [row] = table(cli("graphs", "evaluate", MOLECULES, "--trees", 16)).to_dict("records")
    assert (row["graphs"], row["folds"], row["largest_class"]) == (36, 10, 0.3333)
    assert row["min"] <= row["accuracy"] <= row["max"]
    assert row["accuracy"] > 0.9
    assert row["std"] >= 0


def test_nearest_is_the_same_from_a_saved_index(cli, tmp_path):
    direct = table(cli("graphs", "nearest", MOLECULES, UNKNOWN, "-k", 2))
    assert direct["class"][::2].tolist() == ["alcohol", "acid", "amine"]
    assert cli("graphs", "index", MOLECULES, "-o", tmp_path / "index").exit_code == 0
    saved = table(cli("graphs", "nearest", tmp_path / "index", UNKNOWN, "-k", 2))
    pd.testing.assert_frame_equal(saved, direct)
    assert table(cli("graphs", "nearest", MOLECULES, UNKNOWN, "--threshold", 1)).empty


def test_bad_input_exits_2_and_keeps_earlier_output(cli, tmp_path):
    model, out, broken = tmp_path / "model", tmp_path / "out.tsv", tmp_path / "broken.csv"
    cli("graphs", "train", MOLECULES, "-o", model, "--trees", 4)
    (tmp_path / "cut").write_bytes(model.read_bytes()[:999])
    broken.write_text("a,b\nx,y\n")
    out.write_text("earlier")
    for arguments, message in [
        (["train", UNKNOWN], "no classes"),
        (["evaluate", tmp_path / "absent"], "No such file"),
        (["predict", tmp_path / "cut", UNKNOWN], "cut off"),
        (["predict", model, broken], "no column 'source'"),
        (["nearest", model, UNKNOWN], "holds a graph classifier, but a graph library is needed"),
    ]:
        result = cli("graphs", *arguments, "-o", out)
        assert (result.exit_code, out.read_text()) == (2, "earlier")
        assert message in result.stderr
