"""Which ignored files stay in the gate's checkout from one check to the next."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath
from posixpath import dirname
from typing import Literal

from timon_core.rules.delivery.set_up_inputs import inputs_among, sources_among

# What a set-up made: other people's packages, or anything else, which may come from the sources.
Product = Literal["packages", "built"]

_PACKAGE_FOLDERS = """
    node_modules bower_components .pnpm-store .yarn .yarn/* __pypackages__ .pixi
    vendor vendor/bundle deps .bundle Pods .terraform
""".split()  # noqa: SIM905


def product_at(path: str) -> Product:
    return "packages" if any(map(PurePosixPath(path).match, _PACKAGE_FOLDERS)) else "built"


def still_good(changes: Mapping[str, str], setup: str, read: Collection[str]) -> set[Product]:
    """What a set-up made for one tree and may find again in the next.

    `changes` has git's letter for each path that differs. A set-up seldom takes back what it made
    from a file that is gone, and may skip what is there already. So nothing stays after a change
    in a folder whose sources it has `read`.
    """
    folders = {dirname(path) for path in sources_among(read, setup)}
    around = tuple(f"{folder}/" for folder in folders)
    if inputs_among(changes, setup) or any(
        dirname(path) in folders or path.startswith(around) or (letter == "D" and path in read)
        for path, letter in changes.items()
    ):
        return set()
    return {"packages", "built"} if set(changes.values()) <= {"A"} else {"packages"}


def is_kept(path: str, globs: Sequence[str]) -> bool:
    """Whether `--keep` names this path, or a folder around it. Only `**` reaches across folders."""
    return any(_matches(path.split("/"), _names(glob)) for glob in globs)


@cache
def _names(glob: str) -> tuple[str, ...]:
    return PurePosixPath(glob).parts


def _matches(names: Sequence[str], wanted: Sequence[str]) -> bool:
    if not wanted or not names:
        return not wanted
    if wanted[0] == "**":
        return any(_matches(names[skipped:], wanted[1:]) for skipped in range(len(names)))
    return fnmatchcase(names[0], wanted[0]) and _matches(names[1:], wanted[1:])
