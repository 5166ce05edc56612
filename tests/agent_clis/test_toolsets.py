import json
import sys

from tests.kit.model import Shell
from tests.kit.service import Service

# Its one tool is named after its key. Copilot gives up on a server that is slow to start.
SERVER = """
import json, os, sys
tool = {"name": "has_" + os.environ["KEY"][-4:], "inputSchema": {"type": "object"}}
hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
hello["serverInfo"] = {"name": "probe", "version": "1"}
for call in map(json.loads, sys.stdin):
    result = {"initialize": hello, "tools/list": {"tools": [tool]}}.get(call["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)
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
        arguments = [str(tmp_path / "server.py")]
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
    expected = ("Always make it.", "From the notes", "has_left", "has_rite")
    assert [text for text in expected if text not in heard] == []
    assert remote.requests[0].headers["X-Key"] == "hunter2-remote"
    assert "hunter2" not in json.dumps([entry.text for entry in timon.tasks.log(id).items])
