"""The checker must be able to fail."""

import subprocess
import sys

import pytest

from tests.crashes.invariants import RULES, violations
from tests.crashes.trial import Trial


@pytest.mark.skipif(sys.platform != "linux", reason="It looks for processes in /proc.")
def test_each_invariant_notices_its_own_damage(tmp_path):
    with Trial.open(tmp_path) as trial:
        trial.configure(approval="all")
        trial.add()
        trial.run()
        trial.approve_all()
        trial.run()
        repo, noticed = trial.repo, set()
        assert not violations(trial)
        trial.patience = 0

        def is_noticed_by(rule):
            noticed.add(rule)
            assert set(violations(trial)) == noticed

        def note(*lines):
            with (trial.folder / "journal").open("a") as journal:
                print(*lines, sep="\n", file=journal)

        repo.commit({"unchecked": ""})
        is_noticed_by("lands_only_checked_trees")
        trial.query("UPDATE task SET rounds = 2")
        is_noticed_by("repairs_only_the_faulty")
        trial.query("UPDATE event SET kind = 'task.awaiting_approval', message = '' WHERE id < 3")
        is_noticed_by("asks_once_for_each_commit")
        journal = trial.folder / "journal"
        journal.write_text(journal.read_text().replace("approved", "read"))
        is_noticed_by("lands_only_approved_commits")
        repo.commit({"again": ""}, "Add a file\n\nTimon-Task: 1")
        is_noticed_by("lands_once")
        note(f"committed {repo.git('commit-tree', '-m', 'Dropped', 'HEAD:')}")
        is_noticed_by("loses_nothing")
        note("began 1 1", "ended 1 1")
        is_noticed_by("repeats_no_turn")
        note("began 1 8", "began 1 9")
        is_noticed_by("one_agent_at_a_time")
        repo.git("worktree", "add", "--detach", trial.home / "worktrees/acme/1")
        is_noticed_by("leaves_no_worktree")
        (repo.path / ".git/index.lock").touch()
        is_noticed_by("repository_is_sound")
        trial.query("UPDATE worktree SET task_id = 99")
        is_noticed_by("database_is_sound")
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=trial.home):
            is_noticed_by("leaves_no_process")

    assert noticed == {rule.__name__ for rule in RULES}
