"""A user's own CLI, set up as `timon mcp install` says, reaches the board."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.kit.model import Tool
from timon_cli.main import main

ONE_TURN = {
    "claude": ["claude", "--allowedTools", "mcp__timon", "-p"],
    "codex": [
        *("codex", "exec", "--skip-git-repo-check"),
        *("-c", 'mcp_servers.timon.default_tools_approval_mode="approve"'),
        *("-c", "mcp_servers.timon.required=true", "-"),  # Or its one turn outruns the server.
    ],
    "copilot": ["copilot", "--no-auto-update", "--disable-builtin-mcps", "--allow-tool=timon"],
    "opencode": ["opencode", "run"],
}


@pytest.mark.parametrize("client", ONE_TURN)
def test_client_adds_an_idea(client, model, timon, tmp_path, capsys, monkeypatch):
    main(["mcp", "install", client, "--json"])
    (item,) = json.loads(capsys.readouterr().out)["items"]
    monkeypatch.delenv("TIMON_HOME")  # The snippet has to bring it.
    monkeypatch.chdir(tmp_path / "user")
    if item["file"] is None:
        subprocess.run(["sh", "-c", item["snippet"]], check=True)
    elif (file := Path(item["file"]).expanduser()).suffix == ".toml":
        file.write_text(file.read_text() + item["snippet"])
    else:
        file.parent.mkdir(exist_ok=True)
        before = json.loads(file.read_text()) if file.exists() else {}
        file.write_text(json.dumps(before | json.loads(item["snippet"])))
    model.script = lambda ask: [Tool("project_todo_add", {"title": "From my own CLI"})]

    subprocess.run(ONE_TURN[client], input=b"Note an idea.", check=True)

    assert [idea.title for idea in timon.ideas.list().items] == ["From my own CLI"]
