"""What a project's checkout means for the wall: its secrets, and the registries that it names."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from attrs import frozen

from timon_core.host.confinement.project_mirrors import mirrors_from
from timon_core.host.delivery.git.commands import QUIET, Git
from timon_core.rules.confinement import registries
from timon_core.rules.confinement.secret_files import is_searched, is_secret

_MOST_SEARCHED = 200  # Folders within one that is ignored.
_MOST_SECRETS = 500  # Each is a mount.


@frozen(kw_only=True)
class Checkout:
    top: Path
    git_dir: Path
    prefix: str
    base: str
    copy_globs: Sequence[str] = ()

    def secrets(self) -> list[str]:
        """The ignored files and folders that look like secrets, and that `--copy` does not name."""
        git, found = Git(self.top), list[str]()
        ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        for name in git.attempt(*ignored).out.split("\0")[:-1]:
            found += _secrets_at(str(self.top / name))
        if found and self.copy_globs:
            patterns = [f":(glob){self.prefix}{glob}" for glob in self.copy_globs]
            copied = {self.top / p for p in git.paths("ls-files", "--others", "--", *patterns)}
            opened = {str(each) for path in copied for each in (path, *path.parents)}
            found = [each for path in found for each in _apart_from(opened, path)]
        return sorted(found, key=lambda path: path.count("/"))[:_MOST_SECRETS]

    def settings_command(self) -> list[str]:
        """Prints its package managers' settings as the base has them, not as an agent does."""
        folders = {"", self.prefix}
        files = [f":(glob){at}{name}" for at in folders for name in registries.PROJECT_FILES]
        search = ("grep", "-h", "-I", "--no-color", "--no-line-number", "--no-column", "-e", "")
        git = shutil.which("git") or "git", "-C", str(self.top), *QUIET
        return [*git, *search, f"refs/heads/{self.base}", "--", *files]

    def mirrors(self) -> list[str]:
        return mirrors_from(self.settings_command())


def _secrets_at(path: str) -> Iterator[str]:
    if is_secret(os.path.basename(path)) and not _is_environment(path):
        yield path
    elif _is_worth_searching(path):
        for folder, folders, files in islice(os.walk(path), _MOST_SEARCHED):
            yield from (f"{folder}/{name}" for name in (*files, *folders) if is_secret(name))
            others = (name for name in folders if not is_secret(name))
            folders[:] = [name for name in others if _is_worth_searching(f"{folder}/{name}")]


def _is_worth_searching(path: str) -> bool:
    return is_searched(os.path.basename(path)) and not _is_environment(path)


def _is_environment(path: str) -> bool:
    """Some call theirs `.env`."""
    return any(os.path.exists(f"{path}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))


def _apart_from(opened: set[str], path: str) -> Iterator[str]:
    if path not in opened:
        yield path
        return
    with contextlib.suppress(NotADirectoryError):
        for name in os.listdir(path):
            yield from _apart_from(opened, f"{path}/{name}")
