"""Running git, and the questions that Timon asks of a repository."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from timon_core.foundation.locks import locked
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import GitFailed, Unavailable
from timon_core.rules.team import inherited_environment

OLDEST = (2, 38)  # For `merge-tree --write-tree`.

# Nothing of the user's configuration may start a program or a daemon behind a plumbing command.
QUIET = [
    word
    for setting in (
        "core.hooksPath=/dev/null",
        "core.fsmonitor=false",
        "gc.auto=0",
        "maintenance.auto=false",
        "rerere.enabled=false",
        "submodule.recurse=false",
        "protocol.file.allow=always",
    )
    for word in ("-c", setting)
]
# Set when Timon itself is started from a git hook. They would redirect every command.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_NAMELESS = {
    "GIT_AUTHOR_NAME": "Timon",
    "GIT_AUTHOR_EMAIL": "timon@localhost",
    "GIT_COMMITTER_NAME": "Timon",
    "GIT_COMMITTER_EMAIL": "timon@localhost",
}


class Reply(NamedTuple):
    code: int
    out: str
    err: str


class Git:
    """Git in one folder. Safe to use from any thread."""

    def __init__(self, folder: Path, lock: int | None = None, wrapper: Sequence[str] = ()) -> None:
        self.folder = folder
        self._lock = lock
        self._wrapper = wrapper

    def at(self, folder: Path) -> "Git":
        return Git(folder, self._lock, self._wrapper)

    def within(self, wrapper: Sequence[str]) -> "Git":
        """Even `git status` runs the programs that a folder's files name."""
        kept = inherited_environment.allowed(os.environ, ["GIT_*"])
        unset = [word for name in os.environ.keys() - kept.keys() for word in ("-u", name)]
        return Git(self.folder, self._lock, [*wrapper, "env", *unset])

    def attempt(
        self, *arguments: str | Path, env: Mapping[str, str] | None = None, stdin: str | None = None
    ) -> Reply:
        if stdin is None:
            return self._execute(arguments, env, None)
        with tempfile.TemporaryFile() as file:
            file.write(os.fsencode(stdin))
            file.seek(0)
            return self._execute(arguments, env, file)

    def _execute(
        self,
        arguments: Sequence[str | Path],
        env: Mapping[str, str] | None,
        stdin: IO[bytes] | None,
    ) -> Reply:
        if not git_is_installed():
            raise Unavailable("git not found on this host.", "Install git 2.38 or later.")
        import git  # Slow to import, and it raises where git is missing.

        changes = [word for name in _REDIRECTING if name in os.environ for word in ("-u", name)]
        changes += [f"{name}={value}" for name, value in (env or {}).items()]
        prefix = ["env", *changes] if changes else []  # It adds a quarter to a short command.
        # `-C`, because GitPython falls back to the current folder when its own is gone.
        command = [*prefix, "git", "-C", self.folder, *QUIET, *arguments]
        execute: Any = git.Git().execute
        code, out, err = execute(
            [os.fspath(word) for word in (*self._wrapper, *command)],
            istream=stdin,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            env={"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"},
            # If the engine dies, git finishes, and keeps the repository's lock until it has.
            start_new_session=True,
            pass_fds=[] if self._lock is None else [self._lock],
        )
        if self._wrapper and err.startswith("bwrap: "):  # Its exit code would read as git's "no".
            raise Unavailable(
                f"git cannot be confined in {self.folder}: {printable(err)}",
                Hint("Run {}.", action("machine.doctor")),
            )
        return Reply(code, os.fsdecode(out), printable(err))

    def __call__(
        self, *arguments: str | Path, env: Mapping[str, str] | None = None, stdin: str | None = None
    ) -> str:
        reply = self.attempt(*arguments, env=env, stdin=stdin)
        if reply.code != 0:
            raise self.failure(str(arguments[2 if arguments[0] == "-c" else 0]), reply)
        return reply.out

    def failure(self, command: str, reply: Reply) -> GitFailed:
        said = printable(reply.err or reply.out).strip()
        cure = "It ran confined: if it misses a file of yours, add that to readable_paths."
        hint = f"Mend what git reports. {cure}" if self._wrapper else "Mend what git reports."
        return GitFailed(f"`git {command}` failed in {self.folder}: {said}", hint)

    def paths(
        self,
        command: str,
        *arguments: str | Path,
        env: Mapping[str, str] | None = None,
        given: Iterable[str] | None = None,
    ) -> list[str]:
        """`given` goes to its standard input, which has no limit of length as arguments do."""
        stdin = None if given is None else "".join(f"{each}\0" for each in given)
        return self(command, "-z", *arguments, env=env, stdin=stdin).split("\0")[:-1]

    def commit(self, name: str) -> str | None:
        """The full id of the commit that `name` stands for, if the repository has it."""
        reply = self.attempt(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}"
        )
        if reply.code > 1:
            raise self.failure("rev-parse", reply)
        return reply.out or None

    def find_tip(self, branch: str) -> str | None:
        return self.commit(f"refs/heads/{branch}")

    def tip(self, branch: str) -> str:
        if commit := self.find_tip(branch):
            return commit
        raise GitFailed(
            f"The repository at {self.folder} has no branch {branch}.",
            "Restore it. If the base has a new name, run `timon project update SLUG --base NEW`.",
        )

    def holds(self, descendant: str, ancestor: str) -> bool:
        """Whether `ancestor` is part of the history of `descendant`."""
        reply = self.attempt("merge-base", "--is-ancestor", ancestor, descendant)
        if reply.code > 1 and self.commit(ancestor):
            raise self.failure("merge-base", reply)
        return reply.code == 0

    def branch(self) -> str | None:
        return self.attempt("symbolic-ref", "-q", "HEAD").out.removeprefix("refs/heads/") or None

    def changed(self, *range: str) -> list[str]:
        return self.paths("diff", "--name-only", "--no-renames", "--no-relative", *range, "--")

    def commit_tree(
        self, tree: str, parents: Sequence[str], message: str, *flags: str, env: Mapping[str, str]
    ) -> str:
        """A commit on no branch. `env` says who makes it."""
        links = [word for parent in parents for word in ("-p", parent)]
        return self("commit-tree", *links, *flags, "-m", message, tree, env=env)

    def git_dir(self) -> Path:
        return Path(self("rev-parse", "--absolute-git-dir"))

    def identity(self) -> dict[str, str]:
        """The variables that let a commit be made where the user has set no name."""
        if not git_is_installed():
            return {}
        known = self.attempt("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
        return {} if known.code == 0 else _NAMELESS

    @contextmanager
    def exclusive(self, lock: Path) -> Iterator["Git"]:
        """Git does not expect worktrees to be added and removed at the same time."""
        with locked(lock) as descriptor:
            yield Git(self.folder, descriptor)


def git_is_installed() -> bool:
    return shutil.which("git") is not None


def printable(text: str) -> str:
    """A file's name may be any bytes; a message has to be UTF-8."""
    return os.fsencode(text).decode(errors="replace")
