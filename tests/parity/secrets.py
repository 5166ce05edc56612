"""The vault. Calls go to the play's own service."""

from tests.parity.case import SERVICE, ok, refused

CASES = [
    ok("secrets.set", name="API", value="s3cret-value", hosts=[SERVICE], header="X-Key"),
    refused("invalid_input", "secrets.set", name="TIMON_URL", value="s3cret-value"),
    ok("secrets.create", name="GENERATED", note="For the database"),
    ok("secrets.create", name="OWN", value="made-by-hand"),
    refused("conflict", "secrets.create", name="API"),
    ok("secrets.update", name="API", git=True, header=None),
    refused("invalid_input", "secrets.update", name="API", hosts=None),
    ok("secrets.grant", name="API", project="acme"),
    refused("invalid_input", "secrets.grant", name="API"),
    ok("secrets.list"),
    refused("forbidden", "secrets.list", by="viewer"),
    ok("secrets.reveal", name="OWN"),
    refused("forbidden", "secrets.reveal", name="OWN", by="viewer"),
    ok("broker.http_call", identity="API", path="/", method="PUT", body="x", headers={"A": "b"}),
    refused("forbidden", "broker.http_call", identity="API", path="/", headers={"Host": "b"}),
    ok("broker.git_credential", host=SERVICE),
    refused("forbidden", "broker.git_credential", host=SERVICE, by="viewer"),
    ok("secrets.revoke", name="API", project="acme"),
    refused("not_found", "secrets.revoke", name="API", agent="acme.coder"),
    ok("secrets.journal", name="API"),
    refused("forbidden", "secrets.journal", by="viewer"),
    ok("secrets.delete", name="API"),
    refused("not_found", "secrets.delete", name="API"),
]
