"""Reading a repository for what a project's guesses need. Nothing here writes to it."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from timon_core.host.delivery.git.blobs import Tree, blobs_of
from timon_core.host.delivery.git.commands import Git
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.team.guesses.repository import LOCAL_SETTINGS, Commit

_HISTORY = 50
_MOST_SETTINGS = 50
_MOST_READ = 1 << 16


class Survey:
    """`top` is the main checkout, also from a linked worktree, which may be gone tomorrow."""

    def __init__(self, cwd: str) -> None:
        here = Git(Path(cwd).expanduser())
        if not here.folder.is_dir():
            raise InvalidInput(f"There is no folder {show(cwd)}.", "Give one that exists.")
        asked = ("--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir")
        reply = here.attempt("rev-parse", *asked, env={"LC_ALL": "C"})
        if "not a git repository" in reply.err or "work tree" in reply.err:
            raise InvalidInput(
                f"{cwd} is not in a checkout of a git repository.",
                "Go to one, or run `git init` and make a commit. For a plain folder, run "
                "`timon project create NAME --cwd .`.",
            )
        if reply.code:
            raise here.failure("rev-parse", reply)
        top, self.git_dir, own_dir = reply.out.split("\n")
        self.prefix = here("rev-parse", "--show-prefix")
        if own_dir != self.git_dir:
            main, state, *_ = here("worktree", "list", "--porcelain", "-z").split("\0")
            main = main.removeprefix("worktree ")
            top = main if state != "bare" and Path(main, ".git").exists() else top
        self.top = Path(top)
        self._git = Git(self.top)
        order = ("--sort=-committerdate", "--format=%(refname:lstrip=2)")
        self.branches = self._git("for-each-ref", *order, "refs/heads").splitlines()
        if not self.branches:
            raise InvalidInput(
                f"The repository at {top} has no commit on a branch yet.",
                "Commit your files first, as with `git add . && git commit -m Start`.",
            )

    def checked_out(self) -> str | None:
        return self._git.branch()

    def remote_head(self) -> str | None:
        head = self._git.attempt("symbolic-ref", "-q", "refs/remotes/origin/HEAD").out
        return head.removeprefix("refs/remotes/origin/") or None

    def remotes(self) -> dict[str, str]:
        names = self._git("remote").split()
        return {name: self._git.attempt("remote", "get-url", "--", name).out for name in names}

    def history(self, branch: str) -> list[Commit]:
        form = ("--first-parent", "--no-commit-header", "--format=%P%x00%s", f"-{_HISTORY}")
        lines = self._git("rev-list", *form, self._git.tip(branch), "--").split("\n")
        split = (line.partition("\0") for line in lines)
        return [Commit(len(parents.split()), subject) for parents, _, subject in split]

    def local_settings(self, prefix: str) -> dict[str, str]:
        """No link, which could lead to any file of the user's."""
        folder = self.top / prefix
        ignored = ("--others", "--ignored", "--exclude-standard", "--directory")
        paths = filter(LOCAL_SETTINGS.fullmatch, Git(folder).paths("ls-files", *ignored))
        found = {}
        for path in [*paths][:_MOST_SETTINGS]:
            if (file := folder / path).is_file() and not file.is_symlink():
                with contextlib.suppress(OSError), file.open(errors="replace") as stream:
                    found[path] = stream.read(_MOST_READ)
        return found

    @contextlib.contextmanager
    def files(self, branch: str) -> Iterator[Mapping[str, str]]:
        """As committed, since that is all that a task's checkout has."""
        with blobs_of(self._git) as blobs:
            yield Tree(blobs, blobs.entries(self._git.tip(branch)))
