import pytest

from tests.report.browsing import chromium


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """`visit(path)` opens a page in a fresh profile, where it must not fail or load more."""
    context, faults = browser.new_context(viewport={"width": 1400, "height": 850}), []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults
