"""Keeping the user's stash, and each worktree's, apart."""

import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.worktrees.commit_rewriting import commits_of
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.host.named_files import read_limited

_SCRIPT = Path(__file__).with_name("stash_wrapper.py")
_LOG = "timon-stash/logs/refs/stash"
_WRAPPER = """#!/bin/sh
# Git, except that each of Timon's worktrees has a stash of its own.
# Many a set-up names the hooks' folder. Confined, it may not, and the user's own setting holds.
case $TIMON_CONFINED:$* in
    "1:config core.hooks"[Pp]"ath "?* | "1:config --local core.hooks"[Pp]"ath "?*)
        [ -w "$({git} rev-parse --git-path config)" ] || exit 0 ;;
esac
command= skip=
for word; do
    case $skip$command:$word in
        :stash | *:stash@\\{{* | *:refs/stash@\\{{*) exec {script} {git} {home} "$@" ;;
        :-[Cc] | :--git-dir | :--work-tree | :--namespace | :--config-env) skip=yes ;;
        :-*) ;;
        :*) command=seen ;;
        *) skip= ;;
    esac
done
exec {git} "$@"
"""


def install_wrapper(home: Home) -> None:
    """Put a `git` first on the PATH of the processes that Timon starts."""
    elsewhere = [folder for folder in os.get_exec_path() if Path(folder) != home.bin]
    if (git := shutil.which("git", path=os.pathsep.join(elsewhere))) is None:
        return
    words = {
        "script": shlex.join([sys.executable, "-I", "-S", str(_SCRIPT)]),
        "git": shlex.quote(str(Path(git).absolute())),
        "home": shlex.quote(str(home.path)),
    }
    text, wrapper = os.fsencode(_WRAPPER.format(**words)), home.bin / "git"
    if read_limited(wrapper, len(text)) != text:
        home.bin.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=home.bin, prefix=".", delete=False) as draft:
            draft.write(text)
        Path(draft.name).chmod(0o755)
        Path(draft.name).replace(wrapper)


def left_in(admin: Path) -> list[str]:
    """The entries of a worktree's own stash."""
    log = read_limited(admin / _LOG, 1 << 20) or b""
    return [id.decode() for id in re.findall(rb"^[0-9a-f]+ ([0-9a-f]{40,64}) ", log, re.MULTILINE)]


def _users_entries(repository: Repository) -> dict[str, str]:
    """Their commits and messages, newest first."""
    if not (repository.has_reftable() or (repository.git_dir / "logs/refs/stash").exists()):
        return {}
    flags = ("--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %gs")
    entries = repository.git.paths("log", *flags, "refs/stash", "--")
    return {id: message for id, _, message in (entry.partition(" ") for entry in entries)}


def note_users_stash(repository: Repository, notes: Notes) -> None:
    """Call it before an agent starts."""
    if (entries := _users_entries(repository)) != notes.read("stash", {}):
        notes.write("stash", entries)


def taken_by(repository: Repository, branch: str, notes: Notes, task_id: int) -> list[str]:
    """The user's entries whose whole content is on the branch. One that was dropped is put back.

    A git that is run by its full path passes the wrapper by. Each entry is reported to one task
    only, since the user may have asked for just that.
    """
    now, told = _users_entries(repository), notes.read("told", {})
    entries = {
        id: message
        for id, message in (notes.read("stash", {}) | now).items()
        if told.get(id, task_id) == task_id and f" {branch}:" not in message
    }
    if not entries:
        return []
    own = commits_of(repository, [f"refs/heads/{branch}"], beyond=repository.base_refs())
    work = {path: after for commit in own for path, (_, after) in commit.changes.items()}
    names = [name for id in entries for name in (id, f"{id}^3")]
    stashed = {commit.id: commit for commit in commits_of(repository, names, walk=False)}
    taken = []
    for id in reversed(entries):
        # Its third parent holds the untracked files.
        parts = [id, *stashed[id].parents[2:]] if id in stashed else []
        changes = [each for part in parts for each in stashed[part].changes.items()]
        if changes and all(work.get(path) == after for path, (_, after) in changes):
            if id not in now:
                repository.git("stash", "store", "--quiet", "--message", entries[id], id)
            notes.write("told", told := told | {id: task_id})
            taken.append(entries[id])
    return taken
