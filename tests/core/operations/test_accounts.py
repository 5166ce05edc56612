from pathlib import Path
from typing import get_args

import pytest

from timon_core import Conflict, Forbidden, InvalidInput, NotFound, Unauthenticated
from timon_core.rules.access.permissions import ROLE_PERMISSIONS, Permission


def sign_in(timon, name, role="member"):
    timon.users.create(name, role=role)
    return timon.acting_as(timon.tokens.create(user=name).token)


def test_edited_role_reaches_an_agent_that_is_at_work(stage, timon):
    timon.users.role_create("Lead", like="member", grant=["projects:manage"])
    _, mission = stage.agent_at_work(creator=sign_in(timon, "ada", "LEAD"))
    mission.projects.create("first")

    role = timon.users.role_update("lead", revoke=["projects:manage"])

    assert (role.users, role.permissions) == (("ada",), ("kanban:read", "kanban:change"))
    with pytest.raises(Forbidden, match="role update lead --grant projects:manage"):
        mission.projects.create("second")


def test_admins_may_lose_a_permission_and_take_it_back(timon):
    timon.users.role_update("admin", revoke=["agents:privileged-config"])
    with pytest.raises(Forbidden):
        timon.backends.add("mine", command="cat")

    timon.users.role_update("admin", grant=["agents:privileged-config"])

    assert timon.backends.add("mine", command="cat").name == "mine"


def test_no_admin_can_lock_the_owner_out(timon):
    users = sign_in(timon, "ada", "admin").users

    for attempt in (
        lambda: users.update("Owner", role="viewer"),
        lambda: users.update("owner", disabled=True),
        lambda: users.delete("owner"),
        lambda: users.role_update("admin", revoke=["users:manage"]),
        lambda: users.role_update("admin", revoke=["kanban:read"]),
        lambda: users.role_delete("admin"),
    ):
        with pytest.raises(Conflict):
            attempt()
    assert timon.users.me().permissions == get_args(Permission)


def test_unclear_edit_of_a_role_is_refused(timon):
    with pytest.raises(InvalidInput, match="both granted and revoked"):
        timon.users.role_update("member", grant=["audit:read"], revoke=["audit:read"])
    with pytest.raises(InvalidInput, match="No change"):
        timon.users.role_update("member")
    with pytest.raises(NotFound, match="admin, member, viewer"):
        timon.users.create("ada", role="boss")


def test_disabled_account_is_refused_with_its_agents_until_it_is_enabled(stage, timon):
    ada = sign_in(timon, "ada")
    id, mission = stage.agent_at_work(creator=ada)

    timon.users.update("ada", disabled=True)
    for caller in ada, mission:
        with pytest.raises(Unauthenticated, match="ada is disabled"):
            caller.tasks.get(id)

    timon.users.update("ada", disabled=False)
    assert ada.tasks.get(id).id == mission.tasks.get(id).id


@pytest.mark.parametrize(
    ("operation", "arguments", "reason"),
    [
        ("users.update", {"name": "ada", "disabled": True}, "ada is disabled"),
        ("users.update", {"name": "ada", "role": "viewer"}, "lacks the permission kanban:change"),
        ("projects.update", {"slug": "acme", "members": ["owner"]}, "ada is not a member"),
    ],
)
def test_no_agent_starts_for_an_account_that_has_lost_the_right(
    stage, timon, operation, arguments, reason
):
    task = sign_in(timon, "ada").tasks.create(title="Later", project="acme", type="chore")
    stage.cast("worker", "true")
    timon.call(operation, arguments)

    stage.run()

    assert reason in stage.task(task.id).blocked_reason
    assert stage.runs() == []


def test_deleted_account_takes_its_tokens_and_leaves_its_trace(timon):
    ada = sign_in(timon, "ada")
    ada.presets.save("Cheap", models=["coder=claude"])

    timon.users.delete("ada")
    heir = sign_in(timon, "ada")

    with pytest.raises(Unauthenticated):
        ada.users.me()
    assert heir.presets.list().items == heir.events.list().items == ()
    assert [entry.kind for entry in timon.audit.list(user="ADA").items] == ["preset.saved"]


def test_deleting_an_account_loses_no_work_and_opens_no_project(timon):
    sign_in(timon, "ada").ideas.add(title="Mine")
    timon.users.create("bob")
    timon.projects.create("payroll", members=["bob"])

    with pytest.raises(Conflict, match="work on record"):
        timon.users.delete("ada")
    with pytest.raises(Conflict, match="only member of payroll"):
        timon.users.delete("bob")
    assert len(timon.tokens.list(user="ada").items) == 1


def test_hint_names_no_private_project(timon):
    timon.projects.create("payroll", members=["owner"])

    with pytest.raises(NotFound) as refusal:
        sign_in(timon, "ada").projects.get("nope")

    assert "payroll" not in str(refusal.value)


def test_events_of_private_matters_reach_only_their_account(stage, timon):
    ada, bob = sign_in(timon, "ada"), sign_in(timon, "bob")
    cursor = timon.events.wait(seconds=0).next_cursor
    ada.ideas.add(title="Mine")
    ada.missions.spawn("acme.coder", prompt="Between us")
    ada.tokens.create()

    def families(reader):
        return {each.kind.partition(".")[0] for each in reader.events.list(cursor=cursor).items}

    assert families(bob) == set()
    assert families(ada) == {"idea", "mission"}
    assert families(timon) == {"idea", "mission", "token"}


def test_audit_log_names_the_account_behind_an_agent(stage, timon, clock):
    id, mission = stage.agent_at_work(creator=sign_in(timon, "ada"))
    clock.advance(hours=1)
    start = clock()
    mission.ideas.add(title="Noticed")
    mission_id = timon.missions.list(task_id=id).items[0].id

    def found(**filters):
        return [(each.kind, each.user) for each in timon.audit.list(**filters).items]

    assert found(user="ada") == [("idea.created", "ada"), ("task.created", "ada")]
    assert found(mission_id=mission_id) == found(since=start) == [("idea.created", "ada")]
    assert found(kind="task") == [("task.started", None), ("task.created", "ada")]
    assert found(kind="token.created") == [("token.created", "owner")]


def test_every_permission_is_documented_with_its_first_holders():
    page = (Path(__file__).parents[3] / "docs/guides/accounts.md").read_text()

    for permission in get_args(Permission):
        (row,) = (line for line in page.splitlines() if line.startswith(f"| `{permission}` |"))
        holders = {role for role, held in ROLE_PERMISSIONS.items() if permission in held}
        assert {role for role in ROLE_PERMISSIONS if f"`{role}`" in row} == holders
