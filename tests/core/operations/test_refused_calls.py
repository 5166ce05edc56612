import pytest

from tests.kit.missions import talking
from timon_core import Forbidden, NotFound, Unauthenticated


def refusals(timon):
    return timon.audit.list(kind="call.refused", limit=1000).items


def test_refused_escalation_is_audited_once_and_is_no_event(stage, timon):
    agent = talking(timon, permission_mode="default")
    events = stage.events()

    with pytest.raises(Forbidden):
        agent.agents.create("big", permission_mode="bypassPermissions")

    [entry] = refusals(timon)
    assert (entry.user, entry.mission_id) == ("owner", 1)
    assert entry.data == {"operation": "agents.create"}
    assert entry.message.endswith("runs in default, and cannot hand out bypassPermissions.")
    assert stage.events() == events


def test_reads_slips_and_strangers_are_not_audited(stage, timon):
    timon.users.create("ada", role="member")
    ada = stage.account("ada")

    with pytest.raises(Forbidden):
        ada.users.list()
    with pytest.raises(NotFound):
        ada.tasks.update(7, title="No such task")
    with pytest.raises(Unauthenticated):
        timon.acting_as("timon_made-up").users.create("eve")

    assert refusals(timon) == ()


def test_one_caller_cannot_flood_the_audit_log_nor_hide_another(stage, timon, clock):
    def refuse(account):
        with pytest.raises(Forbidden):
            account.tasks.create(title="Mine")

    ada, bob = (stage.account(timon.users.create(n, role="viewer").name) for n in ("ada", "bob"))
    for _ in range(102):
        refuse(ada)
    assert len(refusals(timon)) == 100
    assert "may go unrecorded" in refusals(timon)[0].message

    refuse(bob)
    clock.advance(hours=1)
    refuse(ada)
    assert [entry.user for entry in refusals(timon)[:-100]] == ["ada", "bob"]
