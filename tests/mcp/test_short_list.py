import json

from tests.kit.talk import Talker
from timon_mcp.tools import call_tool, list_tools, tools_for


def test_agent_of_a_task_is_listed_a_few_tools_and_reaches_the_rest(stage):
    id, agent = stage.agent_at_work()

    def call(tool, **arguments):
        return call_tool(agent.call, tool, arguments)["structuredContent"]

    listed = tools_for(agent.call)
    assert len(json.dumps(listed)) <= 8000
    assert "kanban_why" not in [tool["name"] for tool in listed]
    assert call("tool_find", query="kanban_why")["tools"][0]["name"] == "kanban_why"
    assert call("tool_find")["others"] == [tool["name"] for tool in list_tools()]
    assert call("tool_call", name="kanban_why", arguments={"id": id})["kind"] == "running"
    other = {"id": stage.add(), "reason": "Not mine"}
    assert call("tool_call", name="kanban_mark_as_failed", arguments=other)["code"] == "forbidden"
    assert call("tool_call", name="tool_call")["code"] == "not_found"
    assert call("tool_call", name="kanban_get", arguments="1")["code"] == "invalid_input"

    stage.timon.config.set("list_all_tools", 1)
    assert tools_for(agent.call) == list_tools()


def test_excluded_tool_is_neither_found_nor_called(stage):
    id, agent = stage.agent_at_work()
    stage.timon.agents.update(stage.task(id).run_by, excluded_tools=["mcp__timon__kanban_why"])

    others = call_tool(agent.call, "tool_find", {})["structuredContent"]["others"]
    called = call_tool(agent.call, "tool_call", {"name": "kanban_why", "arguments": {"id": id}})

    assert "kanban_log" in others
    assert "kanban_why" not in others
    assert called["structuredContent"]["code"] == "forbidden"


def test_mission_that_a_person_drives_is_listed_everything(stage):
    _, agent = Talker(stage).at_work()

    assert tools_for(agent.call) == list_tools()
