"""Process matching through the command line: start-up, and a repository of 200 models."""

import random
import sys
from itertools import count, pairwise

import pytest

from jaxmatch import match_processes

VERBS = "check send receive approve reject archive create update review sign print pay".split()
OBJECTS = (
    "order invoice contract claim application report payment delivery offer complaint "
    "certificate account budget request schedule"
).split()
DETAILS = "draft final customer supplier monthly urgent signed missing internal foreign".split()


def write_models(folder, models, seed=0, activities=(12, 45)):
    """Variants of a few processes, each with its own omissions, wording and shortcuts."""
    rng = random.Random(seed)
    families = [
        [f"{rng.choice(VERBS)} {rng.choice(OBJECTS)}" for _ in range(activities[1])]
        for _ in range(1 + models // 20)
    ]
    folder.mkdir(exist_ok=True)
    for number in range(models):
        family = rng.choice(families)
        kept = sorted(rng.sample(range(len(family)), rng.randint(*activities)))
        labels = (family[n].replace(" ", f" {rng.choice(DETAILS + [''] * 10)} ") for n in kept)
        flows = [*pairwise(kept), *rng.sample(list(zip(kept, kept[3:], strict=False)), 3)]
        (folder / f"model{number:05}.bpmn").write_text(
            '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process>'
            + "".join(f'<task id="t{n}" name="{x}"/>' for n, x in zip(kept, labels, strict=True))
            + "".join(f'<sequenceFlow sourceRef="t{a}" targetRef="t{b}"/>' for a, b in flows)
            + "</process></definitions>"
        )
    return folder


def test_a_second_run_on_new_models(race, report, command, tmp_path):
    seeds = count()

    def run():
        seed = next(seeds)
        command(
            "process", write_models(tmp_path / str(seed), 2, seed), JAXMATCH_CACHE=str(tmp_path)
        )

    seconds = race(
        run, {"import jax": lambda: command("-c", "import jax", program=[sys.executable])}
    )
    report(
        "more than importing jax",
        f"{seconds['jaxmatch'] - seconds['import jax']:.2f} s",
        "<= 1.5 s",
    )


@pytest.mark.parametrize("method", ["auto", "direct"])
def test_a_repository(race, report, command, size, tmp_path, method):
    models, peaks = size(200, 3), []
    arguments = [write_models(tmp_path / "models", models), "--method", method]
    arguments += ["-o", tmp_path / "found.tsv"]
    race(
        lambda: peaks.append(command("process", *arguments, JAXMATCH_CACHE=str(tmp_path))),
        work=models * (models - 1) // 2,
        unit="pairs",
        rounds=1,
        warm=False,
    )
    report("peak memory", f"{max(peaks):,.0f} MB", "< 2,048 MB")
    report("compilations", len(list((tmp_path / "compiled").glob("*-cache"))), "bounded")


@pytest.mark.parametrize("activities", [25, 250, 2000])
def test_two_models_in_python(race, size, tmp_path, activities):
    folder = write_models(tmp_path, 2, activities=(size(activities, 12),) * 2)
    assert len(match_processes(folder))
    race(lambda: match_processes(folder), unit="pairs", rounds=3)
