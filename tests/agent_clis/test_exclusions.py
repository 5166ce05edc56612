import pytest

from tests.kit.model import Shell

pytestmark = pytest.mark.usefixtures("over_http")

EXCLUDED = ["Bash", "Read", "Grep", "Glob", "Edit", "WebFetch", "WebSearch", "Task"]
OWN_NAMES = {
    "claude": {"Bash", "Read", "Edit", "Write", "Agent", "mcp__timon__kanban_get"},
    "copilot": {"bash", "view", "grep", "glob", "task", "timon-kanban_get"},
    "codex": {"exec_command", "web_search", "spawn_agent", "kanban_get"},
    "opencode": {
        "bash",
        "read",
        "grep",
        "glob",
        "edit",
        "webfetch",
        "task",
        "timon_kanban_get",
    },
}


def offered(board, model, /, excluded, steps=lambda ask: [], **fields):
    """The tools that the CLI describes to its model, for an agent that is denied some."""
    board.timon.agents.create("acme.worker", project="acme", excluded_tools=excluded, **fields)
    model.script = lambda ask: [*steps(ask), ask.close()]
    id = board.add(type="chore")
    board.run()
    assert board.task(id).status == "DONE"
    return [ask for ask in model.asks if ask.id == id][-1].tools


def test_excluded_tools_are_withheld_whatever_the_mode(cli, board, model, repo):
    # As root, Claude Code refuses the highest mode.
    mode = {"permission_mode": "acceptEdits" if cli == "claude" else "bypassPermissions"}
    excluded = [*EXCLUDED, "mcp__timon__kanban_get"]

    everything = offered(board, model, [], **mode)
    left = offered(board, model, excluded, lambda ask: [ask.write("written.txt", "x\n")], **mode)

    assert OWN_NAMES[cli] <= everything - left
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("cli", ["claude", "copilot", "opencode"], indirect=True)
def test_excluded_command_is_refused_although_it_is_an_everyday_one(cli, board, model, repo):
    lines = ["git branch kept", "true && git branch -f denied", "git branch -f denied"]

    offered(board, model, ["Bash(git branch -f:*)"], lambda ask: map(Shell, lines))

    assert repo.git("branch", "--list", "kept", "denied").split() == ["kept"]


@pytest.mark.parametrize("cli", ["codex"], indirect=True)
def test_codex_offers_its_newest_model_no_helper_where_task_is_excluded(cli, board, model):
    def can_spawn(excluded):
        offered(board, model, excluded, model="gpt-6.3-astra")
        return "\nspawn_agent\n" in model.asks[-1].text

    assert (can_spawn([]), can_spawn(["Task"])) == (True, False)
