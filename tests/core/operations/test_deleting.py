import re
import shlex

import pytest

from tests.kit.clock import wait_for
from timon_cli.main import main
from timon_core import Conflict

SLOW_TO_END = """set +e; trap 'trap "" TERM; sleep 0.3; signal ended; exit' TERM
signal up; await never"""


def follow(refusal):
    """Run the command in a refusal's hint, as printed."""
    assert main(shlex.split(re.search("`timon (.*?)`", refusal.value.hint)[1])) == 0


@pytest.mark.parametrize("type", ["code", "chore"])
def test_running_task_is_deleted_by_its_hints_with_no_engine(stage, type):
    for role in "coder", "worker":
        stage.cast(role, SLOW_TO_END)
    id = stage.add(type=type)
    stage.tick_until(lambda: stage.signalled("up"))

    with pytest.raises(Conflict, match="is running") as refusal:
        stage.timon.tasks.delete(id)
    follow(refusal)
    if type == "code":
        assert stage.timon.worktrees.dispose(id).path is None

    assert stage.timon.tasks.delete(id).task_ids == (id,)
    assert stage.signalled("ended")
    assert not stage.run().left


def test_done_task_that_no_engine_has_wound_up_gets_a_hint_that_works(stage):
    stage.cast("worker", "signal up; await go; close; signal closed")
    id = stage.add(type="chore")
    stage.tick_until(lambda: stage.signalled("up"))
    stage.signal("go")
    wait_for(lambda: stage.signalled("closed"))

    with pytest.raises(Conflict, match="has yet to wind up") as refusal:
        stage.timon.tasks.delete(id, chain=True)
    wait_for(lambda: list(stage.home.glob("runs/*/*/exit")))
    follow(refusal)

    assert stage.timon.tasks.delete(id, chain=True).task_ids == (id,)


@pytest.mark.parametrize("others", [0, 2])
def test_hint_frees_a_dependent_and_keeps_its_other_dependencies(stage, others):
    doomed, kept = stage.add(), tuple(stage.add() for _ in range(others))
    waiting = stage.add(depends_on=[doomed, *kept])

    with pytest.raises(Conflict, match="is needed by") as refusal:
        stage.timon.tasks.delete(doomed)
    follow(refusal)

    assert stage.timon.tasks.delete(doomed).task_ids == (doomed,)
    assert stage.task(waiting).depends_on == kept


def test_hint_frees_the_last_member_of_a_group(stage):
    member = stage.add(pipeline="code-group")
    stage.add(type="merge", depends_on=[member])

    with pytest.raises(Conflict, match="is needed by") as refusal:
        stage.timon.tasks.delete(member)
    follow(refusal)

    assert stage.timon.tasks.delete(member).task_ids == (member,)
