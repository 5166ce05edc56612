import json
import re
from pathlib import Path

import pytest

import timon_core
from tests.kit.server import gunicorn
from tests.kit.talk import Talker
from timon_core.rules.conversations.conversations import Toolset
from timon_mcp.servers import server_named
from timon_mcp.short_lists import SHORT_LISTS
from timon_mcp.tool_list import TOOLS
from timon_mcp.tool_search import found, is_excluded
from timon_mcp.tools import call_tool, list_tools

MOST_BYTES = {
    **dict.fromkeys(["task", "code-self", "errand"], 4000),
    **dict.fromkeys(["conversation", "setup", "tour"], 25_000),
}


def listed(call):
    return [tool for name in ("timon", "timon_ask") for tool in server_named(name).list_tools(call)]


def names(tools):
    return [tool["name"] for tool in tools]


def caller(agent):
    return lambda tool, /, **arguments: call_tool(agent.call, tool, arguments)["structuredContent"]


@pytest.mark.parametrize("work", SHORT_LISTS)
def test_list_of_both_servers_stays_within_its_size(work):
    toolset = Toolset(complete=False, work=work, permission_prompt=True, excluded_tools=())

    tools = listed(lambda name, arguments: toolset)

    assert {*names(tools)} >= {*SHORT_LISTS[work], "tool_find", "tool_call"}
    assert len(json.dumps(tools, separators=(",", ":"))) < MOST_BYTES[work]


@pytest.mark.parametrize(
    ("skill", "work"), [("chat", "conversation"), ("setup", "setup"), ("tour", "tour")]
)
def test_tools_that_a_conversations_skill_names_are_listed(skill, work):
    text = (Path(timon_core.__file__).parent / f"skills/timon-{skill}/SKILL.md").read_text()
    named = {*re.findall(r"`(\w+)`", text)} & TOOLS.keys()

    assert named
    assert named - {"agenda"} <= SHORT_LISTS[work]  # The tour means the widget.


def test_each_kind_of_mission_is_told_apart(stage):
    talker = Talker(stage)
    _, driven = talker.at_work()
    errand = driven.missions.spawn("acme.talker", prompt="Look").id
    stage.timon.agents.update("main", backend=stage.timon.agents.get("acme.talker").backend)
    setup = stage.timon.setup.start().mission_id
    tour = stage.timon.tour.start().mission_id

    def work_of(id):
        stage.tick_until(lambda: stage.signalled(f"talking-{id}"))
        token = (stage.folder / f"token-{id}").read_text().strip()
        return stage.timon.acting_as(token).missions.toolset().work

    assert [*map(work_of, [errand, setup, tour])] == ["errand", "setup", "tour"]
    assert {*names(listed(driven.call))} == {
        *SHORT_LISTS["conversation"],
        *("tool_find", "tool_call", "question", "kanban_plan"),
    }


def test_agent_that_lands_its_own_work_is_listed_the_tool_for_it(stage):
    stage.cast("coder", 'echo "$TIMON_TOKEN" > "$STAGE/token"; signal working; await never')
    stage.add(pipeline="code-self")
    stage.tick_until(lambda: stage.signalled("working"))
    agent = stage.timon.acting_as((stage.folder / "token").read_text().strip())

    assert "worktree_land" in names(listed(agent.call))


def test_agent_of_a_task_is_listed_a_few_tools_and_reaches_the_rest(stage):
    id, agent = stage.agent_at_work()
    call = caller(agent)

    assert {*names(listed(agent.call))} == {*SHORT_LISTS["task"], "tool_find", "tool_call"}
    assert call("tool_find")["others"] == [*TOOLS]
    assert call("kanban_why", id=id)["kind"] == "running"
    for tool, arguments, code in [
        ("kanban_why", {"id": id}, None),
        ("kanban_mark_as_failed", {"id": stage.add(), "reason": "Not mine"}, "forbidden"),
        ("kanban_why", {"number": id}, "invalid_input"),
        ("kanban_wyh", {}, "not_found"),
    ]:
        direct = call(tool, **arguments)
        assert direct.get("code") == code
        assert call("tool_call", name=tool, arguments=arguments) == direct

    stage.timon.config.set("list_all_tools", 1)
    assert names(listed(agent.call)) == [*TOOLS, "question", "kanban_plan"]


