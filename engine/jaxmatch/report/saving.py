"""`save_report`: the page that suits a result."""

from importlib import import_module
from typing import Any

from jaxmatch.report.page import write_page
from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.errors import InputError, StrPath

# Types go by name, so that one job's page does not import the other jobs.
_OF_MATCHES = {
    "ProcessModel": ("processes", "process_page"),
    "Pool": ("concepts", "ontology_page"),
    "Sheet": ("records", "records_page"),
    "Clusters": ("concepts", "cluster_page"),
    "Alignment": ("matches", "plain_page"),
    "RecordAlignment": ("matches", "plain_page"),
}
_OF_GRAPHS = {"Validation": "validation_page", "Neighbours": "neighbours_page"}


def save_report(
    result: Any,
    path: StrPath,
    *,
    known: Any = None,
    rejected: Any = None,
    encoding: str | None = None,
) -> None:
    """Write a page on which a person can look through a result and decide on its matches.

    Args:
        result: What `match_processes`, `match_ontologies`, `match_records`, `cluster_concepts` or
            `graphs.cross_validate` returned, or `report.Neighbours`.
        known, rejected: The decisions that the matcher was given. The page starts from them, so
            that the files it gives hold the old decisions as well as the new.
    """
    check_writable(path)
    kind = type(result).__name__
    if kind in _OF_GRAPHS:
        page = getattr(import_module("jaxmatch.report.graphs"), _OF_GRAPHS[kind])(result)
    elif kind in _OF_MATCHES:
        from jaxmatch.report.matches import Earlier

        if kind != "Clusters" and result.inputs:
            kind = type(result.inputs[0]).__name__
        module, name = _OF_MATCHES[kind]
        build = getattr(import_module(f"jaxmatch.report.{module}"), name)
        page = build(result, Earlier(known, rejected, encoding))
    else:
        raise InputError(
            f"a report shows matches, clusters, a cross-validation or neighbours, not {kind}"
        )
    write_page(page, path)
