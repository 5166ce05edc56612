import json

import pytest

from timon_core import InvalidInput
from timon_core.rules.board.attachments import NewFile
from timon_core.rules.team.claude_files import servers

URL = "https://mcp.example.com/v1"


def outcomes(result):
    return {entry.name: entry.outcome for entry in result.entries}


def test_variables_are_filled_in_with_their_defaults():
    entry = {"command": "${BIN:-serve}", "args": ["${DIR}/a", 80], "env": {"A": "${env:KEY}"}}

    found = servers.server(entry, {"DIR": "/srv", "KEY": "${DIR}"})

    assert found.fields == {
        "command": "serve",
        "args": ["/srv/a", "80"],
        "env": {"A": "${DIR}"},
        "headers": {},
    }


def test_an_odd_server_stops_no_other_and_secrets_stay_sealed(timon, home):
    timon.mcp_servers.put("mine", command="own")
    listed = {
        "My Docs": {"type": "http", "url": URL, "headers": {"Authorization": "Bearer ${KEY}"}},
        "mine": {"command": "other"},
        "timon": {"command": "serve"},
        "old": {"type": "sse", "url": URL},
        "unset": {"command": "serve", "env": {"A": "${NOPE}"}},
        "shown": {"command": "serve", "args": ["${KEY}"]},
        "off": {"command": "serve", "disabled": True},
        "asked": {"command": "serve", "env": {"A": "${input:key}"}},
        "odd": [],
    }
    given = {"content": json.dumps({"mcpServers": listed}), "variables": {"KEY": "made-up-key"}}

    tried = timon.mcp_servers.import_file(**given, dry_run=True)
    assert [each.name for each in timon.mcp_servers.list().items] == ["mine"]
    result = timon.mcp_servers.import_file(**given)

    assert result.entries == tried.entries
    assert [*outcomes(result).values()] == ["added", "known", *["skipped"] * 7]
    assert timon.mcp_servers.get("My-Docs").headers == {"Authorization": "***"}
    assert timon.mcp_servers.get("mine").command == "own"
    assert "made-up-key" not in repr(result)
    assert not any(b"made-up-key" in f.read_bytes() for f in home.rglob("*") if f.is_file())


def test_a_repeated_server_is_reported(timon):
    twice = '{"a": {"command": "one"}, "a": {"command": "two"}}'

    result = timon.mcp_servers.import_file(content=twice)

    assert [entry.outcome for entry in result.entries] == ["added", "known"]


def test_what_is_not_json_names_its_line(timon):
    with pytest.raises(InvalidInput, match="line 2"):
        timon.mcp_servers.import_file(content="{\n// none yet\n}")


def test_agents_are_narrowed_and_never_widened(timon, repo):
    timon.projects.create("acme", cwd=str(repo.path))
    texts = {
        "a.md": "---\r\nname: scout\r\ndescription: Use: when [lost\r\ntools: Read, Grep\r\n"
        "model: haiku\r\npermissionMode: bypassPermissions\r\nhooks:\r\n  a: b\r\n---\r\nLook.\r\n",
        "main.md": "---\ndisallowedTools: [Write]\npermissionMode: plan\n---\nLead.",
        "again.md": "---\nname: scout\n---\nOther.",
        "README.md": "Our agents.",
        "torn.md": "---\ntools: [Read\n---\n",
    }
    files = [NewFile(name=name, content=text.encode("utf-16")) for name, text in texts.items()]
    files += [NewFile(name="binary.md", content=b"\xff\x00")]

    result = timon.agents.import_files(project="acme", files=files)

    assert [e.outcome for e in result.entries] == ["added", "added", "known", *["skipped"] * 3]
    scout, lead = timon.agents.get("acme.scout"), timon.agents.get("acme.main-agent")
    assert (scout.system_prompt, scout.model) == ("Look.", "haiku")
    assert (scout.permission_mode, scout.allowed_tools) == ("acceptEdits", ())
    assert {"Bash", "Edit", "Write"} <= {*scout.excluded_tools} - {"Read", "Grep"}
    assert "Read" not in scout.excluded_tools
    assert len(result.entries[0].notes) == 2
    assert (lead.role, lead.permission_mode, lead.excluded_tools) == (None, "plan", ("Write",))