@pytest.mark.parametrize(
    ("tool", "arguments", "value", "cure"),
    [
        ("tool_call", {"name": "kanban_list", "project": "acme"}, "'project'", "inside arguments"),
        ("tool_call", {"name": "kanban_get", "arguments": "1"}, "'1'", "as an object"),
        ("tool_call", {"name": "tool_call"}, "'tool_call'", "tool_find"),
        ("tool_call", {"name": "question"}, "'question'", "timon_ask"),
        ("tool_call", {"name": "mcp__timon__kanban_why"}, "kanban_why'", "nearest: kanban_why"),
        ("tool_find", {"name": "kanban_why"}, "'name'", "query"),
        ("tool_find", {"query": 0}, "0", "text"),
        ("tool_find", {"query": "x" * 501}, "xxx", "500"),
    ],
)
def test_slip_with_the_finders_is_told_its_cure(timon, tool, arguments, value, cure):
    refusal = caller(timon)(tool, **arguments)

    assert value in refusal["message"]
    assert cure in refusal["hint"]


def test_every_tool_is_found_by_its_name():
    for tool in list_tools():
        assert found(list_tools(), {"query": tool["name"]}) == {"tools": [tool], "others": []}


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("delete a task", "kanban_delete"),
        ("List the routines", "routine_list"),
        ("call an API with a secret", "timon_http_call"),
        ("add an idea", "project_todo_add"),
    ],
)
def test_words_find_a_tool_and_the_others_are_named(query, wanted):
    result = found(list_tools(), {"query": query})

    assert names(result["tools"])[0] == wanted
    assert sorted([*names(result["tools"]), *result["others"]]) == sorted(TOOLS)


def test_exclusion_names_the_server_a_tool_or_a_pattern():
    for rule in ("mcp__timon", "mcp__timon__kanban_why", "mcp__timon__kanban_*"):
        assert is_excluded("kanban_why", [rule])
    assert not is_excluded("kanban_why", ["mcp__timon_ask", "mcp__timon__kanban", "Bash(*)"])


def test_tool_that_the_agent_or_its_repository_excludes_is_neither_found_nor_called(stage, repo):
    rules = {"deny": ["mcp__timon__kanban_log"], "ask": ["mcp__timon__worktree_info"]}
    repo.commit({".claude/settings.json": json.dumps({"permissions": rules})})
    id, agent = stage.agent_at_work()
    stage.timon.agents.update(stage.task(id).run_by, excluded_tools=["mcp__timon__kanban_why"])
    call, excluded = caller(agent), {"kanban_why", "kanban_log", "worktree_info"}

    assert TOOLS.keys() - call("tool_find")["others"] == excluded
    for name in excluded:
        assert call("tool_call", name=name, arguments={"id": id})["code"] == "forbidden"


@pytest.mark.parametrize("prompts", [True, False])
def test_tool_under_a_rule_is_listed_to_a_cli_that_can_ask_about_it(prompts):
    rules = ("mcp__timon__kanban_delete",)
    toolset = Toolset(
        complete=False, work="conversation", permission_prompt=prompts, excluded_tools=rules
    )

    assert ("kanban_delete" in names(listed(lambda name, arguments: toolset))) == prompts


def test_wait_through_tool_call_is_streamed_as_a_direct_one(stage, home):
    _, agent = stage.agent_at_work()
    token = (stage.folder / "token").read_text().strip()
    wait = {"cursor": str(stage.timon.queue.status().last_event_id), "seconds": 60}
    params = {"name": "tool_call", "arguments": {"name": "event_wait", "arguments": wait}}
    params["_meta"] = {"progressToken": "p"}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}

    with gunicorn(home) as server, server.open("POST", "/mcp/timon", message, headers) as stream:
        said = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
        assert next(said)["method"] == "notifications/progress"
        agent.ideas.add(title="Wake up", project="acme")
        assert "Idea #1" in [*said][-1]["result"]["structuredContent"]["items"][0]["message"]
