"""Folders: the user's cache, and the input files that a list of paths stands for."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from jaxmatch.runtime.errors import InputError, StrPath, file_errors


def cache_folder(name: str) -> Path | None:
    """A folder private to the user, under JAXMATCH_CACHE if set; None where none can be written."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("JAXMATCH_CACHE") or user_cache_path("jaxmatch")) / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    # Compiled code is loaded from here, so a folder that someone else could fill will not do.
    status = folder.stat()
    private = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)
    return folder if private and os.access(folder, os.W_OK) else None


def list_files(paths: Iterable[StrPath], suffixes: Collection[str]) -> list[Path]:
    """The files named, and those with one of `suffixes` anywhere below the folders named."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        with file_errors(path):
            path.stat()
        found = [path]
        if path.is_dir():
            found = sorted(
                each
                for each in path.rglob("*")
                if each.suffix.lower() in suffixes
                and each.is_file()
                and not any(part.startswith((".", "~$")) for part in each.relative_to(path).parts)
            )
            if not found:
                raise InputError(f"{path}: no {', '.join(suffixes)} file in this folder")
        for each in found:
            files.setdefault(each.absolute(), each)
    return list(files.values())


def legible(name: str) -> str:
    """A file's name as text that can be written: bytes that are not UTF-8 become escapes."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def distinct_names(paths: Sequence[StrPath]) -> list[str]:
    """File names without the extension; where two clash, with as much of the path as parts them."""

    def spellings(path: Path) -> list[str]:
        folders = path.parts[1:-1]
        return [
            "/".join((*folders[len(folders) - depth :], name))
            for depth in range(len(folders) + 1)
            for name in (path.stem, path.name)
        ]

    absolute = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (keeps links' names)
    uses = Counter(name for path in set(absolute) for name in set(spellings(path)))
    # An extension parts two files only within one folder; otherwise the folder goes in front.
    twins = Counter(path.with_suffix("") for path in set(absolute))

    def shortest(path: Path) -> str:
        names = spellings(path)[twins[path.with_suffix("")] > 1 :: 2]
        return legible(next((name for name in names if uses[name] == 1), str(path)))

    return list(map(shortest, absolute))
