"""A project's repository, and the checkouts that Timon keeps of it."""

import os
import shutil
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.git import Git
from timon_core.host.nested import submodules
from timon_core.rules.errors import Conflict


class Repository:
    def __init__(self, home: Home, *, cwd: str, git_dir: str, prefix: str, base: str) -> None:
        self.git_dir = Path(git_dir)
        self.prefix = prefix
        self.base = base
        self.top = Path(cwd).parents[prefix.count("/") - 1] if prefix else Path(cwd)
        self.git = Git(self.top)
        self._lock = home.lock(f"git-{zlib.crc32(bytes(self.git_dir)):08x}")

    def exclusive(self) -> AbstractContextManager[Git]:
        return self.git.exclusive(self._lock)

    def base_tip(self) -> str:
        return self.git.tip(self.base)

    def in_base(self, commit: str) -> bool:
        """The one meaning of "landed"."""
        return self.git.holds(f"refs/heads/{self.base}", commit)

    def adds_to_base(self, commit: str) -> bool:
        return bool(self.git.changed(f"refs/heads/{self.base}...{commit}"))

    def make_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """A commit on no branch, with the repository's identity and signature."""
        # commit-tree ignores commit.gpgSign.
        signed = self.git.attempt("config", "--type=bool", "commit.gpgSign").out == "true"
        flags = [word for parent in parents for word in ("-p", parent)] + ["-S"] * signed
        return self.git("commit-tree", *flags, "-m", message, tree, env=self.git.identity())

    def add_worktree(self, folder: Path, branch: str, start: str) -> None:
        """Check `branch` out, making it at `start` if need be. Replaces a half-made folder."""
        with self.exclusive() as git:
            self.drop_worktree(git, folder)
            if git.commit(f"refs/heads/{branch}") is None:
                git("branch", "--create-reflog", "--no-track", branch, start)
            try:
                git("worktree", "add", "--quiet", folder, branch)
                update_submodules(git.at(folder), self.top)
            except BaseException:
                self.drop_worktree(git, folder)
                raise

    def drop_worktree(self, git: Git, folder: Path) -> None:
        """Delete without looking. Never `worktree prune`: it would forget the user's too."""
        remove_folder(folder)
        git.attempt("worktree", "remove", "--force", "--force", folder)

    def check_out_privately(self, folder: Path, commit: str) -> None:
        """Put exactly `commit` in a checkout that the repository does not list as a worktree.

        Ignored files stay from one use to the next, so that a set-up has little to do.
        """
        with self.exclusive() as git:
            private = git.at(folder)
            move = ("checkout", "--quiet", "--force", "--detach", commit)
            if not (folder / ".git/commondir").exists() or private.attempt(*move).code != 0:
                self.drop_worktree(git, folder)
                git("worktree", "add", "--quiet", "--detach", "--no-checkout", folder, commit)
                admin = private.git_dir()
                (folder / ".git").unlink()
                shutil.move(admin, folder / ".git")
                (folder / ".git/gitdir").unlink()
                (folder / ".git/commondir").write_bytes(bytes(self.git_dir) + b"\n")
                # A worktree inherits the user's sparse patterns, which hide files from a check.
                (folder / ".git/info/sparse-checkout").unlink(missing_ok=True)
                private(*move)
            private("clean", "--quiet", "-ffd")
            update_submodules(private, self.top)

    def copy_files(self, folder: Path, globs: Sequence[str]) -> list[str]:
        """Copy the user's untracked files that match. Gives their paths below the top."""
        if not globs:
            return []
        patterns = [f":(glob){self.prefix}{glob}" for glob in globs]
        tracked = set(Git(folder).paths("ls-files"))
        wanted = self.git.paths("ls-files", "--others", "--", *patterns)
        copied = [path for path in wanted if path not in tracked and (self.top / path).is_file()]
        for path in copied:
            target = folder / path
            if not target.parent.resolve().is_relative_to(folder):
                raise Conflict(
                    f"{path} cannot be copied: a link leads its folder out of the checkout.",
                    "Take it out of the project's --copy patterns.",
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy2(self.top / path, target)
        return copied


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


def remove_folder(folder: Path) -> None:
    """Renames it first, so that a crash cannot leave half a checkout under the real name."""
    trash = folder.with_name(f"{folder.name}.trash")
    _delete(trash)
    if folder.exists():
        _delete(folder.rename(trash))


def _delete(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except PermissionError:  # Package caches leave folders that cannot be written.
        for inner, _, _ in os.walk(folder):
            Path(inner).chmod(0o700)
        shutil.rmtree(folder)
