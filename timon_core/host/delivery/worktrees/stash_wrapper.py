"""Runs a git command that concerns the stash, on one that belongs to the worktree alone.

Git keeps a single stash for all worktrees, and has no setting against that. So `git stash` runs in
a git directory that has refs of its own and borrows everything else.

A script for `python -I -S`. Its arguments are the real git, Timon's home, and git's own.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

FOLDER = "timon-stash"
_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_NOT_BORROWED = re.compile(
    r"[A-Z_]+|.*\.lock|timon-.*|config.*|index|info|logs|refs|reftable|packed-refs|commondir|gitdir"
    r"|worktrees|rebase-.*|sequencer"
)
_ENTRY = re.compile(r"(?:refs/)?stash(@\{\d+\})([~^:].*)?", re.DOTALL)
# With none of the repository's refs in sight, a clean-up from here would delete its objects.
_CONFIG = """[include]
path = config.shared
path = ../config.worktree
[core]
repositoryFormatVersion = 1
bare = false
[extensions]
objectFormat = {format}
preciousObjects = true
[gc]
auto = 0
[maintenance]
auto = false
"""


def main(git: str, home: str, *arguments: str) -> NoReturn:
    start = 0
    while start < len(arguments) and arguments[start].startswith("-"):
        start += 2 if arguments[start] in _WITH_VALUE else 1
    options, command = arguments[:start], arguments[start:]

    def ask(*question: str) -> list[str]:
        said = subprocess.run([git, *options, *question], capture_output=True)
        return [] if said.returncode else os.fsdecode(said.stdout).splitlines()

    places = ("--git-dir", "--git-common-dir", "--show-toplevel", "--git-path", "index")
    found = ask("rev-parse", "--path-format=absolute", *places, "--show-object-format")
    if not found or found[0] == found[1] or not Path(found[2]).is_relative_to(home):
        os.execv(git, [git, *arguments])
    admin, common, top, index, format = found
    own = Path(admin, FOLDER)
    if command[0] != "stash":
        os.execv(git, [git, *options, *(_resolved(word, own) for word in command)])
    if command[1:2] == ("branch",):
        sys.exit("`git stash branch` does not work in a task's worktree. Use `git stash pop`.")

    _lay_out(own, Path(common), format)
    if not (head := ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")):
        sys.exit("There is no commit yet, so nothing can be stashed.")
    commit, name = head
    (own / name).parent.mkdir(parents=True, exist_ok=True)
    (own / "HEAD").write_text(f"ref: {name}\n")
    (own / name).write_text(f"{commit}\n")
    env = {name: value for name, value in os.environ.items() if name != "GIT_COMMON_DIR"}
    where = (f"--git-dir={own}", f"--work-tree={top}")
    os.execve(git, [git, *options, *where, *command], env | {"GIT_INDEX_FILE": index})


def _lay_out(own: Path, common: Path, format: str) -> None:
    for name in ("refs", "info"):
        (own / name).mkdir(parents=True, exist_ok=True)
    for link in [*own.iterdir(), *(own / "info").iterdir()]:
        if link.is_symlink():
            link.unlink()
    borrowed = [*common.iterdir(), *own.parent.iterdir()]
    links = {own / path.name: path for path in borrowed if not _NOT_BORROWED.fullmatch(path.name)}
    links |= {own / "info" / name: common / "info" / name for name in ("attributes", "exclude")}
    links[own / "info/sparse-checkout"] = own.parent / "info/sparse-checkout"
    links[own / "config.shared"] = common / "config"
    for link, path in links.items():
        link.symlink_to(path)
    (own / "config").write_text(_CONFIG.format(format=format))


def _resolved(word: str, own: Path) -> str:
    """In any other command, `stash@{0}` would name the user's."""
    if not (named := _ENTRY.fullmatch(word)):
        return word
    try:
        entries = (own / "logs/refs/stash").read_bytes().splitlines()[::-1]
        return entries[int(named[1][2:-1])].split()[1].decode() + (named[2] or "")
    except (FileNotFoundError, IndexError):
        sys.exit(f"This worktree's stash has no entry stash{named[1]}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
