"""What a screen reads: columns, the graph and diffs."""

import pytest

from timon_core import Forbidden, NotFound


def test_done_folds_a_chain_until_you_search(stage, timon):
    id = stage.add("Feature")
    stage.run()

    folded, found = (timon.board.column(status="DONE", search=s) for s in (None, "feature"))

    assert ([tile.task.id for tile in folded.items], folded.total, found.total) == ([id], 1, 3)
    assert (folded.items[0].agent, folded.items[0].backend) == ("acme.coder", "acme.coder")


def test_blocked_task_that_never_ran_names_who_would_run_it(stage, timon):
    timon.tasks.block(stage.add(type="doc"), reason="Later")

    (tile,) = timon.board.column(status="BLOCKED").items

    assert (tile.agent, tile.role, tile.why.kind) == ("acme.docs", "docs", "blocked")


def test_plan_leaves_out_the_tasks_own_model_and_keeps_its_series(stage, timon):
    timon.series.role_set(series="v2", role="coder", backend="claude", model="haiku")
    id = stage.add(series="v2", backend="claude", model="opus")

    assert timon.board.plan(project="acme", like=id).runs_on.model == "haiku"
    assert stage.task(id).model == "opus"


def test_closed_project_shows_in_no_tile_graph_or_plan(stage, timon, tmp_path):
    timon.users.create("kim")
    timon.projects.create("closed", cwd=str(tmp_path), members=["owner"])
    own = stage.add()
    secret = stage.add("Secret", project="closed", depends_on=[own])
    board = stage.account("kim").board

    assert "Secret" not in repr((board.column(status="PENDING"), board.graph()))
    assert "Secret" in repr(timon.board.chain(own))
    with pytest.raises(Forbidden):
        board.plan(project="acme", like=secret)


def test_diff_is_the_tasks_own_work_before_and_after_landing(stage, timon, repo):
    script = "git mv README.md 'READ *.md'; printf '\\0' > blob; seq 3001 > long; echo é > short"
    stage.cast("coder", script)
    stage.cast("reviewer", "signal reviewing; await go; close verdict=approved")
    id = stage.add()
    with pytest.raises(NotFound, match="no worktree yet"):
        timon.worktrees.diff(id)
    stage.tick_until(lambda: stage.signalled("reviewing"))
    repo.commit({"unrelated": "x"})

    before = timon.worktrees.diff(id).files
    stage.signal("go")
    stage.run()

    assert [(f.path, f.old_path, f.insertions, bool(f.patch)) for f in before] == [
        ("READ *.md", "README.md", 0, True),
        ("blob", None, None, False),
        ("long", None, 3001, False),
        ("short", None, 1, True),
    ]
    assert before[-1].patch.endswith("+é")
    assert stage.task(id).merged_sha
    assert timon.worktrees.diff(id).files == before
