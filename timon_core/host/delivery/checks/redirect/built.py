"""Modules that a build left in the user's checkout, and that no other checkout has."""

from __future__ import annotations

import os
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .trees import Trees, is_within

if TYPE_CHECKING:
    from collections.abc import Iterable

_VERSION_FILES = {"_version.py", "version.py", "__version__.py", "_version_generated.py"}
_COMPILED_FROM = """
    *.c *.cc *.cpp *.cxx *.h *.hh *.hpp *.hxx *.cu *.m *.mm *.s *.S *.f *.f90 *.rs *.zig
    *.pyx *.pxd *.pxi *.pyf *.i *.in *.inc *.tp *.cmake *CMakeLists.txt *meson.build *Cargo.*
""".split()  # noqa: SIM905
_BUILD_SCRIPTS = ["*setup.py", "*build.py", "*_build*.py"]


class _ReadOnlyLoader(SourceFileLoader):
    def set_data(self, *_: Any, **__: Any) -> None:
        """Leaves no bytecode in the user's checkout."""


def borrow(trees: Trees, name: str, folders: Iterable[str]) -> ModuleSpec | None:
    """The user's copy of a module that `folders` lack, where it says nothing false of them."""
    last = name.rpartition(".")[2]
    for folder in (each for each in folders if is_within(each, trees.own)):
        theirs = trees.user + folder[len(trees.own) :]
        for file in (Path(theirs, last + suffix) for suffix in (*EXTENSION_SUFFIXES, ".py")):
            if not file.is_file() or not _git(str(file.parent), "check-ignore", str(file)):
                continue
            if file.name in _VERSION_FILES:
                loader = _ReadOnlyLoader(name, str(file))
                return spec_from_file_location(name, str(file), loader=loader)
            if file.suffix != ".py" and is_built_from_own_sources(trees, file):
                return spec_from_file_location(name, str(file))
            raise mismatch(name, file)
    return None


def mismatch(name: str, file: Path) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"No module named {name!r}. {file} is not in git, and may not match this checkout. "
        "Build it in the project's --setup, as with `pip install -e .`, or name it with --copy.",
        name=name,
    )


def is_built_from_own_sources(trees: Trees, extension: Path) -> bool:
    """Whether both checkouts have the same compiled sources, none newer than the build."""

    def listed(patterns: list[str]) -> set[str]:
        command = ("ls-files", "-zco", "--exclude-standard", *patterns)
        return set((_git(trees.own, *command) + _git(trees.user, *command)).split("\0")) - {""}

    sources = listed(_COMPILED_FROM)
    pairs = [(Path(trees.own, at), Path(trees.user, at)) for at in sources | listed(_BUILD_SCRIPTS)]
    # With no such source, it was compiled from Python, as by mypyc.
    return any(not path.endswith(".in") for path in sources) and all(
        mine.is_file()
        and theirs.is_file()
        and theirs.stat().st_mtime <= extension.stat().st_mtime
        and mine.read_bytes() == theirs.read_bytes()
        for mine, theirs in pairs
    )


def _git(folder: str, *arguments: str) -> str:
    import subprocess

    # In a commit hook, git's variables would name the own checkout whatever the folder.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["PATH"] = os.pathsep.join([*os.get_exec_path(), os.defpath])
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    return os.fsdecode(subprocess.run(command, env=env, capture_output=True).stdout)
