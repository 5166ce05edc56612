import json
import subprocess

from tests.kit.clock import wait_for


def test_commands_work_on_a_server(cli, stage, spawn, tmp_path, monkeypatch):
    token = cli.json("token", "create")["token"]
    server = spawn("serve", "--bind", "127.0.0.1:0", "--json")
    try:
        monkeypatch.setenv("TIMON_URL", json.loads(server.stdout.readline())["url"])
        monkeypatch.setenv("TIMON_TOKEN", token)
        monkeypatch.setenv("TIMON_HOME", str(tmp_path / "unused"))
        monkeypatch.chdir(stage.repo.path)
        wait_for(lambda: stage.timon.queue.status().engine_running)

        assert "Created #1 in acme" in cli.text("task", "create", "--title", "Greet")
        assert "follows" in cli.text("run", "--until-idle")
        assert stage.repo.holds(cli.json("task", "get", "1")["merged_sha"])
        assert json.loads(cli("task", "get", "99", "--json").err)["code"] == "not_found"
        (tmp_path / "notes").mkdir()
        notes = cli.json("project", "create", "notes", "--cwd", "../notes")
        assert notes["cwd"] == str((tmp_path / "notes").resolve())
        assert not (tmp_path / "unused").exists()
    finally:
        server.terminate()
        server.wait()
    assert server.stdout.read() == ""


def test_mcp_serve_speaks_only_the_protocol(cli, spawn):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    process = spawn("mcp", "serve", stdin=subprocess.PIPE)
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    print(json.dumps(request), file=process.stdin, flush=True)

    assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "timon"
    assert (process.communicate()[0], process.returncode) == ("", 0)
    assert "'other'" in cli("mcp", "serve", "--server", "other").err
