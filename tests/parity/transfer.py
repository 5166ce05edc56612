import base64

from tests.parity.case import ok, refused

LIST = {"name": "todo.md", "content": base64.b64encode("- [x] Café\n- [x] Tea".encode()).decode()}
TABLE = {"name": "wishes.csv", "content": base64.b64encode(b"Wish,Who\nTea,Ada\n").decode()}
SERVERS = '{"mcpServers": {"found": {"command": "serve"}, "odd": 1}}'
AGENTS = [{"name": "scout.md", "content": base64.b64encode(b"---\n---\nLook.").decode()}]

CASES = [
    ok("projects.create", slug="notebook"),
    ok("transfer.import_file", **LIST, project="acme", dry_run=True),
    ok("transfer.import_file", **LIST, project="notebook", into="ideas"),
    refused("conflict", "transfer.import_file", **LIST, project="notebook"),
    refused("forbidden", "transfer.import_file", **LIST, project="acme", by="viewer"),
    ok("transfer.import_file", **TABLE, project="acme", columns=["title=Wish"], dry_run=True),
    refused("invalid_input", "transfer.import_file", **TABLE, project="acme"),
    ok("transfer.export"),
    refused("forbidden", "transfer.export", by="viewer"),
    ok("transfer.export_csv", project="notebook", by="viewer"),
    refused("not_found", "transfer.export_csv", project="nowhere"),
    ok("mcp_servers.import_file", content=SERVERS),
    refused("invalid_input", "mcp_servers.import_file", content="[]"),
    ok("agents.import_files", project="acme", files=AGENTS),
    refused("not_found", "agents.import_files", project="nowhere", files=AGENTS),
]
