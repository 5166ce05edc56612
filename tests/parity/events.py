from tests.parity.case import ok, refused

CASES = [
    ok("events.wait", cursor="3", seconds=5),
    ok("events.wait", seconds=0),
    refused("invalid_input", "events.wait", seconds=61),
    refused("not_found", "events.list", project="nope"),
    ok("events.list", limit=1000),  # Last, because it shows all that the script has changed.
]
