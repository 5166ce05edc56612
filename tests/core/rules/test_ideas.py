import pytest

from timon_core import InvalidInput
from timon_core.rules.board.ideas import (
    LinkedTask,
    is_new_outcome,
    progress_after_edit,
    progress_after_work,
)


@pytest.mark.parametrize(
    ("before", "tasks", "after"),
    [
        ("todo", "code:open", "todo"),
        ("todo", "code:landed", "done"),
        ("to_test", "chore:landed doc:landed", "done"),
        ("todo", "code:landed code:open", "partial"),
        ("todo", "research:landed", "analyzed"),
        ("partial", "research:landed code:landed code:open", "partial"),
        ("todo", "code:landed research:open", "done"),
        ("todo", "code:landed code:void", "done"),
        ("todo", "code:void", "todo"),
        ("done", "code:landed code:open", "done"),
        ("done", "research:landed", "done"),
    ],
)
def test_idea_follows_its_work(before, tasks, after):
    linked = [LinkedTask(1, *each.split(":")) for each in tasks.split()]

    assert progress_after_work(before, linked) == after


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("analyzed", {"tick": True}, "done"),
        ("done", {"tick": False}, "todo"),
        ("partial", {"tick": False}, "partial"),
        ("done", {"tick": False, "tag": "to_test"}, "to_test"),
        ("todo", {"outcome": "fixed"}, "done"),
        ("todo", {"outcome": "declined"}, "done"),
        ("todo", {"outcome": "duplicate"}, "done"),
        ("todo", {"outcome": "needs_info"}, "todo"),
        ("done", {"outcome": "planned"}, "done"),
    ],
)
def test_tick_tag_and_outcome_stay_in_step(before, edit, after):
    assert progress_after_edit(before, **dict.fromkeys(["tag", "tick", "outcome"]) | edit) == after


def test_tick_that_contradicts_the_tag_is_refused():
    with pytest.raises(InvalidInput, match="done False, progress done"):
        progress_after_edit("todo", tag="done", tick=False, outcome=None)


def test_only_a_new_outcome_is_passed_on():
    assert is_new_outcome(None, "fixed")
    assert is_new_outcome("planned", "fixed")
    assert not is_new_outcome("fixed", "fixed")
    assert not is_new_outcome("fixed", None)
