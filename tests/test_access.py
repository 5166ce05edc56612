"""Made from the catalog, so a new operation is covered as soon as it exists."""

from typing import get_args

import pytest

from tests.kit.arguments import NAME, a_value, least_arguments
from timon_core import Forbidden, InvalidInput, Timon, TimonError, Unauthenticated
from timon_core.foundation.json_values import to_json
from timon_core.rules.access.permissions import Permission

CATALOG = Timon.catalog()
EVERY = get_args(Permission)


def account_without(timon, *lacking):
    name = f"without-{lacking[0].replace(':', '-')}"
    timon.users.role_create(name, like="admin")
    timon.users.role_update(name, revoke=lacking)
    timon.users.create(name, role=name)
    return timon.acting_as(timon.tokens.create(user=name).token)


def test_every_operation_refuses_an_anonymous_caller(timon):
    timon.users.create("gone", role="admin")
    revoked, disabled = timon.tokens.create(), timon.tokens.create(user="gone")
    timon.tokens.revoke(revoked.id)
    timon.users.update("gone", disabled=True)

    for token in "", "timon_made-up", revoked.token, disabled.token:
        for operation in CATALOG:
            with pytest.raises(Unauthenticated):
                timon.acting_as(token).call(operation.name, {})


def test_every_operation_refuses_an_account_that_lacks_only_its_permission(timon):
    lacking = {permission: account_without(timon, permission) for permission in EVERY}

    for operation in CATALOG:
        with pytest.raises(Forbidden, match=f"lacks the permission {operation.permission}"):
            lacking[operation.permission].call(operation.name, {})


def test_every_operation_for_people_refuses_the_owners_mission(stage):
    _, mission = stage.agent_at_work()

    for operation in CATALOG:
        # The unknown argument is looked at after the caller, and keeps the rest from acting.
        with pytest.raises(Forbidden if operation.people_only else InvalidInput):
            mission.call(operation.name, {"no such argument": 1})


# In the private project, each first record has the id 1 and `NAME`, and its text this word.
TEXT = "okapi"
FILTERS = ("project", "agent", "task_id", "chain_id", "series", "search")


def calls_of(operation):
    parameters, least = operation.parameters, least_arguments(operation)
    filters = (name for name in FILTERS if name in parameters and name not in least)
    return [least, *(least | {name: a_value(name, parameters[name].hint)} for name in filters)]


@pytest.fixture
def private(stage, timon, tmp_path):
    """A project of the owner's alone, with a task that has run, and one in acme that needs it."""
    (folder := tmp_path / TEXT).mkdir()
    timon.projects.create(NAME, cwd=folder, members=["owner"])
    stage.cast("worker", f'echo {TEXT}; call tasks.block 1 reason="{TEXT}"', project=NAME)
    timon.agents.create(NAME, project=NAME, backend=f"{NAME}.worker", system_prompt=TEXT)
    timon.ideas.add(title=TEXT, project=NAME)
    stage.add(TEXT, project=NAME, type="chore", series=NAME, todo_id=1)
    timon.series.role_set(series=NAME, role="docs", backend="claude", model=f"claude-{TEXT}")
    timon.attachments.add(1, name=f"{TEXT}.txt", content=TEXT.encode())
    stage.add(depends_on=[1])
    stage.run()
    assert stage.task(1).blocked_reason == TEXT


def answer(caller, operation, arguments):
    try:
        return str(to_json(caller.call(operation.name, arguments)))
    except TimonError as error:
        return str(error)


@pytest.mark.usefixtures("private")
def test_no_operation_shows_or_changes_a_private_project(timon):
    outsider = account_without(timon, "users:manage")
    reads = [each for each in CATALOG if each.permission.endswith(":read")]
    showing = {o.name for o in reads for c in calls_of(o) if TEXT in answer(timon, o, c)}
    assert showing >= {"tasks.list", "tasks.log", "queue.report", "events.wait", "budgets.usage"}

    def state():
        return [
            timon.events.list(project=NAME),
            timon.agents.get(NAME),
            timon.series.role_list(series=NAME),
        ]

    before = state()
    for operation in reads + [each for each in CATALOG if each not in reads]:
        for arguments in calls_of(operation):
            said = answer(outsider, operation, arguments)
            assert TEXT not in said, (operation, arguments)
            assert f"'project': '{NAME}'" not in said, (operation, arguments)
            assert state() == before, (operation, arguments)
