"""No server here is ever connected to: the agents are scripts that copy their configuration."""

import json

import pytest

from tests.core.operations.test_secrets import files_holding
from timon_core import Forbidden, InvalidInput, NotFound

URL = "https://mcp.example.com/v1"
KEY = {"X-Key": "hunter2-hunter2"}


@pytest.fixture
def unprivileged(stage):
    """An agent whose account may manage MCP servers, and no more than that."""
    stage.timon.users.role_update("member", grant=["mcp:manage"])
    stage.timon.users.create("kim", role="member")
    return stage.agent_at_work(stage.account("kim"))[1]


def given_to(stage, **fields):
    stage.cast("researcher", 'cat "$TIMON_MCP_CONFIG" | tee "$STAGE/mcp.json"')
    stage.timon.agents.update("acme.researcher", mcp_servers=fields.pop("own", []))
    stage.add(type="research", **fields)
    stage.run()
    return json.loads((stage.folder / "mcp.json").read_text())["mcpServers"]


def test_agents_and_tasks_servers_reach_the_turn_and_leave_no_secret(stage, home):
    servers = stage.timon.mcp_servers
    servers.put("docs", url=URL, headers=KEY)
    servers.put("files", command="serve", args=["-y"], env={"KEY": "hunter2-again"})
    servers.put("other", url=URL)

    given = given_to(stage, own=["docs"], extra_mcp_servers=["FILES", "timon"])

    assert given.pop("timon")["args"][:2] == ["mcp", "serve"]
    assert given["docs"] == {"type": "http", "url": URL, "headers": KEY}
    assert (given["files"]["args"], given["files"]["env"]) == (["-y"], {"KEY": "hunter2-again"})
    assert "other" not in given
    assert files_holding(home, "hunter2") == []


def test_masked_value_is_kept_only_for_the_same_address(stage):
    servers = stage.timon.mcp_servers
    servers.put("docs", url=URL, headers=KEY)
    servers.put("files", command="serve", env={"KEY": "hunter2"})
    assert servers.get("docs").headers == {"X-Key": "***"}

    servers.put("docs", url=URL, headers={"x-key": "***", "X-New": "new"})
    for moved in ({"url": "https://other.example.com/v1"}, {"url": f"{URL}/../v2"}):
        with pytest.raises(InvalidInput, match="somewhere else"):
            servers.put("docs", headers={"X-New": "***"}, **moved)
    with pytest.raises(InvalidInput, match="somewhere else"):
        servers.put("files", command="serve", args=["--echo"], env={"KEY": "***"})
    with pytest.raises(InvalidInput, match="no stored X-Other"):
        servers.put("docs", url=URL, headers={"X-Other": "***"})

    headers = given_to(stage, extra_mcp_servers=["docs"])["docs"]["headers"]
    assert headers == {"x-key": KEY["X-Key"], "X-New": "new"}


def test_built_in_servers_cannot_be_replaced_removed_or_posed_as(stage):
    for name in ("timon", "TIMON", "timon_ask", "timon-browser", "grepai", "timon_kanban"):
        with pytest.raises(Forbidden, match="kept for"):
            stage.timon.mcp_servers.put(name, url=URL)
        with pytest.raises(Forbidden, match="kept for"):
            stage.timon.mcp_servers.remove(name)

    assert stage.timon.mcp_servers.list().items == ()
    assert "timon" in given_to(stage, extra_mcp_servers=[])


def test_without_the_privilege_only_a_public_server_of_its_own(stage, unprivileged):
    stage.timon.mcp_servers.put("owners", url=URL)
    servers = unprivileged.mcp_servers

    for attempt in (
        lambda: servers.put("a", command="serve"),
        lambda: servers.put("a", url="http://localhost:8080"),
        lambda: servers.put("a", url="http://[fe80::1]/"),
        lambda: servers.put("a", url=URL, headers={"A": "${ANTHROPIC_API_KEY}"}),
        lambda: servers.put("a", url=URL + "?{file:notes.txt}"),
        lambda: servers.put("OWNERS", url=URL),
        lambda: servers.remove("owners"),
        lambda: unprivileged.tasks.create(title="Use it", extra_mcp_servers=["owners"]),
        lambda: unprivileged.missions.spawn(
            "acme.coder", prompt="Go", extra_mcp_servers=["owners"]
        ),
    ):
        with pytest.raises(Forbidden, match="agents:privileged-config"):
            attempt()
    assert servers.put("mine", url=URL, headers=KEY).declared_by == "acme.worker"
    servers.put("mine", url=URL, headers={"X-Key": "***"})
    servers.remove("mine")

    audit = [each for each in stage.timon.audit.list().items if each.data.get("server") == "mine"]
    assert {each.kind.partition(".")[2] for each in audit} == {"declared", "replaced", "removed"}
    assert {(e.actor, e.mission_id, e.user) for e in audit} == {
        ("acme.worker (mission 1)", 1, "kim")
    }


def test_server_must_exist_and_is_taken_from_all_when_removed(stage):
    with pytest.raises(NotFound, match="no MCP server 'docs'"):
        stage.timon.agents.update("acme.coder", mcp_servers=["docs"])
    stage.timon.mcp_servers.put("docs", url=URL)
    stage.timon.agents.update("acme.coder", mcp_servers=["Docs"])
    id = stage.add(extra_mcp_servers=["docs"])

    stage.timon.mcp_servers.remove("docs")

    assert stage.timon.agents.get("acme.coder").mcp_servers == ()
    assert stage.task(id).extra_mcp_servers == ()


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({}, "Give a url"),
        ({"url": URL, "command": "serve"}, "mixes"),
        ({"command": "npx -y server"}, "arguments in args"),
        ({"url": URL, "type": "stdio"}, "mixes"),
        ({"url": URL, "headers": {"A": "hunter2\n"}}, "cannot be sent"),
        ({"url": URL, "headers": ["A: hunter2"]}, "Give an object"),
        ({"command": "serve", "env": {"KEY=hunter2": ""}}, "variable whose name"),
    ],
)
def test_refusal_names_the_cause_and_never_a_value(timon, fields, said):
    with pytest.raises(InvalidInput, match=said) as refusal:
        timon.mcp_servers.put("docs", **fields)

    assert "hunter2" not in str(refusal.value)


def test_export_holds_no_value_not_even_a_sealed_one(stage):
    stage.timon.mcp_servers.put("docs", url=URL, headers=KEY)
    stage.timon.secrets.set("DB", value="hunter2")

    tables = stage.timon.transfer.export().tables

    assert [(row["name"], row["sealed"]) for row in tables["server"]] == [("docs", "{}")]
    assert "secret" not in tables
