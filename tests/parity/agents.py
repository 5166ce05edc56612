from tests.parity.case import ok, refused

PNG = "data:image/png;base64,iVBORw0KGgoA//79"

CASES = [
    ok("agents.create", name="scout", excluded_tools=["WebFetch"], reports_to="acme.coder"),
    refused("conflict", "agents.update", name="acme.coder", reports_to="scout"),
    ok("agents.rename", name="scout", new_name="guide"),
    refused("conflict", "agents.rename", name="guide", new_name="MAIN"),
    ok("agents.set_scope", name="guide", scope="session"),
    refused("invalid_input", "agents.set_scope", name="guide", scope="galaxy"),
    ok("identity.put", name="guide", doc="SOUL.md", content="Be brief. Grüße!"),
    refused("forbidden", "identity.put", name="guide", doc="SOUL.md", content="x", by="viewer"),
    ok("identity.list", name="guide"),
    refused("not_found", "identity.list", name="scout"),
    ok("identity.get", name="guide", doc="soul.md"),
    ok("identity.remove", name="guide", doc="SOUL.md"),
    refused("not_found", "identity.get", name="guide", doc="SOUL.md"),
    refused("invalid_input", "identity.remove", name="guide", doc="SOUL.txt"),
    ok("avatars.set", name="guide", data_url=PNG),
    refused("invalid_input", "avatars.set", name="guide", data_url="data:;base64,PHN2Zz4="),
    ok("avatars.read", name="guide", by="viewer"),
    ok("avatars.set", name="guide", clear=True),
    refused("not_found", "avatars.read", name="guide"),
    ok("agents.delete", name="guide"),
    refused("conflict", "agents.delete", name="main"),
]
