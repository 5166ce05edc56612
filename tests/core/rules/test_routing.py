from datetime import UTC, datetime

import pytest

from timon_core.records import Agent
from timon_core.rules.board.agent_choice import role_in_name, route, wants_docs_task


def agent(name, role=None, project="acme", automatic=False):
    return Agent(
        id=hash(name),
        name=name,
        project=project,
        role=role or role_in_name(name),
        backend=None,
        model=None,
        permission_mode="acceptEdits",
        system_prompt="",
        allowed_tools=(),
        excluded_tools=(),
        ceiling=None,
        skills=(),
        mcp_servers=(),
        cwd=None,
        memory_scope="agent",
        icon_url=None,
        reports_to=None,
        automatic=automatic,
        created_at=datetime.now(UTC),
    )


CODER, REVIEWER, BUILDER = agent("acme.coder"), agent("acme.reviewer"), agent("acme.builder")
TEAM = [REVIEWER, BUILDER, CODER]


@pytest.mark.parametrize("assigned", [BUILDER, agent("second", "coder"), agent("ui", "designer")])
def test_assigned_agent_of_the_project_runs_the_task(assigned):
    assert route("code", "acme", TEAM, assigned=assigned).agent == assigned


@pytest.mark.parametrize(
    ("assigned", "reason"),
    [
        (None, "holds the coder role"),
        (REVIEWER, "acme.reviewer holds the reviewer role"),
        (agent("shop.coder", project="shop"), "shop.coder is not an agent of acme"),
        (agent("acme.main"), "acme.main is an orchestrator"),
        (agent("main", project=None), "main is an orchestrator"),
    ],
)
def test_otherwise_the_holder_of_the_role_does(assigned, reason):
    found = route("code", "acme", TEAM, assigned=assigned)

    assert (found.agent, found.reason) == (CODER, reason)


def test_agent_that_created_the_task_is_its_orchestrator():
    assert route("code", "acme", TEAM, assigned=BUILDER, creator_id=BUILDER.id).agent == CODER


def test_pinned_agent_comes_first():
    found = route("code", "acme", TEAM, assigned=CODER, pinned=BUILDER)

    assert (found.agent, found.reason) == (BUILDER, "the coder role is pinned to acme.builder")


def test_role_that_nobody_holds_names_the_agent_to_create():
    found = route("merge", "acme", TEAM)

    assert (found.agent, found.name) == (None, "acme.merger")


def test_only_a_chosen_docs_agent_asks_for_doc_tasks():
    assert wants_docs_task([agent("acme.docs")], pinned=False)
    assert wants_docs_task(TEAM, pinned=True)
    assert not wants_docs_task([*TEAM, agent("acme.docs", automatic=True)], pinned=False)
