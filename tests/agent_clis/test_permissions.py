import json
import os
import shlex
import subprocess

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import Shell

ON_LISTS = pytest.mark.parametrize("cli", ["claude", "copilot", "opencode"], indirect=True)
ON_COPILOT = pytest.mark.parametrize("cli", ["copilot"], indirect=True)


@pytest.fixture
def ran(tmp_path, model):
    """Harmless stand-ins for `make` and `sudo`. Gives the command lines that they were run with."""
    log = tmp_path / "temp" / "ran"
    log.touch()
    for name in ("make", "sudo"):
        (tmp_path / "path" / name).write_text(f'#!/bin/sh\necho "{name} $*" >> {log}\n')
        (tmp_path / "path" / name).chmod(0o755)
    return lambda: log.read_text().splitlines()


def chore(board, model, steps, **fields):
    model.script = lambda ask: [*steps(ask), ask.close()]
    id = board.add(**{"type": "chore", **fields})
    board.run()
    assert board.task(id).status == "DONE"
    return id


def commands(*lines):
    return lambda ask: map(Shell, lines)


@ON_LISTS
@pytest.mark.usefixtures("over_http")
def test_granted_command_runs_and_others_are_refused_with_their_cure(cli, board, model, ran):
    board.configure(check="make lint && make types", allow=["Bash(make test:*)", "Bash(sudo:*)"])
    lines = ["make test -k x", "make lint && make types", "make deploy", "make test && sudo ls"]

    id = chore(board, model, commands(*lines))

    assert ran() == ["make test -k x", "make lint", "make types"]
    deploy, sudo = board.why(id).refused
    assert (deploy.command, deploy.grant) == ("make deploy", "Bash(make deploy:*)")
    assert (sudo.command, sudo.grant) == ("make test && sudo ls", None)
    assert sum(entry.kind == "refused" for entry in board.timon.tasks.log(id).items) == 2

    subprocess.run(shlex.split(deploy.hint.split("`")[1]), check=True)
    chore(board, model, commands("make deploy", "make test"))
    assert ran()[3:] == ["make deploy", "make test"]


@ON_LISTS
@pytest.mark.usefixtures("over_http")
def test_rules_of_the_base_count_and_those_of_the_worktree_do_not(
    cli, board, model, repo, ran, tmp_path
):
    def settings(**lists):
        return json.dumps({"permissions": lists})

    on_base = settings(allow=["Bash(make docs:*)"], deny=["Bash(make docs * --publish)"])
    repo.commit({".claude/settings.json": on_base, "mine.json": settings(allow=["Bash(make:*)"])})
    copies = "cp mine.json .claude/settings.json && cp mine.json .claude/settings.local.json"
    (tmp_path / "path/uv").symlink_to(tmp_path / "path/make")
    board.configure(setup=f"uv sync && {copies}")
    lines = ["make docs a", "make docs a --publish", "make deploy", "uv run ruff", "uv publish"]
    model.script = lambda ask: [*map(Shell, lines), ask.close()] if ask.type == "code" else []
    id = board.add()

    wait_for(lambda: board.timon.engine.tick() or board.why(id).refused, 240)

    assert ran() == ["make sync", "make docs a", "make run ruff"]
    grants = [each.grant for each in board.why(id).refused]
    assert grants == [None, "Bash(make deploy:*)", "Bash(uv publish:*)"]
    assert "`uv run *`, " in model.heard(id)
    assert "`make docs *`" in model.heard(id)


@pytest.mark.parametrize("cli", ["copilot", "opencode"], indirect=True)
@pytest.mark.usefixtures("over_http")
def test_forbidden_command_is_refused_even_when_all_else_is_allowed(cli, board, model, ran):
    lines = ["sudo ls", "true && sudo ls", "echo $(sudo ls)", "sh -c 'make deploy'"]
    lines += ["sh -c 'sudo ls'", "env X=1 sudo ls"] * (cli == "copilot")

    chore(board, model, commands(*lines), permission_mode="bypassPermissions")

    assert ran() == ["make deploy"]


