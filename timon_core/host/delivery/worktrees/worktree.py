"""An agent's worktree: collecting its work, and merging into it."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from timon_core.host.confinement.wall import Openings
from timon_core.host.delivery.git import hooks, staging
from timon_core.host.delivery.git.commands import Git, printable
from timon_core.host.delivery.git.confinement import branch_reach
from timon_core.host.delivery.git.filtered_merges import merge_as_checked_out
from timon_core.host.delivery.git.repository import Repository, update_submodules
from timon_core.host.delivery.worktrees import submodules
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.host.delivery.worktrees.rescue import Rescue
from timon_core.host.delivery.worktrees.set_up_files import SetUpFiles
from timon_core.host.delivery.worktrees.task_work import OwnWork
from timon_core.host.missions.jobs import Command
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.delivery import unlandable_files
from timon_core.rules.errors import Conflict

_MARKER = re.compile(rb"^(<{7,}|>{7,}) ", re.MULTILINE)
_UNFINISHED = {"rebase-merge": "a rebase", "rebase-apply": "a rebase", "BISECT_START": "a bisect"}


class WorkFolder:
    def __init__(
        self,
        repository: Repository,
        folder: Path,
        branch: str,
        copied: Sequence[str],
        notes: Path | None = None,
    ) -> None:
        self.repository = repository
        self.folder = folder
        self.branch = branch
        self.copied = copied
        self.notes = Notes(notes or folder.with_name(f"{folder.name}.notes"))
        self.set_up = SetUpFiles(self.notes)

    @cached_property
    def git(self) -> Git:
        git, confinement = Git(self.folder), self.repository.confinement
        return git.within(confinement.git_prefix(self.reach())) if confinement else git

    @cached_property
    def _admin(self) -> Path:
        """Its own git directory. A confined git would take five times as long to say."""
        repository = self.repository
        return repository.admin_of(self.folder) if repository.confinement else self.git.git_dir()

    @property
    def _own(self) -> OwnWork:
        return OwnWork(self.repository, self.git, self.branch, self.copied, self.notes)

    def reach(self) -> Reach:
        repository = self.repository
        repository.check_branches_confinable()
        reach = repository.reach_of(self.folder)
        if repository.has_reftable():
            return reach
        confined = repository.confinement is not None
        return reach | branch_reach(repository.git_dir, self.branch, confined=confined)

    def confine(self, command: Command, *, is_set_up: bool = False) -> Command:
        if (confinement := self.repository.confinement) is None:
            return command
        return confinement.command(command, self.reach(), "agents", Openings(is_set_up=is_set_up))

    @property
    def cwd(self) -> Path:
        return self.folder / self.repository.prefix

    def exists(self) -> bool:
        return (self.folder / ".git").exists()

    def check_intact(self) -> None:
        if self.folder.exists() and not self.exists():
            raise Conflict(
                f"{self.folder} is no longer a git checkout.",
                "Take what you need from it, then delete the folder.",
            )

    def tip(self) -> str:
        return self.repository.git.tip(self.branch)

    def furnish(self) -> None:
        """Make a new checkout behave as the user's does."""
        self.set_up.abandon()
        self._own.settle()
        if missing := hooks.arrange_hooks(self.repository, self.folder):
            self.notes.write("hooks", missing)
            self.begin_set_up()
            hooks.copy_hooks(self.repository, self.folder, missing)
            self.finish_set_up()

    @property
    def hooks(self) -> list[str]:
        """The user's untracked hooks, which it has copies of."""
        return list(self.notes.read("hooks", []))

    def begin_set_up(self) -> None:
        """What changes from now until `finish_set_up` is not the task's work."""
        self.set_up.begin(self.git, self.copied)

    def finish_set_up(self) -> None:
        self.set_up.finish(self.git, self.copied)

    def changes(self) -> list[str]:
        """The paths of the task's uncommitted work."""
        return [printable(path) for path in self._own.changes()] if self.exists() else []

    def purge(self) -> None:
        """Take out of the branch's new commits what is not the task's work. The tip may change."""
        if self.exists():
            self._own.purge()

    def sign(self) -> None:
        """Where commits are signed, sign those that were made confined. The tip may change."""
        if self.repository.confinement and self.repository.signing():
            self.purge()

    def unlock(self) -> None:
        """Remove the locks that a killed git left. Only for when no process works here."""
        branch_lock = self.repository.git_dir / f"refs/heads/{self.branch}.lock"
        for lock in (*self._admin.glob("*.lock"), branch_lock):
            if lock.exists():  # With reftable, `refs/heads` is a file, and `unlink` would fail.
                lock.unlink(missing_ok=True)

    def return_to_branch(self) -> str | None:
        """Bring the agent's commits onto the branch, wherever HEAD is. Gives what prevents it."""
        for name, activity in _UNFINISHED.items():
            if (self._admin / name).exists():
                return f"The worktree was left in the middle of {activity}. Finish or abort it."
        if self._head_names_branch() or self.git.branch() == self.branch:
            return None
        head, tip = self.git.commit("HEAD"), self.git.find_tip(self.branch)
        if head is None:
            return f"The worktree was left on a branch with no commit. Return to {self.branch}."
        if tip is not None and not self.git.holds(head, tip):
            return (
                f"The worktree was left at {head[:10]}, which lacks commits of {self.branch}. "
                "Switch back to that branch and bring all of the work onto it."
            )
        self.git("update-ref", f"refs/heads/{self.branch}", head)
        self.git("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
        return None

    def _head_names_branch(self) -> bool:
        head, line = self._admin / "HEAD", f"ref: refs/heads/{self.branch}\n".encode()
        return head.is_file() and head.stat().st_size == len(line) and head.read_bytes() == line

    def is_all_committed(self) -> bool:
        """The usual case, in two commands: it equals the branch's tip, and holds no repository."""
        if (self._admin / "MERGE_HEAD").exists() or staging.status(self.git):
            return False
        listed = self.repository.git.paths("ls-tree", "-r", f"refs/heads/{self.branch}")
        return not any(
            line.startswith("160000") or line.partition("\t")[2] in self.copied for line in listed
        )

    def unresolved(self, conflicts: Sequence[str] = ()) -> list[str]:
        """Paths that still have markers, or a conflict without markers that nobody has decided."""
        unmerged = self.unmerged()
        marked = {path for path in {*unmerged, *conflicts} if self._has_markers(path)}
        # Editing the markers away decides a conflict, even where a sandbox forbids `git add`.
        decided = {path for path in unmerged if self._began_with_markers(path)}
        return sorted(marked | (set(unmerged) - decided))

    def unmerged(self) -> list[str]:
        return sorted(
            {line.partition("\t")[2] for line in self.git.paths("ls-files", "--unmerged")}
        )

    def _has_markers(self, path: str) -> bool:
        file = self.folder / path
        return file.is_file() and _MARKER.search(file.read_bytes()) is not None

    def _began_with_markers(self, path: str) -> bool:
        original = self.git.attempt("cat-file", "blob", f"AUTO_MERGE:{path}").out
        return _MARKER.search(original.encode(errors="replace")) is not None

    def out_of_reach(self) -> str | None:
        """Says what work here would be missing from a commit of everything."""
        if paths := self.not_set_up(submodules.undeclared(self.git, self.repository.base)):
            return unlandable_files.nested_repository(paths)
        if paths := submodules.stranded(self.git, self.repository.top):
            return unlandable_files.work_in_submodule(paths)
        return None

    def not_set_up(self, repositories: Sequence[str]) -> list[str]:
        return [path for path in repositories if not self.set_up.is_its_repository(self.git, path)]

    def stage(self) -> bool:
        """Stage the uncommitted work, and say whether there is something to commit."""
        self._own.add()
        staged = self.git.attempt("diff", "--cached", "--quiet").code != 0
        return staged or self.git.commit("MERGE_HEAD") is not None

    def leaked(self, commit: str) -> list[str]:
        """Copied files that are in a commit which the base does not have yet."""
        if not self.copied:
            return []
        span = f"refs/heads/{self.repository.base}..{commit}"
        flags = ("--format=", "--name-only", "--full-history", "-m", "--diff-filter=d")
        paths = [f":(literal){path}" for path in self.copied]
        found = self.repository.git.paths("log", *flags, "--no-show-signature", span, "--", *paths)
        return sorted({printable(path) for path in found})

    def merge_in(self, commit: str, name: str, *, conclude: bool) -> list[str]:
        """Merge `commit` into the branch. Gives the conflicts, and leaves them in progress."""
        self.finish_set_up()
        self.repository.connect(commit)
        self.repository.fetch_contents(commit)
        if conclude:
            self._own.purge()
        self._own.accept(commit)
        self._own.make_way_for(commit)
        identity = self.git.identity()
        reply = self.git.attempt(
            *("-c", f"branch.{self.branch}.mergeOptions=", "merge"),
            *(("--ff", "--commit") if conclude else ("--no-ff", "--no-commit")),
            *("--no-autostash", "--no-verify-signatures", "--no-log"),
            *("-m", f"Merge {name} into {self.branch}", commit),
            env=identity,
        )
        conflicts = self.unmerged()
        if reply.code != 0 and not conflicts:
            raise self.git.failure("merge", reply)
        if conflicts:
            merge_as_checked_out(self.git, conflicts, name)
            if not (conflicts := self.unmerged()) and conclude:
                self.git("commit", "--quiet", "--no-edit", "--cleanup=strip", env=identity)
        update_submodules(self.git, self.repository.top)
        self._own.settle()
        if conclude and not conflicts:
            self.sign()
        return conflicts

    def is_only_merging(self, commit: str, other: str) -> bool:
        """Whether `other`, or an ancestor, is half merged into `commit`, and nothing else done."""
        incoming = self.git.commit("MERGE_HEAD")
        if incoming is None or {self.git.commit("HEAD"), self.tip()} != {commit}:
            return False
        as_git_left_it = self.git.attempt("rev-parse", "-q", "--verify", "AUTO_MERGE").out
        if not self.git.holds(other, incoming) or self.tree() != as_git_left_it:
            return False
        staged_since = ("--cached", "--name-only", "--diff-filter=u", as_git_left_it)
        return not self.git.paths("diff-index", *staged_since)

    def reset_to(self, commit: str, task_id: int) -> str | None:
        """Return to an approved commit. Whatever else is here is rescued first."""
        rescued = self.rescue(task_id, safe=commit)
        self.force_to(commit)
        return rescued

    def force_to(self, commit: str) -> None:
        """Drops whatever else git would track here, apart from the set-up's new files."""
        self.finish_set_up()
        self.set_up.undone |= bool(self.set_up.made())
        self._own.accept(commit)
        as_timons = {"GIT_REFLOG_ACTION": "timon"}
        self.git("checkout", "--quiet", "--force", "-B", self.branch, commit, env=as_timons)
        self._own.clean()

    def tree(self) -> str:
        """The work as it stands. It takes no lock, so an agent may be working here."""
        with staging.spare_index(self.git) as env:
            self._own.add(env)
            return self.git("write-tree", env=env)

    def overlay(self, tree: str, *, undecided: Sequence[str]) -> None:
        """Put this tree in the folder, and stage all of it but the conflicts still `undecided`."""
        with staging.spare_index(self.git) as env:
            self.git("read-tree", "--reset", "-u", tree, env=env)
        left_out = (f":(exclude,literal){path}" for path in undecided)
        self.git("reset", "--quiet", tree, "--", ".", *left_out)

    def rescue(self, task_id: int, *, safe: str, history: bool = False) -> str | None:
        """Save all that git would track and `safe` lacks. Gives the ref, if one was needed.

        With `history`, for a worktree that is about to go, also the commits that it left behind.
        """
        repository = self.repository
        rescue = Rescue(repository, task_id, self.branch, safe=safe, notes=self.notes)
        last = self._snapshot(rescue) if self.exists() else rescue.last_head(self.folder)
        saved = rescue.save([repository.git.find_tip(self.branch), last], untold=history)
        earlier = rescue.save_history(self.folder, self.copied) if history else None
        return saved or earlier

    def _snapshot(self, rescue: Rescue) -> str:
        """A commit of the work as it stands, on top of HEAD and of what is only staged."""
        head = self.git("rev-parse", "HEAD")
        if not self.changes():
            return head
        with staging.spare_index(self.git) as env:
            self._own.add(env, unstaged=False)
            staged = self.git.attempt("write-tree", env=env).out
            self._own.add(env)
            tree = self.git("write-tree", env=env)
        if staged and staged not in (tree, self.git("rev-parse", "HEAD^{tree}")):
            head = rescue.commit(staged, head)
        return rescue.commit(tree, head)
