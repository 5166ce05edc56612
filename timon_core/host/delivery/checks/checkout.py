"""The checkout in which a project's set-up and check run."""

import shutil
from pathlib import Path

from timon_core.host.delivery.git import filters
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.repository import Repository, update_submodules
from timon_core.host.delivery.git.untracked import checked_out_submodules


def check_out_privately(repository: Repository, folder: Path, commit: str) -> None:
    """Put exactly `commit` in a checkout that the repository does not list as a worktree.

    Ignored files stay, for `GateFiles` to sort out.
    """
    repository.fetch_contents(commit)
    with repository.exclusive() as git:
        move = ("checkout", "--quiet", "--force", "--detach", commit)
        state = filters.state_of(git, repository.git_dir)
        made = (folder / ".git/commondir").exists() and filters.is_shared(state, folder / ".git")
        if not made or repository.git_in(folder, git).attempt(*move).code != 0:
            repository.drop_worktree(git, folder)
            git("worktree", "add", "--quiet", "--detach", "--no-checkout", folder, commit)
            admin = git.at(folder).git_dir()
            (folder / ".git").unlink()
            shutil.move(admin, folder / ".git")
            (folder / ".git/gitdir").unlink()
            (folder / ".git/commondir").write_bytes(bytes(repository.git_dir) + b"\n")
            # A worktree inherits the user's sparse patterns, which hide files from a check.
            (folder / ".git/info/sparse-checkout").unlink(missing_ok=True)
            filters.share(state, folder / ".git")
            repository.git_in(folder, git)(*move)
        private = repository.git_in(folder, git)
        _reset_submodules(private)
        update_submodules(private, repository.top)
        _clean(private)


def _reset_submodules(git: Git) -> None:
    """An update leaves a check's edits there, or fails on them."""
    for inner in checked_out_submodules(git):
        inner.attempt("reset", "--quiet", "--hard")
        inner.attempt("clean", "--quiet", "-ffd")
        _reset_submodules(inner)


def _clean(git: Git) -> None:
    git("clean", "--quiet", "-ffd")
    for inner in checked_out_submodules(git):
        _clean(inner)
