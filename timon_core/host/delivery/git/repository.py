"""A project's repository, and the checkouts that Timon keeps of it."""

import contextlib
import os
import shutil
import zlib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.confinement.wall import Confinement, Openings
from timon_core.host.delivery.git import filters, network, shallow_clones
from timon_core.host.delivery.git.commands import QUIET, Git
from timon_core.host.delivery.git.confinement import checkout_reach
from timon_core.host.delivery.worktrees.submodules import submodules
from timon_core.host.folder_removal import remove_folder
from timon_core.host.missions.jobs import Command
from timon_core.rules.actions import Hint, action
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.errors import Conflict
from timon_core.rules.team.projects import top_of


class Repository:
    def __init__(
        self,
        home: Home,
        *,
        cwd: str,
        git_dir: str,
        prefix: str,
        base: str,
        confinement: Confinement | None = None,
    ) -> None:
        self.confinement = confinement
        self._home = home
        self.git_dir = Path(git_dir)
        self.prefix = prefix
        self.base = base
        self.top = top_of(cwd, prefix)
        self.git = Git(self.top)
        self._lock = home.lock(f"git-{zlib.crc32(bytes(self.git_dir)):08x}")

    @property
    def home(self) -> Home:
        return self._home

    def exclusive(self) -> AbstractContextManager[Git]:
        return self.git.exclusive(self._lock)

    def has_reftable(self) -> bool:
        return (self.git_dir / "reftable").exists()

    def check_branches_confinable(self) -> None:
        if self.confinement and self.has_reftable():
            raise Conflict(
                f"{self.top} has all refs in one reftable, so an agent cannot be held to its own.",
                Hint(
                    "Run `git refs migrate --ref-format=files` there, or {}.",
                    action("config.set", key="confinement", value="off"),
                ),
            )

    def reach_of(self, folder: Path) -> Reach:
        return checkout_reach(folder, self.admin_of(folder), self.top, self.git_dir)

    def admin_of(self, folder: Path) -> Path:
        """A checkout's own git directory. Its word alone is not taken for that."""
        link = folder / ".git"
        if link.is_dir():
            return link
        with contextlib.suppress(OSError):
            admin = (folder / _line(link).removeprefix("gitdir: ")).resolve()
            listed = admin.parent == (self.git_dir / "worktrees").resolve()
            if listed and (admin / _line(admin / "gitdir")).resolve() == link:
                return admin
        raise Conflict(
            f"{folder} is no longer a checkout of {self.top}.",
            "Take what you need from it, then delete the folder.",
        )

    def git_in(self, folder: Path, git: Git | None = None) -> Git:
        """Git for a checkout that an agent or a check may have written."""
        git = (git or self.git).at(folder)
        confinement = self.confinement
        return git.within(confinement.git_prefix(self.reach_of(folder))) if confinement else git

    def confine(self, command: Command, folder: Path, *, is_set_up: bool) -> Command:
        """For a checkout in which checks run."""
        if self.confinement is None:
            return command
        openings = Openings(is_set_up=is_set_up)
        return self.confinement.command(command, self.reach_of(folder), "checks", openings)

    def fetch_contents(self, commit: str) -> None:
        """A confined git has no network, so what it would download for a commit is fetched here."""
        if self.confinement is None:
            return
        wanted = []
        if any(self.git_dir.glob("objects/pack/*.promisor")):  # A partial clone.
            nothing = self.git("hash-object", "-t", "tree", os.devnull)
            wanted += [["diff", "--shortstat", "--no-ext-diff", "--no-textconv", nothing, commit]]
        if (self.git_dir / "lfs/objects").exists():
            wanted += [["lfs", "fetch", self.source_of_history(), commit]]
        for arguments in wanted:
            with contextlib.suppress(TimeoutError):  # What is still missing, git will name.
                network.ask(["git", *QUIET, *arguments], self.top)

    def record_of(self, folder: Path) -> Path | None:
        """A worktree's git directory, which outlasts a folder that someone has deleted."""
        for link in self.git_dir.glob("worktrees/*/gitdir"):
            with contextlib.suppress(FileNotFoundError):  # Another task's is just being removed.
                if (link.parent / _line(link)).resolve() == folder / ".git":
                    return link.parent
        return None

    def restore_history(self) -> None:
        """Undo what a `git fetch --depth` in any worktree has hidden from all of them."""
        shallow_clones.uncover(self.git, self.git_dir)

    def connect(self, commit: str) -> None:
        """In a shallow clone, see to it that `commit` and the base have a common ancestor."""
        if shallow_clones.is_shallow(self.git_dir):
            self.restore_history()
            shallow_clones.connect(
                self.git, [commit, *self.base_refs()], self.source_of_history, self.base
            )

    def source_of_history(self) -> str:
        return self.git.attempt("config", f"branch.{self.base}.remote").out or "origin"

    def base_tip(self) -> str:
        self.restore_history()
        return self.git.tip(self.base)

    def in_base(self, commit: str) -> bool:
        """The one meaning of "landed"."""
        self.restore_history()
        return self.git.holds(f"refs/heads/{self.base}", commit)

    def adds_to_base(self, commit: str) -> bool:
        self.connect(commit)
        return bool(self.git.changed(f"refs/heads/{self.base}...{commit}"))

    def is_made_of_base(self, commit: str) -> bool:
        """Whether a commit that a branch started from brings nothing that the base lacks."""
        return self.in_base(commit)

    def base_refs(self) -> list[str]:
        return [f"refs/heads/{self.base}"]

    def base_tips(self) -> list[str | None]:
        """Changes whenever the base moves."""
        return [self.git.commit(ref) for ref in self.base_refs()]

    def base_name(self) -> str:
        """What to call the base in a git command."""
        return self.base

    def make_commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        author: Mapping[str, str] | None = None,
    ) -> str:
        """A commit on no branch, with the repository's identity and signature."""
        env = {**self.git.identity(), **(author or {})}
        return self.git.commit_tree(tree, parents, message, *self.signing(), env=env)

    def signing(self) -> list[str]:
        """The flags for `git commit-tree`, which ignores commit.gpgSign."""
        signed = self.git.attempt("config", "--type=bool", "commit.gpgSign").out == "true"
        return ["-S"] if signed else []

    def add_worktree(self, folder: Path, branch: str, start: str) -> None:
        """Check `branch` out, making it at `start` if need be. Replaces a half-made folder."""
        with self.exclusive() as git:
            self.drop_worktree(git, folder)
            if git.find_tip(branch) is None:
                git("branch", "--create-reflog", "--no-track", branch, start)
            try:
                state = filters.state_of(self.git, self.git_dir)
                # Git goes on writing a reflog that exists, whatever the configuration says.
                add = ("-c", "core.logAllRefUpdates=true", "worktree", "add", "--quiet")
                git(*add, *(["--no-checkout"] if state else []), folder, branch)
                if state:
                    filters.share(state, self.admin_of(folder))
                    git.at(folder)("reset", "--quiet", "--hard")
                update_submodules(git.at(folder), self.top)
            except BaseException:
                self.drop_worktree(git, folder)
                raise

    def drop_worktree(self, git: Git, folder: Path) -> None:
        """Delete without looking. Never `worktree prune`: it would forget the user's too."""
        remove_folder(folder)
        git.attempt("worktree", "remove", "--force", "--force", folder)

    def files_to_copy(self, folder: Path, globs: Sequence[str]) -> list[str]:
        if not globs:
            return []
        patterns = [f":(glob){self.prefix}{glob}" for glob in globs]
        tracked = set(self.git_in(folder).paths("ls-files"))
        wanted = self.git.paths("ls-files", "--others", "--", *patterns)
        return [path for path in wanted if path not in tracked and (self.top / path).is_file()]

    def copy_files(self, folder: Path, globs: Sequence[str]) -> list[str]:
        """Copy the user's untracked files that match. Gives their paths below the top."""
        copied = self.files_to_copy(folder, globs)
        for path in copied:
            source, target = (self.top / path).resolve(), folder / path
            if source.is_relative_to(self._home.path) and not source.is_relative_to(self.top):
                raise Conflict(
                    f"{path} cannot be copied: it is a link into Timon's home.",
                    f"Delete {self.top / path}, which an agent may have put there.",
                )
            if not target.parent.resolve().is_relative_to(folder):
                raise Conflict(
                    f"{path} cannot be copied: a link leads its folder out of the checkout.",
                    "Take it out of the project's --copy patterns.",
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy2(source, target)
        return copied


def _line(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\n")


def update_submodules(git: Git, source: Path) -> None:
    """Take submodules from the user's checkout: it has commits that their remotes may lack.

    One that the user has not checked out stays empty here too.
    """
    for path, name in submodules(git).items():
        if (source / path / ".git").exists() and (git.folder / path).is_dir():
            settings = {
                "GIT_CONFIG_COUNT": "2",
                "GIT_CONFIG_KEY_0": f"{name}.url",
                "GIT_CONFIG_VALUE_0": str(source / path),
                "GIT_CONFIG_KEY_1": f"{name}.active",
                "GIT_CONFIG_VALUE_1": "true",
            }
            git("submodule", "update", "--quiet", "--checkout", "--", path, env=settings)
            update_submodules(git.at(git.folder / path), source / path)
