import pytest

from tests.kit.missions import handle_of, mission_of
from timon_core import Forbidden, Timon, Unauthenticated
from timon_core.rules.access.permissions import Delegation


def under(timon, **fields):
    return Timon(timon._port.acting_as(Delegation(name="routine nightly", **fields)))


def test_delegation_has_the_accounts_rights_as_they_are_now(stage, timon):
    routine = under(timon, account_id=timon.users.create("ann", role="member").id)

    routine.tasks.create(title="Tidy", project="acme")
    entry = next(each for each in timon.audit.list().items if each.kind == "task.created")
    assert (entry.actor, entry.user) == ("routine nightly", "ann")

    timon.users.update("ann", role="viewer")
    with pytest.raises(Forbidden, match="kanban:change"):
        routine.tasks.create(title="Tidy", project="acme")
    timon.users.update("ann", disabled=True)
    with pytest.raises(Unauthenticated, match="disabled"):
        routine.tasks.list()


def test_work_that_is_delegated_runs_no_higher_than_its_ceiling(stage, timon):
    routine = under(timon, account_id=1, ceiling="plan")

    task = routine.tasks.create(title="Tidy", project="acme")
    talk = routine.missions.spawn("main", prompt="Hello")

    assert mission_of(timon, task.id).permission_mode == talk.permission_mode == "plan"
    with pytest.raises(Forbidden, match="cannot hand out acceptEdits"):
        routine.tasks.create(title="Tidy", project="acme", permission_mode="acceptEdits")
    with pytest.raises(Forbidden, match="Only a person"):
        routine.tokens.create()


def test_conversation_takes_on_the_causes_of_whoever_wakes_it_until_a_person_speaks(stage, timon):
    id = timon.missions.spawn("main", prompt="Hello").id
    causes = f"SELECT causes FROM mission WHERE id = {id}"

    under(timon, account_id=1, causes=(7,)).missions.send(id, message="Again")
    assert stage.query(causes) == [("[7]",)]
    timon.missions.send(id, message="Go on")
    assert stage.query(causes) == [("[]",)]


def test_depth_and_causes_pass_to_all_that_follows(stage, timon):
    task = under(timon, account_id=1, depth=1, causes=(7,)).tasks.create(title="A", project="acme")
    agent = handle_of(timon, mission_of(timon, task.id).id)

    agent.tasks.create(title="B")
    agent.missions.spawn("main", prompt="Hello")

    expected = [(1, "[7]"), (2, "[7]")]
    assert stage.query("SELECT depth, causes FROM task") == expected
    assert stage.query("SELECT depth, causes FROM mission") == expected
