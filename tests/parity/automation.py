"""Pipelines, routines, triggers and the agenda. No schedule comes due during a play."""

import base64

from tests.parity.case import CALENDAR, MISSING, latest, ok, refused

STEPS = [
    {"id": "a", "title": "Look at {{input.x}}", "type": "research"},
    {"id": "b", "title": "Mend it", "depends_on": ["a"]},
]
TOKEN = "a-secret-of-gitlabs"
BODY = base64.b64encode(b'{"title": "Dark mode"}').decode()
LEAP_DAY = {"agent_name": "acme.coder", "cron": "0 9 29 2 *", "prompt": "Tidy"}
ROUTINE = latest("routines.create")

CASES = [
    ok("pipelines.create", name="mend", definition={"steps": STEPS}),
    refused("invalid_input", "pipelines.create", name="half", definition={"steps": STEPS[1:]}),
    ok("pipelines.list", project="acme"),
    refused("not_found", "pipelines.list", project="nope"),
    ok("pipelines.get", id="mend", by="viewer"),
    refused("not_found", "pipelines.get", id="nope"),
    ok("pipelines.run", id="mend", project="acme", input={"x": "the login"}),
    refused("invalid_input", "pipelines.run", id="mend", project="acme"),
    ok("pipelines.run_status", run_id=latest("pipelines.run", "run_id")),
    refused("not_found", "pipelines.run_status", run_id=MISSING),
    ok("pipelines.runs", id=latest("pipelines.create")),
    refused("not_found", "pipelines.runs", id="nope"),
    refused("forbidden", "pipelines.delete", id="mend", by="viewer"),
    ok("pipelines.delete", id="mend"),
    ok("routines.create", name="Leap day", timezone="Europe/Paris", **LEAP_DAY),
    refused("invalid_input", "routines.create", name="Never", **LEAP_DAY | {"cron": "0 9 30 2 *"}),
    ok("routines.update", id=ROUTINE, enabled=False, project=None),
    refused("not_found", "routines.update", id=ROUTINE, agent_name="nobody"),
    ok("routines.get", id=ROUTINE),
    refused("not_found", "routines.get", id=ROUTINE, by="viewer"),
    ok("routines.list"),
    refused("unauthenticated", "routines.list", by="stranger"),
    ok("routines.delete", id=ROUTINE),
    refused("not_found", "routines.delete", id="nope"),
    ok(
        "triggers.create",
        name="lab",
        webhook="gitlab",
        secret=TOKEN,
        filter=["payload.title"],
        action="idea",
        title="{{payload.title}}",
    ),
    refused("invalid_input", "triggers.create", name="idle", action="idea"),
    ok("triggers.update", id="lab", text="{{payload.body}}", filter=["payload.title!=x"]),
    refused("invalid_input", "triggers.update", id="lab", cron="@daily"),
    ok("triggers.test", id="lab", payload={"title": "Dark mode"}),
    refused("forbidden", "triggers.test", id="lab", by="viewer"),
    ok("triggers.disable", id="lab"),
    refused("not_found", "triggers.disable", id="nope"),
    refused("forbidden", "triggers.enable", id="lab", by="agent"),
    ok("triggers.enable", id="lab"),
    ok("triggers.receive", name="lab", headers={"X-Gitlab-Token": TOKEN}, body=BODY),
    refused("unauthenticated", "triggers.receive", name="lab", headers={"A": "b"}, body=BODY),
    ok("triggers.history", id="lab"),
    refused("not_found", "triggers.history", id="nope"),
    ok("triggers.get", id="lab"),
    refused("not_found", "triggers.get", id="nope"),
    ok("triggers.list"),
    refused("not_found", "triggers.list", project="nope"),
    ok("triggers.remove", id="lab"),
    refused("not_found", "triggers.remove", id="lab"),
    ok("calendars.add", name="work", path=CALENDAR),
    refused("forbidden", "calendars.add", name="lan", url="http://127.0.0.1:9/a.ics"),
    ok("calendars.list"),
    refused("forbidden", "calendars.list", by="agent"),
    ok("agenda.show", start="2020-01-06T00:00:00+00:00", days=14),
    refused("invalid_input", "agenda.show", days=0),
    ok("calendars.remove", name="work"),
    refused("not_found", "calendars.remove", name="work"),
]
