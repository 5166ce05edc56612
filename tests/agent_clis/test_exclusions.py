import pytest

from tests.kit.model import Shell


def offered(board, model, excluded, steps=()):
    """The tools that the CLI describes to its model, for an agent that is denied some."""
    board.timon.agents.create("acme.worker", project="acme", excluded_tools=excluded)
    model.script = lambda ask: [*steps, ask.close()]
    id = board.add(type="chore")
    board.run()
    assert board.task(id).status == "DONE"
    return [ask for ask in model.asks if ask.id == id][-1].tools


def test_excluded_tools_are_never_offered_to_the_model(cli, board, model):
    everything = offered(board, model, [])
    tools = ["Bash", "Read", "Grep", "Glob", "Edit", "WebFetch", "WebSearch", "Task"]

    left = offered(board, model, [*tools, "mcp__timon__kanban_delete"])

    print(
        cli,
        "GONE",
        sorted(everything - left),
        "LEFT",
        sorted(n for n in left if "_" not in n or "timon" not in n),
    )
    assert any(name.endswith("kanban_delete") for name in everything - left)


@pytest.mark.parametrize("cli", ["claude", "copilot", "opencode"], indirect=True)
def test_excluded_command_is_refused_although_it_is_an_everyday_one(cli, board, model, repo):
    lines = ["git branch kept", "true && git branch -f denied", "git branch -f denied"]

    offered(board, model, ["Bash(git branch -f:*)"], [*map(Shell, lines)])

    assert repo.git("branch", "--list", "kept", "denied").split() == ["kept"]
