import os
import subprocess
import sys

import pytest
from click.testing import CliRunner


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAXMATCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def cli():
    """Run the command line in this process; the result has exit_code, stdout and stderr."""
    from jaxmatch.cli import jaxmatch

    return lambda *args: CliRunner().invoke(jaxmatch, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def python():
    """Run a program in a new interpreter and return what it printed."""

    def run(program, *args, **environment):
        command = [sys.executable, "-c", program, *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
