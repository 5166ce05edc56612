"""Moving the base branch, which may be checked out under the user's hands.

`update-ref` would leave a staged revert in their checkout, and a bare `merge --ff-only` overwrites
ignored files and obeys their `autoStash` and `mergeOptions`.
"""

import os
import shlex
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from timon_core.host.delivery.git.commands import QUIET, Git, printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.staging import status
from timon_core.host.delivery.git.trees import merged_tree
from timon_core.host.delivery.worktrees import unedited_files
from timon_core.host.missions.jobs import Command
from timon_core.rules.delivery import merge_holds
from timon_core.rules.delivery.merge_holds import Hold

# A fast-forward first writes ORIG_HEAD, so this runs before git touches a file.
_GUARD = """#!/bin/sh
[ "$1" = prepared ] || exit 0
[ -z "$ON_BASE" ] || [ "$(git symbolic-ref -q HEAD)" = "$BASE" ] || exit 1
case $(git rev-parse -q --verify "$BASE") in "$EXPECTED" | "$CANDIDATE") ;; *) exit 1 ;; esac
"""
# Inside a submodule, git would obey a configuration that a chore's agent can write.
_STATUS = ("status", "--porcelain", "--ignore-submodules=dirty")
_WHILE_CHECKED_OUT = {
    "MERGE_HEAD": "merge",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "sequencer": "cherry-pick",
    "rebase-apply": "am",
}
# Here HEAD is detached, yet aborting would reset the base and erase a landing.
_WHILE_DETACHED = {
    "rebase-merge/head-name": "rebase",
    "rebase-merge/update-refs": "rebase",
    "rebase-apply/head-name": "rebase",
    "BISECT_START": "bisect",
}


def build_merge(
    repository: Repository, base_tip: str, commit: str, message: str
) -> str | list[str]:
    """The merge of `commit` onto `base_tip`, made without a checkout; or the paths in conflict."""
    tree = merged_tree(repository.git, base_tip, commit)
    if isinstance(tree, list):
        return tree
    return repository.make_commit(tree, [base_tip, commit], message)


def checkouts_of_base(repository: Repository) -> list[Path]:
    found, folder = [], Path()
    for line in repository.git("worktree", "list", "--porcelain", "-z").split("\0"):
        if line.startswith("worktree "):
            folder = Path(line.removeprefix("worktree "))
        elif line == f"branch refs/heads/{repository.base}":
            # In a submodule, git names the git directory instead of the main checkout.
            found.append(repository.top if folder == repository.git_dir else folder)
    return found


def busy(repository: Repository) -> Hold | None:
    """An unfinished git command of the user's that involves the base."""
    base = repository.base
    for admin in (repository.git_dir, *repository.git_dir.glob("worktrees/*")):
        for name, activity in _WHILE_DETACHED.items():
            if {base, f"refs/heads/{base}"} & set(_words(admin / name)):
                link = _words(admin / "gitdir")
                folder = Path(link[0]).parent if link else repository.top
                return merge_holds.checkout_busy(str(folder), base, activity)
    checkouts = checkouts_of_base(repository)
    if len(checkouts) > 1:
        return merge_holds.base_locked(
            base, "it is checked out twice.", _run(checkouts[-1], "switch --detach")
        )
    for folder in checkouts:
        if not folder.is_dir():
            gone = f"it is checked out in {folder}, which is gone."
            return merge_holds.base_locked(base, gone, _run(repository.top, "worktree prune"))
        admin = Git(folder).git_dir()
        for name, activity in _WHILE_CHECKED_OUT.items():
            if (admin / name).exists():
                return merge_holds.checkout_busy(str(folder), base, activity)
    return None


def _run(folder: Path, command: str) -> str:
    return f"Run `git -C {shlex.quote(str(folder))} {command}`."


def _words(file: Path) -> list[str]:
    try:
        return os.fsdecode(file.read_bytes()).splitlines()
    except FileNotFoundError:
        return []


def move_command(
    repository: Repository, expected: str, candidate: str, scratch: Path, env: Mapping[str, str]
) -> Command:
    """The command that moves the base from `expected` to `candidate`, or changes nothing."""
    guard = scratch / "hooks" / "reference-transaction"
    guard.parent.mkdir(exist_ok=True)
    guard.write_text(_GUARD)
    guard.chmod(0o700)
    base = f"refs/heads/{repository.base}"
    checkouts = checkouts_of_base(repository)
    if checkouts:
        _settle(Git(checkouts[0]), candidate)
        action = ["-c", f"branch.{repository.base}.mergeOptions=", "merge", "--ff-only", "--quiet"]
        action += ["--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", candidate]
    else:
        action = ["fetch", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules"]
        action += ["--no-prune", ".", f"{candidate}:{base}"]
    variables = {
        "BASE": base,
        "EXPECTED": expected,
        "CANDIDATE": candidate,
        "ON_BASE": "yes" if checkouts else "",
        "GIT_REFLOG_ACTION": "timon",
        "LC_ALL": "C",
    }
    return Command(
        argv=["git", *QUIET, "-c", f"core.hooksPath={guard.parent}", *action],
        cwd=checkouts[0] if checkouts else repository.top,
        env={**env, **variables},
        timeout=24 * 3600,  # Cutting a checkout short does more harm than waiting for it.
    )


def _settle(git: Git, candidate: str) -> None:
    """Git would refuse to replace a file that it only takes for edited."""
    if changes := status(git, "-uno", "--ignore-submodules=all"):
        touched = set(git.changed("HEAD", candidate))
        unedited_files.settle(git, [change for change in changes if change.path in touched])


def refusal(repository: Repository, candidate: str, said: str, *, torn: bool) -> Hold:
    """Why the base did not move, although it is still where it was expected."""
    if hold := busy(repository):
        return hold
    for folder in checkouts_of_base(repository):
        git = Git(folder)
        touched = git.changed("HEAD", candidate)
        lock = git.git_dir() / "index.lock"
        files = [printable(path) for path in _in_the_way(git, touched)]
        if torn and (files or lock.exists()):
            return merge_holds.torn(str(folder), str(lock), candidate, files or touched)
        if files:
            return merge_holds.files_in_the_way(str(folder), files)
        if lock.exists():
            cure = f"If no git command is running there, run `rm {shlex.quote(str(lock))}`."
            return merge_holds.base_locked(repository.base, f"{lock} exists.", cure)
    return merge_holds.base_locked(repository.base, said.strip())


def _in_the_way(git: Git, touched: Sequence[str]) -> Iterator[str]:
    tracked = set(git.paths("ls-tree", "-r", "--name-only", "HEAD"))
    edited = {line[3:] for line in git.paths(*_STATUS, "--no-renames", "-uno")}
    for path in touched:
        if path in edited or (path not in tracked and os.path.lexists(git.folder / path)):
            yield path
        for parent in map(str, Path(path).parents[:-1]):
            if parent not in tracked and (git.folder / parent).is_file():
                yield parent


def fingerprint(repository: Repository, files: Sequence[str]) -> int:
    """Changes when a held merge is worth another try. Reads only, and takes none of git's locks."""
    seen: list[object] = [*repository.base_tips(), busy(repository)]
    seen += [(repository.git_dir / f"refs/heads/{repository.base}.lock").exists()]
    for folder in filter(Path.is_dir, checkouts_of_base(repository)):
        git = Git(folder)
        seen += [folder, (git.git_dir() / "index.lock").exists()]
        if files:
            watched = [f":(literal){path}" for path in files[:200]]
            seen += [git(*_STATUS, "--ignored", "--", *watched)]
    return zlib.crc32(ascii(seen).encode())
