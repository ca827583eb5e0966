"""What all commands have in common."""

import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import click
import pytest

from jaxmatch.cli import jaxmatch
from jaxmatch.runtime.progress import progress, watching


def commands(command=jaxmatch, path=()):
    yield path, command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), (*path, name))


def options_of(command):
    return [each for each in command.params if isinstance(each, click.Option)]


def test_every_command_and_option_is_explained(cli):
    for path, command in commands():
        assert command.help and all(option.help for option in options_of(command)), path
        assert cli(*path, "-h").stdout.startswith("Usage:")


def test_an_option_has_a_long_name_and_is_spelled_alike_everywhere():
    spellings = defaultdict(set)
    for _, command in commands():
        for option in options_of(command):
            spellings[max(option.opts, key=len)].add(frozenset(option.opts))
    assert [name for name, each in spellings.items() if len(each) > 1 or name[:2] != "--"] == []


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs bash 4.4")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ont", "ontology"),
        ("graphs ne", "nearest"),
        ("process a -o absent/x.tsv --rej", "--rejected"),
        ("process --method tr", "translation"),
        ("records --encoder n", "none"),
        ("cluster --device g", "gpu"),
        ("download m", "multilingual"),
    ],
)
def test_bash_completes(typed, offered):
    script = f"""eval "$(_JAXMATCH_COMPLETE=bash_source jaxmatch)"
        COMP_WORDS=(jaxmatch {typed}) COMP_CWORD={len(typed.split())}
        _jaxmatch_completion jaxmatch; echo "${{COMPREPLY[@]}}" """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path})
    assert shown.decode().strip() == offered


def test_silent_work_is_named(capsys):
    shown, deadline = "", time.monotonic() + 300
    with watching(patience=0.01), progress("Pondering"):
        while "Pondering... " not in shown and time.monotonic() < deadline:
            time.sleep(0.01)
            shown += capsys.readouterr().err
    assert "Pondering... " in shown
