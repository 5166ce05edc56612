from tests.parity.case import MISSING, latest, ok, refused

TALK = latest("missions.spawn")

CASES = [
    ok("missions.spawn", agent="acme.coder", prompt="What is in here?", title="A look"),
    refused("not_found", "missions.spawn", agent="nobody", prompt="Hello"),
    refused("invalid_input", "missions.spawn", agent="acme.coder", prompt=" "),
    ok("missions.send", id=TALK, message="And the tests?"),
    refused("conflict", "missions.send", id=1, message="Too late"),
    ok("missions.wait", id=TALK, seconds=0),
    refused("forbidden", "missions.get", id=TALK, by="viewer"),
    refused("invalid_input", "missions.wait", id=TALK, seconds=601),
    ok("missions.transcript", id=TALK),
    refused("not_found", "missions.transcript", id=MISSING),
    ok("missions.log", id=1, limit=100),
    refused("not_found", "missions.log", id=MISSING),
    ok("missions.summarize", id=1),
    refused("not_found", "missions.summarize", id=MISSING),
    ok("missions.fork", id=1),
    refused("forbidden", "missions.fork", id=1, by="viewer"),
    ok("missions.kill", id=TALK),
    refused("not_found", "missions.kill", id=MISSING),
    ok("agents.create", name="bystander"),
    ok("missions.stop_scope", agent="bystander"),
    refused("invalid_input", "missions.stop_scope"),
]
