"""One HTML file from a template, its data, and the scripts that it needs."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import StrPath


class Page(NamedTuple):
    template: str
    title: str
    facts: Sequence[str]
    """A few short phrases on the result and how it was made."""
    data: Mapping[str, Any]
    scripts: Sequence[str] = ()
    """Files in assets/, in the order in which they run. They read `data` as JSON."""


def write_page(page: Page, path: StrPath) -> None:
    environment = Environment(
        loader=PackageLoader("jaxmatch.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script = "\n".join(_asset(f"{name}.js") for name in page.scripts)
    parts = environment.get_template(f"{page.template}.html").generate(
        **page._asdict(),
        style=_asset("page.css"),
        script=script,
        # The browser runs only the script with this digest, whatever a label holds.
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with (
        atomic_output(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        stream.writelines(parts)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _asset(name: str) -> str:
    return (files("jaxmatch.report") / "assets" / name).read_text(encoding="utf-8")
