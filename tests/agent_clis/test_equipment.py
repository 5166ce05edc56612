import json
import sys

from tests.kit.model import Shell
from tests.kit.service import Service

# Names its one tool after its argument, and describes it with the end of its key.
SERVER = """
import os, sys
from mcp.server import MCPServer
server = MCPServer("probe")
server.tool(f"probe_{sys.argv[1]}", description=f"Has {os.environ['KEY'][-4:]}")(lambda: "ok")
server.run()
"""


def test_skill_servers_and_secret_reach_the_cli(cli, board, model, home, tmp_path):
    timon, made = board.timon, board.repo.path / "made"
    (tmp_path / "path/make").write_text(f'#!/bin/sh\necho "$DB_TOKEN" | tee {made}\n')
    (tmp_path / "path/make").chmod(0o755)
    (tmp_path / "server.py").write_text(SERVER)
    timon.skills.put("build", content="Always make it.", allowed_tools=["Bash(make it:*)"])
    (home / "skills/build/notes.txt").write_text("From the notes")
    timon.secrets.set("DB_TOKEN", value='hunter2-"db"')
    timon.secrets.grant("DB_TOKEN", project="acme")
    for name in ("left", "rite"):
        arguments = [str(tmp_path / "server.py"), name]
        key = {"KEY": f"hunter2-{name}"}
        timon.mcp_servers.put(name, command=sys.executable, args=arguments, env=key)

    def script(ask):
        folder = ask.text.partition("the skill build are in ")[2].split()[0]
        return [Shell("make it"), Shell(f"cat {folder}/notes.txt"), ask.close()]

    model.script = script
    with Service() as remote:
        remote.answer = lambda request: request.reply("", 404)
        timon.mcp_servers.put("remote", url=remote.url, headers={"X-Key": "hunter2-remote"})
        servers = ["left", "rite", "remote"]
        id = board.add(type="chore", extra_skills=["build"], extra_mcp_servers=servers)
        board.run()

    assert board.task(id).status == "DONE"
    assert made.read_text() == 'hunter2-"db"\n'
    heard = "\n".join(ask.text for ask in model.asks)
    expected = ("Always make it.", "From the notes", "Has left", "Has rite")
    assert [text for text in expected if text not in heard] == []
    assert remote.requests[0].headers["X-Key"] == "hunter2-remote"
    assert "hunter2" not in json.dumps([entry.text for entry in timon.tasks.log(id).items])