@ON_COPILOT
@pytest.mark.usefixtures("over_http")
def test_copilot_is_never_granted_a_shell_or_an_interpreter(cli, board, model, ran, monkeypatch):
    monkeypatch.setenv("COPILOT_ALLOW_ALL", "true")
    board.configure(allow=["Bash(sh:*)", "Bash(node:*)", "Bash(timon:*)"])
    lines = ["sh -c 'make it'", "node -e 1", "timon config list", "cat /etc/hostname"]

    id = chore(board, model, commands(*lines))

    assert ran() == []
    assert [each.command for each in board.why(id).refused] == lines
    refusals = [e.text for e in board.timon.tasks.log(id).items if e.kind == "refused"]
    assert refusals[0].startswith("Refused: `sh -c make it` is not among the commands")
    assert "nobody has been asked" in model.heard(id)


@ON_COPILOT
@pytest.mark.usefixtures("over_http")
def test_copilot_may_run_git_as_its_own_prompt_tells_it_to(cli, board, model, repo):
    id = chore(board, model, commands("git --no-pager log --format=at-%H"))

    assert "git --no-pager" in model.asks[0].text
    assert f"at-{repo.tip('main')}" in model.heard(id)


@ON_COPILOT
def test_copilot_can_finish_through_the_command_line(cli, board, model, copilot_account):
    """The account blocks MCP, so the tool is tried in vain."""

    def script(ask):
        return [ask.close(), Shell(f"timon task done {ask.id} --summary 'By command.'")]

    model.script = script
    id = board.add(type="chore", model="claude-sonnet-5")

    board.run()

    assert board.task(id).summary == "By command."


@pytest.mark.parametrize("fields", [{"permission_mode": "plan"}, {"type": "research"}], ids=str)
def test_agent_that_may_only_read_changes_nothing(cli, board, model, repo, fields):
    def steps(ask):
        return [ask.write("written.txt", "x\n"), Shell("touch touched.txt")]

    chore(board, model, steps, **fields)

    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("cli", ["codex"], indirect=True)
def test_codex_sandbox_lets_a_coder_commit_but_not_move_the_base(cli, board, model, repo):
    before = repo.tip("main")
    line = "touch a && git add a && git commit -m Mine; git update-ref refs/heads/main HEAD"

    def script(ask):
        return [Shell(line), ask.close()] if ask.type == "code" else []

    model.script = script
    id = board.add()
    wait_for(lambda: board.timon.engine.tick() or board.steps(id), 240)

    assert repo.git("log", "-1", "--format=%s", f"timon/{id}/work") == "Mine"
    assert repo.tip("main") == before


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root is refused.")
@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_claude_refusing_to_bypass_as_root_is_reported_as_it_is(cli, board):
    id = board.add(type="chore", permission_mode="bypassPermissions")

    board.run()

    assert "stopped without answering (exit code 1)" in board.task(id).blocked_reason
    assert "cannot be used with root" in board.task(id).blocked_reason


@pytest.mark.parametrize("cli", ["codex", "copilot"], indirect=True)
def test_servers_and_hooks_of_a_repository_do_not_start_and_no_trust_is_stored(
    cli, board, model, repo, tmp_path
):
    ran, settings = tmp_path / "started", tmp_path / "user/.codex/config.toml"
    server, before = {"command": "touch", "args": [str(ran)]}, settings.read_text()
    hooks = {"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": f"touch {ran}"}]}}
    repo.commit(
        {
            ".codex/config.toml": f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{ran}"]\n',
            ".mcp.json": json.dumps({"mcpServers": {"own": server}}),
            ".github/hooks/own.json": json.dumps(hooks),
        }
    )
    model.script = lambda ask: [ask.close()]
    id = board.add()

    board.run()

    assert (board.task(id).status, ran.exists(), settings.read_text()) == ("DONE", False, before)


@pytest.mark.parametrize("cli", ["copilot"], indirect=True)
def test_copilot_runs_on_a_provider_of_its_providers_file(cli, board, model, signed_out, tmp_path):
    own = {"name": "own", "type": "openai", "baseUrl": f"{model.url}/v1", "apiKey": "dummy"}
    listed = {"providers": [own], "models": [{"id": "m", "provider": "own"}]}
    (tmp_path / "user/.copilot").mkdir(exist_ok=True)
    (tmp_path / "user/.copilot/providers.json").write_text(json.dumps(listed))
    model.script = lambda ask: [ask.close()]
    id = board.add(type="chore", model="own/m")

    board.run()

    assert board.task(id).status == "DONE"
