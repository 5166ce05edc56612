"""The ignored files in the gate's checkout: which ones its set-up made, and wiping the others."""

import contextlib
import glob
import json
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from timon_core.host.delivery.checks.checkout import check_out_privately
from timon_core.host.delivery.checks.environment import start_up_folders
from timon_core.host.delivery.checks.redirect.trees import is_environment, is_within
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.untracked import delete, entries, untracked
from timon_core.host.delivery.warm_checkouts.observed_reads import files_read, forget_reads
from timon_core.host.delivery.warm_checkouts.set_up_recipe import Recipe, now, products_in
from timon_core.rules.delivery import kept_files
from timon_core.rules.delivery.warm_checkouts import Moment, is_fresh

# Each path in an ignored folder, or an ignored file alone, with a stamp that changes when it does.
# They stay or go as one, since a set-up would take half a `node_modules` for the whole.
_Files = dict[str, str]
_LINK = "link "


class GateFiles:
    """Its records lie beside the checkout, where nothing that is confined can reach them.

    What is in no record is wiped. So a kill, or a set-up that fails, costs only a fresh set-up.
    """

    def __init__(
        self,
        repository: Repository,
        folder: Path,
        setup: str | None,
        keep: Sequence[str],
        recipe: Recipe | None = None,
    ) -> None:
        self._recipe = recipe
        self._repository = repository
        self._folder = folder
        self._setup = setup
        self._keep = [glob.escape(repository.prefix) + each for each in keep]
        self._records = folder.parent / ".records" / folder.name

    def prepare(self, commit: str, copy: Sequence[str], *, run: str) -> None:
        """Make the checkout hold `commit` and nothing stale, for the run with that name."""
        self._records.mkdir(parents=True, exist_ok=True)
        (self._records / "run").unlink(missing_ok=True)
        check_out_privately(self._repository, self._folder, commit)
        made, key = self._read("made"), self._key(copy)
        made = made if "read" in made else {}  # Nothing is known to be good without that.
        if "key" not in made:
            staying = self._still_good(made, commit)
        elif made["key"] == key and is_fresh(Moment(*made["at"]), now()):
            staying = made["roots"]
        else:
            staying = {}
        is_warm = self._wipe(staying) and "key" in made and bool(staying)
        if not is_warm:
            (self._records / "made").unlink(missing_ok=True)
        for folder in start_up_folders(self._folder):
            delete(str(folder))
        copied = self._repository.copy_files(self._folder, copy)
        record = {"name": run, "commit": commit, "copied": copied, "key": key, "warm": is_warm}
        if staying:  # A set-up that finds its work done does not read what it read to do it.
            record["read"] = made["read"]
        elif self._setup and (made.get("setup"), made.get("roots")) != (self._setup, {}):
            forget_reads(self._repository.git_in(self._folder))
        self._write("run", record)

    def _key(self, copy: Sequence[str]) -> str | None:
        if self._recipe is None:
            return None
        repository = self._repository
        copied = repository.files_to_copy(self._folder, copy)
        sources = {path: repository.top / path for path in copied}
        return self._recipe.key(repository.git_in(self._folder), sources)

    @property
    def is_warm(self) -> bool:
        """Whether all that the set-up would make is there already, and untouched."""
        return bool(self._read("run").get("warm"))

    def is_prepared_for(self, run: str) -> bool:
        return self._folder.exists() and self._read("run").get("name") == run

    def note_set_up(self) -> None:
        """Record what is there now, between the set-up and the check."""
        run = self._read("run")
        if "read" not in run:
            run["read"] = files_read(self._repository.git_in(self._folder))
            self._write("run", run)
        copied = {str(self._folder / path) for path in run["copied"]}  # They are copied anew.
        made, roots, kept = {}, self._roots(), list[str]()
        for root in roots:
            files, cache = self._files(root, kept), f"{root}/.cache"
            if not self._has_redirected_link(root, files):
                made[root] = {
                    path: stamp
                    for path, stamp in files.items()
                    if path not in copied and not is_within(path, cache)
                }
        record = {"setup": self._setup, "commit": run["commit"], "roots": made, "read": run["read"]}
        if len(made) == len(roots) and self._may_serve_again(run, kept):
            record |= {"key": run["key"], "at": now()}
        self._write("made", record)

    def _may_serve_again(self, run: dict[str, Any], kept: Sequence[str]) -> bool:
        """What `--keep` names is not watched, so it may be no part of the packages."""
        given = [*run["copied"], *(os.path.relpath(path, self._folder) for path in kept)]
        around = (each for path in kept for each in (Path(path), *Path(path).parents))
        if self._recipe is None or any(
            _product_at(str(each)) == "packages" for each in around if self._folder in each.parents
        ):
            return False
        git, copies = self._repository.git_in(self._folder), run["copied"]
        is_same = run["key"] == self._recipe.key(git, {at: self._folder / at for at in copies})
        return is_same and not self._recipe.cold_reason(
            git, products_in(git, given), given, run["read"]
        )

    def _has_redirected_link(self, root: str, files: _Files) -> bool:
        """`ln -s`, run again, would follow the old link and write in the folder at its end."""
        own, user = str(self._folder), str(self._repository.top)
        targets = (each.removeprefix(_LINK) for each in files.values() if each.startswith(_LINK))
        return files.get(root, "").startswith(_LINK) or any(
            (is_within(target, own) or is_within(target, user)) and not is_within(target, root)
            for target in targets
        )

    def _still_good(self, made: dict[str, Any], commit: str) -> dict[str, _Files]:
        if not self._setup or made.get("setup") != self._setup:
            return {}
        flags = ("-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none")
        reply = self._repository.git.attempt("diff-tree", *flags, made["commit"], commit)
        if reply.code != 0:  # Git has collected the earlier candidate.
            return {}
        words = reply.out.split("\0")[:-1]
        changes = dict(zip(words[1::2], words[::2], strict=True))
        good = kept_files.still_good(changes, self._setup, {*made["read"]})
        return {root: files for root, files in made["roots"].items() if _product_at(root) in good}

    def _wipe(self, made: dict[str, _Files]) -> bool:
        """Says whether all of `made` was found as it had been."""
        intact = {root for root, files in made.items() if not files}
        for root in self._roots():
            if root not in made and not self._keep:
                delete(root)
                continue
            kept: list[str] = []
            files, wanted = self._files(root, kept), made.get(root, {})
            if wanted.items() <= files.items():
                intact.add(root)
            stale = files.keys() - wanted.keys() if root in intact else set(files)
            stale -= {str(parent) for path in kept for parent in Path(path).parents}
            for path in stale:
                if path.rpartition("/")[0] not in stale:
                    delete(path)
        return intact >= made.keys()

    def _roots(self) -> list[str]:
        return untracked(self._repository.git_in(self._folder))

    def _files(self, root: str, kept: list[str]) -> _Files:
        """Leaves out what `--keep` names, and adds that to `kept`."""
        start, files, waiting = len(str(self._folder)) + 1, {}, [root]
        while waiting:
            path = waiting.pop()
            if self._keep and kept_files.is_kept(path[start:], self._keep):
                kept.append(path)
            elif stat.S_ISLNK((status := os.lstat(path)).st_mode):
                files[path] = _LINK + os.readlink(path)  # noqa: PTH115
            elif stat.S_ISDIR(status.st_mode):
                files[path] = "folder"
                if status.st_mode & 0o700 != 0o700:  # Or it would hide its files, and keep them.
                    Path(path).chmod(status.st_mode | 0o700)
                waiting += [entry.path for entry in entries(path)]
            else:
                # No process can set that time back, but each new hard link to a file moves it.
                changed = status.st_ctime_ns if status.st_nlink == 1 else ""
                files[path] = f"{status.st_mode} {status.st_size} {status.st_mtime_ns} {changed}"
        return files

    def _read(self, name: str) -> dict[str, Any]:
        with contextlib.suppress(FileNotFoundError, ValueError):  # A crash may cut one short.
            return dict(json.loads((self._records / name).read_bytes()))
        return {}

    def _write(self, name: str, record: dict[str, Any]) -> None:
        (self._records / name).write_text(json.dumps(record))


def _product_at(path: str) -> kept_files.Product:
    return "packages" if is_environment(path) else kept_files.product_at(path)
