"""Headless Chromium, and results to show in it."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from jaxmatch.alignment.candidates import Candidates, Entities
from jaxmatch.alignment.result import Alignment

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


def numbered(rows):
    """An alignment whose row n joins "left n" and "right n", with a score from 0.5 to 0.99."""
    places = np.arange(rows)
    sides = (
        Entities(name, [f"{name[0]}{n}" for n in places], [f"{name} {n}." for n in places])
        for name in ("left", "right")
    )
    scores = 0.5 + places % 50 / 100
    return Alignment.between(*sides, Candidates(places, places, scores), {"words": scores / 2})


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def listed(page):
    """The two labels of each row in view."""
    labels = page.locator("#list .labels span").all_text_contents()
    return list(zip(labels[::2], labels[1::2], strict=True))


def download(page, name, folder):
    with page.expect_download() as started:
        page.click(f"#{name}")
    assert started.value.suggested_filename == f"{name}.tsv"
    started.value.save_as(path := folder / f"{name}.tsv")
    return path
