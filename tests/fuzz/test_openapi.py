"""Requests that schemathesis makes from the OpenAPI document, against gunicorn and a full home.

No engine runs, the network is loopback alone where the OS allows, and generated input never
names a command, an address or a folder: see LEFT_OUT, WITHHELD and PINNED.
"""

import random
import re

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from scripts import archive, stored_home
from tests.kit.fuzzing import DEPTH, examples
from tests.kit.isolation import own_network
from tests.kit.missions import talking
from tests.kit.server import gunicorn
from tests.parity import SCRIPT
from timon_core import Timon
from timon_core.foundation.waits import waits
from timon_http.openapi import document

# These connect, or start a program other than git, whatever their arguments. A stream never ends.
LEFT_OUT = re.compile(
    r"(broker\.http_call|browsers\.(start|picture)|terminals\.(open|type|view|close)|events\.stream"
    r"|indexes\.(update|search)|backends\.refresh|machine\.doctor|projects\.verify)"
)
# Commands, addresses and folders, which are taken out of every request.
WITHHELD = {"check", "setup", "publish", "args", "url", "remote", "push", "cwd", "folder", "file"}
PINNED = {
    "*": {"command": "true"},
    "calendars.add": {"path": "/dev/null"},
    "call": {"name": "tasks.list"},
    "config.set": {"key": "max_running"},  # Others name programs, folders and hosts.
    "notifications.forward": {"webhook": None},
    "projects.demo_create": {"slug": "demo"},  # It names a folder, as a skill's id does.
    "skills.put": {"id": "style"},
    "skills.remove": {"id": "style"},
    "tokens.revoke": {"id": 1},  # Not the one that the test uses.
}
# What the home holds, since few generated names would find a record.
AGENTS, PROJECTS, IDS = ["acme.coder", "acme.expert", "main"], ["acme", "notebook"], range(1, 14)
KNOWN = {
    "project|slug": PROJECTS,
    "agent|agent_name|to|reports_to|(agents|avatars|identity).*name": AGENTS,
    "backend|fallback_backend|backends.*name": ["acme.expert"],
    "user|users.*name": ["guest", "lead"],
    "workflows.run.slug|workflow(s|_drafts).*id|workflow_proposals.create.id": ["gate"],
    "node_id|source|target": ["start", "ask", "tell"],
    "triggers.*(id|name)": ["lab"],
    "secrets.*name": ["SAMPLE"],
    "presets.*name": ["Strong"],
    "series": ["Spring"],
    "view": ["chat", "cockpit", "board"],
    "(pipeline|routine|idea|attachment|workflow).*id": [1],
    "id|task_id|chain_id|run_id|mission_id": IDS,
}

ROUTES = {
    route["operationId"]: (path, method)
    for path, methods in document()["paths"].items()
    for method, route in methods.items()
    if not LEFT_OUT.fullmatch(route["operationId"])
}
WAITS = {each.name: "seconds" for each in Timon.catalog() if waits(each)} | {
    "worktrees.land": "wait"
}


def chosen():
    """All the routes in a deep run, or else a seeded slice. Those that take away come last."""
    names = list(ROUTES) if DEPTH else random.Random(0).sample(sorted(ROUTES), 40)
    return sorted(names, key=lambda name: (ROUTES[name][1] == "delete", "stop" in name))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz").resolve()
    archive.unpack(max(stored_home.HOMES.iterdir()), folder / "root")
    with Timon.open(folder / "root/home") as timon:
        agents_token = talking(timon)._port._credential
    with own_network(), pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("HOME", str(folder))
        with gunicorn(folder / "root/home") as server:
            schema = schemathesis.openapi.from_dict(server.request("GET", "/api/openapi.json").json)
            yield schema, server, [server.token, agents_token]


def plausible(operation, name):
    """Values that get past the first checks."""
    for pattern, values in KNOWN.items():
        if re.fullmatch(pattern, name) or re.fullmatch(pattern, f"{operation}.{name}"):
            return values
    used = [c.arguments[name] for c in SCRIPT if c.operation == operation and name in c.arguments]
    return [each for each in used if type(each) in (str, int, dict)]


@st.composite
def requests(draw, name, route):
    mode = draw(st.sampled_from([GenerationMode.POSITIVE] * 2 + [GenerationMode.NEGATIVE]))
    case = draw(route.as_strategy(generation_mode=mode))
    pinned = PINNED["*"] | PINNED.get(name, {})
    for part in (case.path_parameters, case.query, case.body):
        for key in list(part) if isinstance(part, dict) else ():
            if key in WITHHELD:
                del part[key]
            elif key in pinned:
                part[key] = pinned[key]
            elif (better := plausible(name, key)) and draw(st.integers(0, 4)) < 4:
                part[key] = draw(st.sampled_from(better))
    if wait := WAITS.get(name):
        case.query = {**(case.query or {}), wait: 0}
        if isinstance(case.body, dict):
            case.body.pop(wait, None)
    return case


@pytest.mark.parametrize("name", chosen())
def test_no_request_is_answered_with_a_server_error(api, name):
    schema, server, tokens = api
    path, method = ROUTES[name]

    # The home changes with each request, so a failing one cannot be shrunk.
    @settings(examples(10), phases=[Phase.generate])
    @given(requests(name, schema[path][method]), st.sampled_from(tokens))
    def send(case, token):
        case.call_and_validate(
            base_url=server.url,
            headers={"Authorization": f"Bearer {token}"},
            checks=[not_a_server_error, response_schema_conformance],
        )

    send()

    assert server.request("GET", "/api/me").status == 200, "The rest would only meet a shut door."
