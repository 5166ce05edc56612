"""Saving under a ref what a worktree holds, or once held, and the base lacks."""

from collections.abc import Sequence
from pathlib import Path

from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.worktrees import stashes
from timon_core.host.delivery.worktrees.commit_rewriting import commits_of
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.host.delivery.worktrees.task_work import for_keeping
from timon_core.rules.delivery.rescue import Move, ancestry, left_behind, made_in, tips_of


class Rescue:
    def __init__(
        self, repository: Repository, task_id: int, branch: str, *, safe: str, notes: Notes
    ) -> None:
        self._repository = repository
        self._git = repository.git
        self._refs = f"refs/timon/rescue/{task_id}"
        self._branch = branch
        self._safe = safe
        self._notes = notes

    def save(self, commits: Sequence[str | None], *, untold: bool) -> str | None:
        """Put those that are not safe under one ref, with the files of all. Gives the ref."""
        git = self._git
        unsaved = [
            commit
            for commit in dict.fromkeys(commits)
            if commit and not (git.holds(self._safe, commit) or self._repository.in_base(commit))
        ]
        if not unsaved:
            return None
        *others, last = unsaved
        tips = [last, *(each for each in others if not git.holds(last, each))]
        if tips[1:]:  # As when HEAD has left the branch. A conflict keeps both, between markers.
            merged = git.attempt("merge-tree", "--write-tree", "--no-messages", *tips[:2]).out
            tips = [self.commit(merged.partition("\n")[0] or f"{last}^{{tree}}", *tips)]
        return self._keep(tips, untold=untold)

    def last_head(self, folder: Path) -> str | None:
        """Git remembers where a deleted worktree stood, which may be on no branch."""
        admin = self._repository.record_of(folder)
        return self._git.commit(f"worktrees/{admin.name}/HEAD") if admin else None

    def save_history(self, folder: Path, copied: Sequence[str]) -> str | None:
        """Save the commits that only the reflogs and the worktree's stash know.

        Gives the ref, unless all of them are drafts of what was kept.
        """
        repository, admin = self._repository, self._repository.record_of(folder)
        logs = self._reflogs(admin)
        stashed = stashes.left_in(admin) if admin else []
        seen = [move.commit for moves in logs for move in moves]
        safe = [self._safe, *repository.base_refs(), *self._notes.read("purged", [])]
        if not commits_of(repository, [*seen, *stashed], beyond=safe):
            return None

        safe += self._git("for-each-ref", "--format=%(objectname)", self._refs).split()
        names = "".join(f"{commit}\n" for commit in seen)
        elsewhere = ("--not", "--branches", "--tags", "--remotes")
        nameless = self._git("rev-list", "--ignore-missing", "--stdin", *elsewhere, stdin=names)
        ours = {*nameless.split(), *(commit for moves in logs for commit in made_in(moves))}
        tips = [*(commit for commit in seen if commit in ours), *stashed]
        commits = commits_of(repository, tips, beyond=safe)
        parents = {commit.id: commit.parents for commit in commits}
        left = {commit for moves in logs for commit in left_behind(moves, parents) & ours}

        if new := for_keeping(repository, commits, copied, self._notes):
            tips, stashed = ([new.get(id, id) for id in ids] for ids in (tips, stashed))
            left = {new.get(id, id) for id in left}
            commits = commits_of(repository, tips, beyond=safe)
            parents = {commit.id: commit.parents for commit in commits}
        changing = {commit.id for commit in commits if commit.changes}
        empty = {id for id in stashed if changing.isdisjoint(ancestry(parents, [id]))}
        lost = [id for id in stashed if id not in empty]
        lost += [id for id in tips_of(parents, sorted(left)) if not self._adds_nothing(id)]
        if not (kept := tips_of(parents, (id for id in [*lost, *tips] if id not in empty))):
            return None
        ref = self._keep(kept, "" if lost else "drafts-", untold=bool(lost))
        return ref if lost else None

    def _reflogs(self, admin: Path | None) -> list[list[Move]]:
        """Each is oldest first."""
        refs = [f"refs/heads/{self._branch}", *([f"worktrees/{admin.name}/HEAD"] if admin else [])]
        flags = ("--walk-reflogs", "--no-show-signature", "--ignore-missing")
        logs: dict[str, list[Move]] = {}
        for entry in reversed(self._git.paths("log", *flags, "--format=%gD%n%H%n%gs", *refs, "--")):
            name, commit, reason = entry.split("\n", 2)
            logs.setdefault(name.partition("@{")[0], []).append(Move(commit, reason))
        return list(logs.values())

    def _adds_nothing(self, commit: str) -> bool:
        """As after a squash by `git reset --soft`, or a cherry-pick."""
        git, kept = self._git, self._git.find_tip(self._branch) or self._safe
        merged = git.attempt("merge-tree", "--write-tree", "--no-messages", kept, commit)
        return merged.code == 0 and merged.out == git("rev-parse", f"{kept}^{{tree}}")

    def _keep(self, commits: Sequence[str], prefix: str = "", *, untold: bool) -> str:
        saved = commits[0] if len(commits) == 1 else self.commit(f"{commits[0]}^{{tree}}", *commits)
        ref = f"{self._refs}/{prefix}{saved[:10]}"
        if untold:  # After a crash the worktree may be gone, and the user must still hear of it.
            self._notes.add("untold", ref)
        self._git("update-ref", ref, saved)
        return ref

    def commit(self, tree: str, *parents: str) -> str:
        message = f"Rescue what was left on {self._branch}"
        return self._git.commit_tree(tree, parents, message, env=self._git.identity())
