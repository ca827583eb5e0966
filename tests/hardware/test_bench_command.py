import json
import pickle
from dataclasses import replace

import pytest
from lxml import html

from jaxmatch.hardware import suite
from jaxmatch.hardware.comparison import changes
from jaxmatch.hardware.results import Ceilings, Kernel, Machine, Point, Results

ROOF = Ceilings("cpu", "cpu", matmul=1e9, bandwidth=1e8)


def kernel(name="viterbi", rate=1000.0, spread=0.01, **changed):
    plain = Kernel(name, "tokens/s", True, 0.0, "cpu", "a row", "by hand", 10, 100, 1e6, 1e3)
    timed = replace(
        plain,
        throughput=rate,
        throughput_low=rate * (1 - spread),
        throughput_high=rate * (1 + spread),
        curve=(Point(1, rate / 7), Point(10, rate)),
    )
    return suite.against(replace(timed, **changed), ROOF)


def results(*kernels):
    return Results("2020-01-01", True, Machine("chip", 2, 1 << 30, "Linux"), {}, (ROOF,), kernels)


@pytest.fixture
def saved(tmp_path):
    def save(name, *kernels):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        results(*kernels).save(tmp_path / name)
        return tmp_path / name

    return save


def test_a_run_gives_a_table_json_and_a_page(cli, tmp_path):
    file, page = tmp_path / "机器.json", tmp_path / "run.html"
    asked = ("--quick", "--scale", 1e-3, "-k", "pooling", "-k", "complex_scoring")
    done = cli("bench", *asked, "-o", file, "-o", page)
    assert done.exit_code == 0
    stored = json.loads(file.read_text())
    assert [each["name"] for each in stored["kernels"]] == ["pooling", "complex_scoring"]
    for each in stored["kernels"]:
        assert (each["correct"], each["unit"]) == (True, "triples/s")
        assert 0 < each["throughput_low"] <= each["throughput"] <= each["throughput_high"]
        assert min(each[key] for key in ("latency_seconds", "peak_memory_bytes", "share")) > 0
        assert each["name"] in done.stdout
    assert stored["hardware"]["cores"] and stored["versions"]["jax"]
    loaded = Results.load(file)
    assert pickle.loads(pickle.dumps(loaded)) == loaded
    tree = html.parse(page)
    assert len(tree.xpath("//svg")) == 3
    assert not tree.xpath("//script | //link | //*[@src or @href]")
    assert cli("bench", "compare", file, file, "--fail-on-regression").exit_code == 0


def test_an_absent_device_is_refused_and_earlier_output_kept(cli, saved):
    file = saved("a.json", kernel())
    before = file.read_bytes()
    done = cli("bench", "--device", "cpu:99", "-o", file)
    assert (done.exit_code, file.read_bytes()) == (2, before)
    assert "no device 'cpu:99'" in done.stderr


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (("-o", "x.csv"), ".json, .html"),
        (("-o", "no/x.json"), "not exist"),
        (("--scale", "nan"), "scale"),
    ],
)
def test_bad_options_are_refused_before_any_work(cli, monkeypatch, given, cause):
    monkeypatch.setattr(suite, "_measured", None)
    done = cli("bench", *given)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_a_process_that_fails_is_named():
    with pytest.raises(ValueError, match="measuring nothing failed: KeyError"):
        suite._measured(Kernel, ["nothing"], None, (0, 1, 4), 1)


def test_a_wrong_answer_exits_1_and_is_still_reported(cli, monkeypatch, tmp_path):
    wrong = results(kernel(rate=0, correct=False, curve=()))
    monkeypatch.setattr(suite, "run_benchmarks", lambda *_, **__: wrong)
    done = cli("bench", "-o", tmp_path / "a.json", "-o", tmp_path / "a.html")
    assert done.exit_code == 1
    assert "WRONG ANSWER" in done.stdout
    assert "WRONG ANSWER" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert Results.load(tmp_path / "a.json") == wrong


def test_the_share_is_of_the_nearer_ceiling():
    assert (kernel().bound, kernel().share) == ("matmul", pytest.approx(0.01))
    streaming = kernel(bytes=5e6)
    assert (streaming.bound, streaming.share) == ("bandwidth", pytest.approx(0.5))


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (kernel(rate=920), "same"),
        (kernel(rate=800), "slower"),
        (kernel(rate=800, spread=0.2), "same"),
        (kernel(rate=1300), "faster"),
        (kernel(rate=0, correct=False), "wrong"),
        (kernel("other"), "missing"),
    ],
)
def test_only_a_change_beyond_the_noise_fails(cli, saved, new, verdict):
    assert changes({"a": results(kernel()), "b": results(new)})[0].verdict == verdict
    files = saved("old/run.json", kernel()), saved("new/run.json", new)
    done = cli("bench", "compare", *files)
    assert done.exit_code == 0
    assert verdict in done.stdout and "old/run" in done.stdout
    failing = cli("bench", "compare", *files, "--fail-on-regression")
    assert failing.exit_code == (verdict not in ("same", "faster"))


def test_text_in_a_file_stays_text(cli, saved, tmp_path):
    name = "<script>alert(1)</script>\x1b[2J"
    files = saved("a.json", kernel(name)), saved("b.json", kernel(name), kernel("other"))
    done = cli("bench", "compare", *files, "-o", tmp_path / "both.html")
    assert "\x1b" not in done.stdout
    tree = html.parse(tmp_path / "both.html")
    assert not tree.xpath("//script")
    assert "<script>alert(1)" in tree.getroot().text_content()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(saved, encoding):
    file = saved("a.json", kernel())
    file.write_text(file.read_text(), encoding, newline="\r\n")
    assert Results.load(file) == results(kernel())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "upgrade"),
        ('"kernels"', '"others"', "'kernels' is missing"),
        ('"throughput": 1000.0', '"throughput": "fast"', "throughput cannot be 'fast'"),
        ('"throughput": 1000.0', '"throughput": NaN', "throughput cannot be nan"),
        ('"matmul": 1000000000.0', '"matmul": 0', "zero"),
        ("}", "", "line"),
    ],
)
def test_a_damaged_file_is_named(cli, saved, old, new, cause):
    good, bad = saved("good.json", kernel()), saved("bad.json", kernel())
    bad.write_text(bad.read_text().replace(old, new))
    done = cli("bench", "compare", good, bad)
    assert done.exit_code == 2
    assert "bad.json" in done.stderr and cause in done.stderr


def test_comparing_imports_no_jax(python, saved, tmp_path):
    program = (
        "import sys; from jaxmatch.cli import jaxmatch;"
        "jaxmatch(['bench', 'compare', *sys.argv[1:]], standalone_mode=False);"
        "assert 'jax' not in sys.modules"
    )
    assert "viterbi" in python(program, saved("a.json", kernel()), "-o", tmp_path / "a.html")
