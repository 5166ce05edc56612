"""Rewriting the interpreter's search path, once it has read every `.pth` file."""

# ruff: noqa: PTH103, PTH110, PTH112, PTH118, PTH119, PTH120, PTH208, PTH211

from __future__ import annotations

import os
import sys

from . import installs
from .trees import Trees

_STRICT = "__editable__."  # Starts the name of the tree of links that setuptools can make.


def redirect(trees: Trees, folder: str) -> None:
    """Does nothing unless the project is installed. `folder` is for this package's own files."""
    sites = [each for each in sys.path if each.endswith(("/site-packages", "/dist-packages"))]
    places = [place for site in sites for place in installs.places(site)]
    if not any(trees.counterpart(each) for each in sys.path + places if each):
        return
    from .finder import Redirector

    path = []
    for entry in sys.path:
        if entry in sites:
            # Ahead of the link, for pytest and mypy, which search the path by themselves.
            linked = map(trees.counterpart, installs.packages_linked(entry))
            path += [os.path.dirname(own) for own in linked if own]
        path += _own_entries(trees, entry) if entry else [entry]
        if entry in sites:
            gone = (each for each in installs.folders_named(entry) if not os.path.exists(each))
            path += filter(None, map(trees.counterpart, gone))
    path += _borrow_metadata(trees, folder)
    sys.path[:] = dict.fromkeys(path)
    redirector = Redirector(trees, folder)
    redirector.rewrite_hooks()
    sys.meta_path.insert(0, redirector)


def _own_entries(trees: Trees, entry: str) -> list[str]:
    own = trees.counterpart(entry)
    if own is None:
        return [entry]
    if os.path.exists(own) or not os.path.basename(entry).startswith(_STRICT):
        return [own]
    # The links name the files of the day of the install. Their folders also have the new ones.
    roots = []
    for inner, _, names in os.walk(entry):
        for link in (os.path.join(inner, name) for name in names):
            source, tail = trees.counterpart(link), link[len(entry) :]
            if source == own + tail:  # A built file, or a hard link: it names no source.
                continue
            if source and not source.endswith(tail):  # A package under another name.
                return [entry]
            roots += [source[: -len(tail)]] if source else []
    return roots


def _borrow_metadata(trees: Trees, folder: str) -> list[str]:
    """`setup.py develop` leaves it beside the sources, and console scripts start by reading it."""
    borrowed = os.path.join(folder, "metadata")
    for entry in (each for each in sys.path if os.path.isdir(each) and trees.counterpart(each)):
        for name in (name for name in os.listdir(entry) if name.endswith(".egg-info")):
            try:
                os.makedirs(borrowed, exist_ok=True)
                os.symlink(os.path.join(entry, name), os.path.join(borrowed, name))
            except OSError:  # It is there already, or a sandbox forbids it.
                continue
    return [borrowed] if os.path.isdir(borrowed) else []
