"""A project's set-up: the key of its inputs in a checkout, and whether its result may be reused."""

import glob
import json
import os
import shutil
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from timon_core.host.delivery.checks.environment import has_installs
from timon_core.host.delivery.checks.redirect.trees import is_environment
from timon_core.host.delivery.git import staging
from timon_core.host.delivery.git.commands import Git, printable
from timon_core.host.delivery.git.untracked import entries, untracked
from timon_core.host.delivery.warm_checkouts.observed_reads import records_reads
from timon_core.rules.delivery import set_up_inputs, warm_checkouts
from timon_core.rules.delivery.kept_files import is_kept
from timon_core.rules.delivery.warm_checkouts import ColdReason, Moment
from timon_core.rules.errors import show, some

_TOOLS = ("node", "npm", "pnpm", "yarn", "bun", "python", "python3", "uv", "poetry", "pdm")
_OF_ONE_LOGIN = ("SSH_AUTH_SOCK", "TERM", "XDG_SESSION")


def now() -> Moment:
    return Moment(time.time(), time.monotonic())


class Recipe(NamedTuple):
    script: str
    named: Sequence[str]  # The project's `setup_inputs`.
    prefix: str
    env: Mapping[str, str]
    surroundings: str  # What else of the project or the home could change the result.

    def key(self, git: Git, copied: Mapping[str, Path]) -> str:
        """For a checkout without changes. `copied` says where each copied file can be read."""
        listed = (line.partition("\t") for line in git.paths("ls-files", "--stage"))
        tracked = {path: version for version, _, path in listed}
        inputs = {*set_up_inputs.inputs_among(tracked, self.script)}
        inputs |= {path for path, version in tracked.items() if version.startswith("160000")}
        inputs |= {path for pattern in self.named for path in self._matching(pattern, tracked)}
        is_python = set_up_inputs.is_for_python(self.script)
        state = [
            [self.script, self.named, self.prefix, self.surroundings],
            sorted(pair for pair in self.env.items() if not pair[0].startswith(_OF_ONE_LOGIN)),
            [*map(self._tool, _TOOLS)],
            [(path, tracked[path]) for path in sorted(inputs)],
            [(path, _digest(copied[path])) for path in sorted(copied)],
            sorted(set_up_inputs.names_in_an_install(tracked)) if is_python else [],
        ]
        return sha256(json.dumps(state).encode()).hexdigest()[:20]

    def _matching(self, pattern: str, tracked: Collection[str]) -> list[str]:
        globs = [glob.escape(self.prefix) + pattern]
        return [path for path in tracked if is_kept(path, globs)]

    def _tool(self, name: str) -> tuple[str, int] | None:
        found = shutil.which(name, path=self.env["PATH"])
        return (os.path.realpath(found), Path(found).stat().st_mtime_ns) if found else None

    def cold_reason(
        self, git: Git, products: Sequence[str], given: Collection[str], read: Sequence[str]
    ) -> ColdReason | None:
        """Why what it has just made cannot serve another tree. `given` are Timon's own files."""
        tracked = git.paths("ls-files")
        venvs = [path for path in products if is_environment(str(git.folder / path))]
        if changed := changes(git, given):
            said = f"it changes {printable(changed[0])}, which git does not ignore"
            return ColdReason(said, "set-up")
        if has_installs(git.folder) or (set_up_inputs.is_for_python(self.script) and not venvs):
            return ColdReason("it installs into an environment outside the checkout", "environment")
        if not products:
            return ColdReason("it leaves nothing in the checkout", "set-up")
        for pattern in self.named:
            if not self._matching(pattern, tracked):
                return ColdReason(f"its input {show(pattern)} matches no tracked file", "inputs")
        if self.named:
            return None
        # Both, since a package manager's cache can spare it the reading.
        uses = *self._builds(git, tracked, products, venvs), self._reading(git, read)
        return next((ColdReason(printable(use), "inputs") for use in uses if use), None)

    def _reading(self, git: Git, read: Sequence[str]) -> str | None:
        if not (sources := set_up_inputs.sources_among(read, self.script)):
            return None
        if not records_reads(git.folder):
            return "the file system does not record which files it reads"
        return f"it reads {some(sources, 3)}"

    def _builds(
        self, git: Git, tracked: Sequence[str], products: Sequence[str], venvs: Sequence[str]
    ) -> Iterator[str | None]:
        for path in products:
            if path not in venvs and not warm_checkouts.is_of_a_package_manager(path):
                yield f"it makes {path}"
        if any(Path(path).name in ("node_modules", ".pnp.cjs") for path in products):
            for path in tracked:
                if Path(path).name == "package.json":
                    yield warm_checkouts.node_builds(path, _text(git.folder / path))
                elif Path(path).name == "binding.gyp":
                    yield f"{path} builds from the sources"
        for venv in venvs:
            yield from _local_installs(git.folder, git.folder / venv)


def changes(git: Git, given: Collection[str]) -> list[str]:
    return [each.path for each in staging.status(git) if each.path not in given]


def products_in(git: Git, given: Collection[str]) -> list[str]:
    """All that is untracked and not `given`, as whole folders where that can be."""
    around = {str(parent) for path in given for parent in Path(path).parents}
    waiting, found = [os.path.relpath(root, git.folder) for root in untracked(git)], []
    while waiting:
        if (path := waiting.pop()) in around and not (git.folder / path).is_symlink():
            waiting += [f"{path}/{entry.name}" for entry in entries(str(git.folder / path))]
        elif path not in given:
            found.append(path)
    return sorted(found)


def _local_installs(checkout: Path, venv: Path) -> Iterator[str | None]:
    for link in venv.glob("lib/*/site-packages/*.egg-link"):
        yield f"{link.stem} is installed by its setup.py"
    for record in venv.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
        origin = json.loads(_text(record) or "{}")
        if not (url := origin.get("url", "")).startswith("file://"):
            continue
        source = Path(unquote(url.removeprefix("file://"))).resolve()
        if origin.get("dir_info", {}).get("editable") and source.is_relative_to(checkout):
            beside = set_up_inputs.inputs_among(
                [e.name for e in entries(str(source))], "pdm_build.py"
            )
            files = {name: _text(source / name) for name in beside}
            yield warm_checkouts.python_builds(str(source)[len(str(checkout)) + 1 :], files)
        else:
            yield f"it installs a copy of the local package {record.parent.name.partition('-')[0]}"


def _text(file: Path) -> str:
    """No link is followed: a confined process may have made it."""
    return "" if file.is_symlink() or not file.is_file() else file.read_text("utf-8-sig", "replace")


def _digest(file: Path) -> str | None:
    return sha256(file.read_bytes()).hexdigest() if file.is_file() else None
