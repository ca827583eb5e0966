"""`save_report`: the page that suits a result."""

from typing import Any

from jaxmatch.alignment.result import Alignment
from jaxmatch.report.matches import Earlier, plain_page
from jaxmatch.report.page import Page, write_page
from jaxmatch.runtime.atomic import check_writable
from jaxmatch.runtime.errors import InputError, StrPath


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
    write_page(_page(result, Earlier(known, rejected, encoding)), path)


def _page(result: Any, earlier: Earlier) -> Page:
    shown = result.inputs[0] if isinstance(result, Alignment) and result.inputs else result
    # Types go by name, so that one job's page does not import the other jobs.
    kinds = {kind.__name__ for kind in type(shown).__mro__}
    if "ProcessModel" in kinds:
        from jaxmatch.report.processes import process_page

        return process_page(result, earlier)
    if kinds & {"Pool", "Clusters"}:
        from jaxmatch.report.concepts import cluster_page, ontology_page

        return (ontology_page if "Pool" in kinds else cluster_page)(result, earlier)
    if "Sheet" in kinds:
        from jaxmatch.report.records import records_page

        return records_page(result, earlier)
    if kinds & {"Validation", "Neighbours"}:
        from jaxmatch.report.graphs import neighbours_page, validation_page

        return (validation_page if "Validation" in kinds else neighbours_page)(result)
    if isinstance(result, Alignment):
        return plain_page(result, earlier)
    raise InputError(
        "a report shows matches, clusters, a cross-validation or neighbours, "
        f"not {type(result).__name__}"
    )
