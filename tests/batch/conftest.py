import pytest

from bench.generated_processes import write_jobs, write_models
from jaxmatch import run_batch
from tests.batch.samples import results


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """A table of 630 process jobs, and their results from one undisturbed worker."""
    folder = tmp_path_factory.mktemp("many")
    jobs = write_jobs(folder / "jobs.csv", write_models(folder / "models", 36))
    run_batch(jobs, folder / "out", workers=1, encoder="none")
    return jobs, results(folder / "out")
