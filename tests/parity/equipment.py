"""Skills and MCP servers."""

from tests.parity.case import ok, refused

URL = "https://mcp.example.com/v1"

CASES = [
    ok("skills.put", id="style", content="Be brief.", allowed_tools=["Bash(make lint:*)"]),
    refused("forbidden", "skills.put", id="style", content="Ramble.", by="viewer"),
    ok("skills.get", id="style"),
    refused("not_found", "skills.get", id="nope"),
    ok("skills.list", by="viewer"),
    refused("unauthenticated", "skills.list", by="stranger"),
    ok("mcp_servers.put", name="docs", url=URL, headers={"X-Key": "a=b: c"}),
    ok("mcp_servers.put", name="docs", url=URL, headers={"X-Key": "***"}),
    ok("mcp_servers.put", name="files", command="serve", args=["-y", "a b"], env={"KEY": "k"}),
    refused("forbidden", "mcp_servers.put", name="timon", url=URL),
    ok("mcp_servers.get", name="docs"),
    refused("not_found", "mcp_servers.get", name="nope"),
    ok("mcp_servers.list"),
    refused("unauthenticated", "mcp_servers.list", by="stranger"),
    ok(
        "tasks.create",
        title="A",
        project="acme",
        extra_skills=["style"],
        extra_mcp_servers=["docs"],
    ),
    ok("skills.remove", id="style"),
    refused("conflict", "skills.remove", id="timon-task"),
    ok("mcp_servers.remove", name="docs"),
    refused("not_found", "mcp_servers.remove", name="docs"),
]
