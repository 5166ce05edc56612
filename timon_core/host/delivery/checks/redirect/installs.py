"""Where the editable installs in a `site-packages` lead."""

# ruff: noqa: PTH118, PTH123

from __future__ import annotations

import os


def folders_named(site: str) -> list[str]:
    """What its `.pth` files put on the path. Python itself drops a folder that is not there."""
    lines = (line for line in _path_lines(site) if not line.startswith(("#", "import ")))
    return [os.path.join(site, line) for line in lines if line]


def packages_linked(site: str) -> list[str]:
    """As by `flit install --symlink`."""
    return [entry.path for entry in _entries(site) if entry.is_symlink()]


def places_hooked(site: str) -> list[str]:
    """The absolute paths that are quoted in its import hooks."""
    code = [line for line in _path_lines(site) if line.startswith("import ")]
    modules = [line.split()[1].rstrip(";,") for line in code if line.split()[1:]]
    code += [_text(os.path.join(site, module + ".py")) for module in modules]
    quoted = (piece for text in code for quote in "'\"" for piece in text.split(quote)[1:])
    return [piece for piece in quoted if piece.startswith("/") and piece.isprintable()]


def places(site: str) -> list[str]:
    return folders_named(site) + packages_linked(site) + places_hooked(site)


def _path_lines(site: str) -> list[str]:
    files = sorted(entry.path for entry in _entries(site) if entry.name.endswith(".pth"))
    return [line.rstrip() for file in files for line in _text(file).splitlines()]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _text(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.read())
    except OSError:
        return ""
