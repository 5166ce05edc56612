"""A checkout's index, path by path.

A **version** of a path is its mode and object id, as in "100644 3b18e5…", or "" where it is absent.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from timon_core.host.delivery.git.commands import Git

Env = Mapping[str, str] | None


class Change(NamedTuple):
    path: str  # A nested repository's ends in a slash.
    head: str = ""
    staged: str = ""
    unstaged: bool = True
    missing: bool = False  # From the folder.
    unmerged: bool = False


def version(mode: str, id: str) -> str:
    return f"{mode} {id}" if id.strip("0") else ""


def status(git: Git, *flags: str, env: Env = None) -> list[Change]:
    found: dict[str, Change] = {}
    for line in git.paths("status", "--porcelain=v2", "--no-renames", "-uall", *flags, env=env):
        if line.startswith("1 "):
            _, states, _, in_head, in_index, in_folder, head, staged, path = line.split(" ", 8)
            versions = version(in_head, head), version(in_index, staged)
            found[path] = Change(path, *versions, states[1] != ".", in_folder == "000000")
        elif line.startswith("u "):
            fields = line.split(" ", 10)
            found[fields[10]] = Change(fields[10], missing=fields[6] == "000000", unmerged=True)
        elif line.startswith("? "):  # It is listed twice after `git rm --cached`.
            path = line[2:]
            found[path] = Change(path, found[path].head if path in found else "")
    return list(found.values())


def put(git: Git, versions: Mapping[str, str], env: Env = None) -> None:
    """Stage these versions, whatever the folder holds."""
    if absent := [path for path, wanted in versions.items() if not wanted]:
        git.paths("update-index", "--force-remove", "--stdin", env=env, given=absent)
    if present := [f"{wanted}\t{path}" for path, wanted in versions.items() if wanted]:
        git.paths("update-index", "--index-info", env=env, given=present)


def add(git: Git, changes: Sequence[Change], *flags: str, env: Env = None) -> None:
    """As `git add`, for exactly these paths."""
    put(git, {each.path: "" for each in changes if each.missing}, env)
    if present := [each.path.removesuffix("/") for each in changes if not each.missing]:
        flags = ("--add", "--remove", "--replace", *flags, "--stdin")
        git.paths("update-index", *flags, env=env, given=present)


def staged(git: Git, env: Env = None) -> dict[str, str]:
    entries = (entry.partition("\t") for entry in git.paths("ls-files", "--stage", env=env))
    return {path: about.rpartition(" ")[0] for about, _, path in entries}


def in_folder(git: Git, changes: Sequence[Change]) -> dict[str, str]:
    """The versions that `git add` would stage. It stores no object: a file may hold a secret."""
    if not changes:
        return {}
    with spare_index(git) as env:
        add(git, changes, "--info-only", env=env)
        versions = staged(git, env)
    return {change.path: versions.get(change.path, "") for change in changes}


def in_commit(git: Git, commit: str, paths: Collection[str]) -> dict[str, str]:
    entries = (entry.partition("\t") for entry in git.paths("ls-tree", "-r", commit))
    found = {path: version(*about.split()[::2]) for about, _, path in entries if path in paths}
    return {path: found.get(path, "") for path in paths}


@contextlib.contextmanager
def scratch_of(git: Git) -> Iterator[Path]:
    """A temporary folder in the git directory, where a confined git can write too."""
    with tempfile.TemporaryDirectory(prefix="timon-", dir=git.git_dir()) as scratch:
        yield Path(scratch)


@contextlib.contextmanager
def spare_index(git: Git) -> Iterator[dict[str, str]]:
    with scratch_of(git) as scratch:
        # A link is left for git to follow, since it may be confined and we are not.
        # The time goes along: by it, git knows which files to compare by content.
        shutil.copy2(scratch.parent / "index", scratch / "index", follow_symlinks=False)
        yield {"GIT_INDEX_FILE": str(scratch / "index")}


def write_out(git: Git, versions: Mapping[str, str], folder: Path) -> None:
    """Write files into a scratch folder as a checkout would, through the repository's filters."""
    env = {"GIT_INDEX_FILE": f"{folder}.index"}
    put(git, versions, env)
    git("checkout-index", "--all", f"--prefix={folder}/", env=env)


def attributes(git: Git, paths: Collection[str], *names: str) -> dict[str, dict[str, str]]:
    """Those of the named attributes that are specified, for each path that has any."""
    found: dict[str, dict[str, str]] = {}
    fields = git.paths("check-attr", "--stdin", *names, given=paths) if paths else []
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found
