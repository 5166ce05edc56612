"""A repository whose base is also a branch of a remote, to which teammates push."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from timon_core.foundation.home import Home
from timon_core.foundation.locks import is_locked, locked
from timon_core.host.delivery.git import shallow_clones
from timon_core.host.delivery.git.commands import QUIET
from timon_core.host.delivery.git.network import TIMEOUT, ask, in_turn
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.local_base import build_merge
from timon_core.host.missions.jobs import Command


class SharedRepository(Repository):
    """Where work is pushed, the remote's branch alone is the base, so that none of the user's own
    commits is published. Otherwise the base is both branches.
    """

    def __init__(self, home: Home, *, remote: str, remote_only: bool, **place: Any) -> None:
        super().__init__(home, **place)
        self.remote = remote
        self._remote_only = remote_only
        self._local = f"refs/heads/{self.base}"
        self._tracking = f"refs/remotes/{remote}/{self.base}"
        self._fetching = self._lock.with_suffix(".fetch")
        self._timed_out = self._lock.with_suffix(".timed-out")
        self._joining = self._lock.with_suffix(".join")

    def base_refs(self) -> list[str]:
        if self.git.commit(self._tracking) is None:
            return [self._local]
        return [self._tracking] if self._remote_only else [self._local, self._tracking]

    def source_of_history(self) -> str:
        return self.remote

    def in_base(self, commit: str) -> bool:
        self.restore_history()
        return any(self.git.holds(ref, commit) for ref in self.base_refs())

    def adds_to_base(self, commit: str) -> bool:
        self.connect(commit)
        return not self.is_made_of_base(commit) and bool(
            self.git.changed(f"{self.base_tip()}...{commit}")
        )

    def is_made_of_base(self, commit: str) -> bool:
        """A branch may start from a join of the two that never lands itself."""
        own = self.git.attempt("rev-list", "-1", "--no-merges", commit, "--not", *self.base_refs())
        return own.code == 0 and not own.out

    def base_name(self) -> str:
        if self._remote_only:
            return self.base_refs()[0].split("/", 2)[2]
        return self.base if (tip := self.base_tip()) == super().base_tip() else tip

    def base_tip(self) -> str:
        """A commit that holds the whole base; the local tip while the two are in conflict."""
        joined = self._joined()
        return joined if isinstance(joined, str) else super().base_tip()

    def conflicts(self) -> list[str]:
        """The paths in which the local base and the remote's conflict with each other."""
        joined = self._joined()
        return [] if isinstance(joined, str) else joined

    def _joined(self) -> str | list[str]:
        self.restore_history()
        git, theirs = self.git, self.git.commit(self._tracking)
        if theirs and self._remote_only:
            return theirs
        ours = super().base_tip()
        if theirs is None or git.holds(ours, theirs):
            return ours
        if git.holds(theirs, ours):
            return theirs
        ref = f"refs/timon/joined/{self.remote}/{self.base}"
        with locked(self._joining):
            known = git.commit(ref)
            if known and git("rev-parse", f"{known}^@").split() == [ours, theirs]:
                return known
            built = build_merge(self, ours, theirs, f"Merge {self.remote}/{self.base}")
            if isinstance(built, str):
                git("update-ref", ref, built)
        return built

    def distance(self) -> tuple[int, int] | None:
        """How many commits the local base is ahead and behind, as of the last fetch."""
        span = f"{self._local}...{self._tracking}"
        counts = self.git.attempt("rev-list", "--left-right", "--count", span).out.split()
        return (int(counts[0]), int(counts[1])) if counts else None

    def pushed_tip(self, branch: str) -> str | None:
        """Where a task's branch stood on the remote when it was last seen there."""
        return self.git.commit(f"refs/remotes/{self.remote}/{branch}")

    def fetch(self) -> str | None:
        """Fetch the base and the tasks' branches. Gives what went wrong, if anything."""
        names = (self.base, "timon/*")
        specs = [f"+refs/heads/{name}:refs/remotes/{self.remote}/{name}" for name in names]
        flags = ("--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--refmap=")
        fetch = ["git", *QUIET, "fetch", *flags, "--no-recurse-submodules", self.remote, *specs]
        asked_at = time.time()
        no_answer = f"it gave no answer in {TIMEOUT} seconds."
        with self._asking():
            # Those that waited behind a fetch that hung do not each wait as long again.
            if (
                self._timed_out.exists()
                and asked_at <= self._timed_out.stat().st_mtime <= time.time()
            ):
                return no_answer
            try:
                # Twice, since it fails on a half-made worktree or during the user's own fetch.
                complaint = ask(fetch, self.top).complaint and ask(fetch, self.top).complaint
            except TimeoutError:
                self._timed_out.touch()
                return no_answer
            if not complaint and shallow_clones.is_shallow(self.git_dir):
                self.connect(self._local)
            return complaint

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """One request at a time. The lock's file tells `fetching_for` when it began."""
        with in_turn(self._fetching):
            self._fetching.touch()
            yield

    def fetching_for(self) -> float:
        """The seconds that the remote has taken over a request under way, from any process."""
        return time.time() - self._fetching.stat().st_mtime if is_locked(self._fetching) else 0

    def missing(self, branches: Iterable[str]) -> set[str] | None:
        """Which of these branches the remote lacks just now; None if it does not answer."""
        refs = {f"refs/heads/{branch}": branch for branch in branches}
        try:
            with self._asking():
                command = ["git", "ls-remote", "--heads", self.remote, *refs]
                listed, complaint = ask(command, self.top)
        except TimeoutError:
            return None
        return None if complaint else {refs[ref] for ref in refs.keys() - listed.split()}

    def fetch_commit(self, sha: str) -> str | None:
        """The commit with this id, which may be on no branch. None if it is not to be had."""
        if re.fullmatch("[0-9a-f]{40,64}", sha) and self.git.commit(sha) is None:
            flags = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            with suppress(TimeoutError), self._asking():
                ask(["git", *QUIET, "fetch", *flags, self.remote, sha], self.top)
        return self.git.commit(sha)

    def try_push(self) -> str | None:
        """A dry run, which signs in and sends nothing. Gives what went wrong, if anything."""
        spec = f"{self.base_tip()}:refs/heads/timon/trial"
        try:
            return ask(
                ["git", "push", "--dry-run", "--no-verify", self.remote, spec], self.top
            ).complaint
        except TimeoutError:
            return f"it gave no answer in {TIMEOUT} seconds."

    def push_command(
        self, commit: str, branch: str, env: dict[str, str], timeout_ms: int
    ) -> Command:
        """Never forced. The user's pre-push hook runs, which is how LFS sends its files."""
        flags = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        return Command(
            argv=["git", "push", *flags, self.remote, f"{commit}:refs/heads/{branch}"],
            cwd=self.top,
            env=env | {"GIT_TERMINAL_PROMPT": "0"},
            timeout=timeout_ms / 1000,
        )


def refresh(repository: Repository) -> str | None:
    """Fetch, if there is a remote. Gives what went wrong, if anything."""
    return repository.fetch() if isinstance(repository, SharedRepository) else None
