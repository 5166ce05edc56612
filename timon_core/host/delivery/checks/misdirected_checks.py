"""Refusing a check that would read the user's checkout, where no redirection helps."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from timon_core.host.delivery.checks import editable_installs
from timon_core.host.delivery.checks.environment import start_up_folders
from timon_core.host.delivery.checks.redirect.finder import REFUSAL
from timon_core.host.delivery.checks.redirect.trees import Trees, is_within
from timon_core.host.delivery.git.commands import printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.named_files import read_limited
from timon_core.rules.delivery import misdirected_checks
from timon_core.rules.errors import CheckMisdirected

_LARGEST = 1 << 20  # Bytes that are read of a script or a manifest.
_RELATIVE = "Use a path from the project's folder, where the check starts."

Fault = tuple[str, str]  # The cause and the cure.


def refuse_misdirected(
    repository: Repository, trees: Trees, check: str, env: Mapping[str, str]
) -> None:
    """For a checkout that is set up, and the environment that the check is to get."""
    for cause, cure in _Inspection(repository, trees, env).faults(check):
        raise CheckMisdirected(
            printable(f"The check would read {trees.user}, not the tree to be checked: {cause}."),
            printable(cure),
        )


def refuse_if_import_failed(trees: Trees) -> None:
    """For a check that has failed. Only its own Python could tell that this was why."""
    for folder in start_up_folders(Path(trees.own)):
        file = folder / REFUSAL
        if file.resolve() == file and (cause := read_limited(file, 1000)):
            raise CheckMisdirected(
                f"The check cannot import its own tree: {cause.decode(errors='replace')}.",
                "Install the project in the set-up, as with "
                "`--setup 'pip install --no-build-isolation -e .'`.",
            )


class _Inspection:
    def __init__(self, repository: Repository, trees: Trees, env: Mapping[str, str]) -> None:
        self._repository, self._trees, self._env = repository, trees, env
        self._own = Path(trees.own)
        self._cwd = self._own / repository.prefix

    def faults(self, check: str) -> Iterator[Fault]:
        home = self._env.get("HOME", "~")
        for path, entered in misdirected_checks.paths_named(check, home):
            if self._trees.counterpart(path) if entered else self._is_source(path):
                yield f"its command names {path}", _RELATIVE
        yield from self._bare_pythons(check)
        for name, script in self._scripts(check):
            for path, entered in misdirected_checks.paths_named(script, home):
                if entered and self._trees.counterpart(path):
                    yield f"{name} goes into {path}", _RELATIVE
        yield from self._scripts_elsewhere(check, home)
        yield from self._tracked_files()
        yield from self._go_workspace()

    def _is_source(self, path: str) -> bool:
        """A tool, a report or a file of secrets that git does not track is the user's to name."""
        real = os.path.realpath(path)
        if not is_within(real, self._trees.user) or not self._trees.counterpart(real):
            return False
        inner = os.path.relpath(real, self._trees.user)
        # Not literal: the shell would expand a pattern, and git matches one.
        return bool(self._repository.git.paths("ls-files", "--", f"./{inner}"))

    def _text(self, file: Path) -> str:
        inside = is_within(os.path.realpath(file), self._trees.own)
        return os.fsdecode((inside and read_limited(file, _LARGEST)) or b"")

    def _scripts(self, check: str) -> Iterator[tuple[str, str]]:
        for name in dict.fromkeys(misdirected_checks.files_run(check)):
            text = self._text(self._cwd / name)
            if name == "package.json":
                with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
                    yield name, "\n".join(json.loads(text)["scripts"].values())
            elif misdirected_checks.is_shell_script(name, text):
                yield name, text

    def _scripts_elsewhere(self, check: str, home: str) -> Iterator[Fault]:
        """Those of the user's own that the check names by their path, or finds on the PATH."""
        names = [word for word in misdirected_checks.programs(check) if "/" not in word]
        found = (shutil.which(name, path=self._env["PATH"]) for name in names)
        named = (each.path for each in misdirected_checks.paths_named(check, home))
        for file in dict.fromkeys(map(os.path.realpath, (*named, *filter(None, found)))):
            if is_within(file, self._trees.own):
                continue
            text = os.fsdecode(read_limited(Path(file), _LARGEST) or b"")
            if self._trees.counterpart(file) and misdirected_checks.finds_its_own_folder(
                file, text
            ):
                yield (
                    f"{file} works from the folder that it lies in",
                    f"Commit it, or name it with --copy. {_RELATIVE}",
                )
            if misdirected_checks.is_shell_script(file, text):
                for path, entered in misdirected_checks.paths_named(text, home):
                    if self._trees.counterpart(path) if entered else self._is_source(path):
                        yield f"{file} names {path}", _RELATIVE

    def _bare_pythons(self, script: str) -> Iterator[Fault]:
        stand_ins = start_up_folders(self._own)
        for word in misdirected_checks.bare_programs(script):
            named = self._cwd / os.path.expanduser(word)  # noqa: PTH111
            found = named if "/" in word else shutil.which(word, path=self._env["PATH"])
            if not found or any(Path(found).is_relative_to(each) for each in stand_ins):
                continue
            if places := editable_installs.places_installed(
                self._trees, editable_installs.sites_seen_by(Path(found))
            ):
                yield (
                    f"it starts {word} without Timon's PYTHONPATH, and that Python has an "
                    f"editable install of {places[0]}",
                    "Leave out -I, -E and `env -i`, and write PYTHONPATH=DIR:$PYTHONPATH. Or start "
                    "Timon with that venv activated, and name the program without its folder.",
                )

    def _tracked_files(self) -> Iterator[Fault]:
        for entry in self._repository.git_in(self._own).paths("ls-files", "--stage"):
            path = entry.partition("\t")[2]
            if entry.startswith("120000") and self._is_source(f"{self._own}/{path}"):
                yield f"the link {path} leads there", "Commit it as a relative link."
            elif path.endswith(misdirected_checks.MANIFESTS):
                yield from self._manifest(path, self._text(self._own / path))

    def _manifest(self, name: str, text: str) -> Iterator[Fault]:
        for path in misdirected_checks.paths_in_manifest(name, text):
            if self._is_source(path):
                yield f"{name} takes code from {path}", f"Make that path relative in {name}."

    def _go_workspace(self) -> Iterator[Fault]:
        if (named := self._env.get("GOWORK", "")).startswith("/"):
            text = os.fsdecode(read_limited(Path(named), _LARGEST) or b"")
            used = misdirected_checks.paths_in_manifest("go.work", text)
            if self._trees.counterpart(named) or any(map(self._is_source, used)):
                yield f"GOWORK is {named}", "Take GOWORK out of the project's --pass-env."
        if copied := self._text(self._cwd / "go.work"):  # It is seldom committed.
            yield from self._manifest("go.work", copied)
