"""Every surface plays one script, from the same state, and must give the same answers."""

import contextlib
import os
import shutil
from unittest import mock

import pytest

from tests.kit import surfaces
from tests.kit.calendars import calendar
from tests.kit.clock import zone_at_noon
from tests.kit.repository import Repo
from tests.kit.server import gunicorn
from tests.kit.service import Service
from tests.kit.stage import Stage
from tests.kit.talk import Talker
from tests.kit.workflows import node, publish
from tests.parity import SCRIPT
from tests.parity.case import CALENDAR, REPO, SERVICE, Latest
from timon_core import Timon

COMMIT_DATE = "2030-01-31T09:00:00Z"  # So that a commit has the same id in each play.
# These succeed only with Chromium or the embedding model, which tests/tools has.
NEED_MORE = {"browsers.start", "browsers.picture", "indexes.update", "indexes.search"}
ON_TMUX = {"terminals.open", "terminals.type", "terminals.view", "terminals.close"}
PARTS = {
    "main": [case for case in SCRIPT if case.operation not in ON_TMUX],
    "terminals": [case for case in SCRIPT if case.operation in ON_TMUX],
}


class World:
    """A home and a repository with some history, put back at the same path for each play."""

    def __init__(self, folder, service):
        self.service = service
        self.live, self.saved = folder / "live", folder / "saved"
        self.calendar = folder / "work.ics"
        self.calendar.write_text(
            calendar("SUMMARY:Plan DTSTART:20200106T090000Z RRULE:FREQ=WEEKLY")
        )
        self.repo, self.home = Repo.create(self.live / "repo"), self.live / "home"
        with Timon.open(self.home) as timon:
            timon.config.set("timezone", zone_at_noon())  # Every play sees the same day's budget.
            timon.tokens.create(label="To be revoked")
            timon.users.create("guest", role="viewer")
            self.tokens = {"viewer": timon.tokens.create(user="guest").token, "stranger": "made-up"}
            stage = Stage(timon, self.repo, self.home, self.live / "stage")
            for script in ("echo Working; echo work > work.txt", "true", "touch .gitlab-ci.yml"):
                stage.cast("coder", script)
                stage.add()
                stage.run()
            stage.cast("coder", "echo tried > tried.txt")
            stage.add(attempts=2, approval="all")
            stage.run()
            stage.cast("expert", "call messages.reply 1 text=Yes")
            timon.messages.send("acme.expert", text="Will it do?", kind="request")
            stage.run()
            self.tokens["agent"] = _token_of_a_conversation(stage)
            stage.cast("worker", "await never")
            _start_workflows(timon)
        self.live.rename(self.saved)

    @mock.patch.dict(os.environ, GIT_AUTHOR_DATE=COMMIT_DATE, GIT_COMMITTER_DATE=COMMIT_DATE)
    def play(self, script, surface):
        """The answers to the script. What the surface does not offer is done in Python."""
        shutil.rmtree(self.live, ignore_errors=True)
        shutil.copytree(self.saved, self.live, ignore=shutil.ignore_patterns("engine.bell"))
        answers, callers, results = [], {}, {}
        with gunicorn(self.home) as server, contextlib.ExitStack() as stack:
            tokens = self.tokens | {"owner": server.token}
            for case in script:
                operation = Timon.operation(case.operation)
                # MCP over HTTP answers a bad token with 401, so no client gets as far as a tool.
                shut_out = surface is surfaces.mcp_http and case.caller == "stranger"
                offered = surfaces.offers(surface, operation) and not shut_out
                way = surface if offered else surfaces.python
                if (way, case.caller) not in callers:
                    callers[way, case.caller] = stack.enter_context(
                        way(server, tokens[case.caller])
                    )
                arguments = {name: self._filled(v, results) for name, v in case.arguments.items()}
                answer = callers[way, case.caller](operation, arguments)
                assert case.code or "result" in answer, (case, answer)  # Later ones build on it.
                if "result" in answer:
                    results[case.operation] = answer["result"]
                answers += [steady(answer)]
        return answers

    def _filled(self, value, results):
        if isinstance(value, Latest):
            return results[value.operation][value.field]
        if isinstance(value, list):
            return [self._filled(each, results) for each in value]
        if value == CALENDAR:
            return str(self.calendar)
        if value == SERVICE:
            return self.service.url
        return str(self.repo.path) if value == REPO else value


def _token_of_a_conversation(stage):
    """One that is good although its turn is over: a play has no process to give it."""
    talker = Talker(stage)
    talker.play(r"printf 'GIF89a' > shot.gif; echo Hello")
    id = talker.missions.spawn("main", prompt="Hello", backend="acme.talker").id
    stage.run()
    stage.query(f"UPDATE token SET revoked_at = NULL WHERE mission_id = {id}")
    stage.query(f"INSERT INTO setup VALUES (1, 'pending', {id})")
    return (stage.folder / f"token-{id}").read_text().strip()


def _start_workflows(timon):
    publish(timon, "start > ask", slug="gate", ask=node("approval", question="Go?"))
    publish(timon, "start > do", slug="errand", do=node("agent", agent="acme.worker", prompt="Go"))
    for slug in ("gate", "gate", "errand"):
        run = timon.workflows.run(slug)
    timon.engine.tick()
    timon.missions.kill(timon.workflows.status(run.id).nodes[-1].mission_id)
    timon.engine.run(until_idle=True)


def steady(data, key=""):
    """Without what differs from one play to the next: the time of day, and new secrets."""
    if isinstance(data, dict):
        data = data | {"tables": list(data["tables"])} if "tables" in data else data
        return {key: steady(value, key) for key, value in data.items()}
    if isinstance(data, list):
        return [steady(each) for each in data]
    varies = key in ("at", "token", "link") or (key.endswith("_at") and key != "start_at")
    varies |= key == "path" and "/backups/" in str(data)
    varies |= key == "port" or (key == "url" and ".localhost:" in str(data))  # A preview's.
    return type(data) if varies else data


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with Service() as service:
        yield World(tmp_path_factory.mktemp("world").resolve(), service)


@pytest.fixture(
    scope="module", params=["main", pytest.param("terminals", marks=pytest.mark.needs("tmux"))]
)
def script(request):
    return PARTS[request.param]


@pytest.fixture(scope="module")
def in_python(world, script):
    return world.play(script, surfaces.python)


def test_every_operation_has_a_success_and_a_refusal():
    names = {operation.name for operation in Timon.catalog()}

    assert {case.operation for case in SCRIPT if case.code is None} == names - NEED_MORE
    assert {case.operation for case in SCRIPT if case.code is not None} == names


def test_script_goes_as_written(script, in_python):
    played = zip(script, in_python, strict=True)

    assert [(c, a) for c, a in played if a.get("error", {}).get("code") != c.code] == []


@pytest.mark.parametrize(
    "surface",
    [
        surfaces.python_connected,
        surfaces.rest,
        surfaces.cli,
        surfaces.cli_connected,
        surfaces.mcp_stdio,
        surfaces.mcp_http,
    ],
)
def test_surface_answers_as_python_does(world, script, in_python, surface):
    for case, answer, expected in zip(script, world.play(script, surface), in_python, strict=True):
        assert answer == expected, case
