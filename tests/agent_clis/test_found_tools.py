import pytest

from tests.kit.model import Tool

pytestmark = pytest.mark.usefixtures("over_http")


def test_agent_finds_a_tool_that_it_is_not_listed_and_calls_it(cli, board, model):
    board.timon.agents.create("acme.worker", project="acme", excluded_tools=["mcp__timon__notify"])
    idea = {"title": "Found", "project": "acme", "links": ["https://example.com/a"]}
    model.script = lambda ask: [
        Tool("tool_find", {"query": "add an idea"}),
        Tool("tool_call", {"name": "project_todo_add", "arguments": idea}),
        Tool("tool_call", {"name": "notify", "arguments": {"message": "Hello"}}),
        ask.close(),
    ]
    id = board.add(type="chore")

    board.run()

    before, after, *_ = (ask.text for ask in model.asks)
    assert "How pressing it is" not in before
    assert "How pressing it is" in after
    assert [each.title for each in board.timon.ideas.list().items] == ["Found"]
    assert "'notify' is excluded" in model.heard(id)
    assert board.task(id).status == "DONE"
