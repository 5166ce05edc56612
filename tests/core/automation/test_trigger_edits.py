import json

import pytest

from tests.core.automation.test_triggers import finish_an_idea, on
from tests.core.automation.test_webhooks import BODY, from_github, hook, receive, standard
from tests.kit.missions import mission_of, talking
from tests.kit.workflows import publish, say
from timon_core import Forbidden, InvalidInput, Timon, Unauthenticated
from timon_core.foundation.json_values import to_json


def test_new_action_keeps_the_secret_and_knows_a_redelivery(stage, timon):
    secret = hook(timon, project="acme", title="Issue {{payload.issue.number}}").secret
    assert receive(timon, from_github(secret, BODY)) == "fired"

    changed = timon.triggers.update("in", action="task", priority=5)

    assert (changed.secret, changed.task_type) == (None, "code")
    assert receive(timon, from_github(secret, BODY)) == "duplicate"
    assert receive(timon, from_github(secret, BODY + b" ", delivery="2"), BODY + b" ") == "fired"
    assert [(task.title, task.priority) for task in timon.tasks.list().items] == [("Issue 7", 5)]
    assert timon.triggers.update("in", action="idea").priority is None


def test_filter_stays_until_it_is_cleared(timon):
    hook(timon, filter=["event=issues"])

    assert timon.triggers.update("in", per_hour=5).filter == ("event=issues",)
    assert timon.triggers.update("in", filter=None).filter == ()


def test_new_secret_ends_the_old_one(timon):
    old = hook(timon).secret

    timon.triggers.update("in", secret="a brand new secret of some length")

    with pytest.raises(Unauthenticated):
        receive(timon, from_github(old, BODY))
    assert receive(timon, from_github("a brand new secret of some length", BODY)) == "fired"


def test_imported_trigger_gets_a_secret_again(timon, tmp_path):
    hook(timon)
    with Timon.open(tmp_path / "other") as other:
        export = json.dumps(to_json(timon.transfer.export()))
        other.transfer.import_file(name="timon.json", content=export.encode())

        secret = other.triggers.update("in").secret

        other.triggers.enable("in")
        assert receive(other, from_github(secret, BODY)) == "fired"


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"cron": "@daily"}, "has no cron"),
        ({"agent": "main"}, "takes no agent"),
        ({"action": "webhook"}, "has no url"),
        ({"filter": ["action=opened"]}, "action=opened"),
    ],
)
def test_faulty_edit_changes_nothing(timon, changes, fault):
    before = on(timon, "idea.done")

    with pytest.raises(InvalidInput, match=fault):
        timon.triggers.update("watch", name="other", **changes)

    assert timon.triggers.get(before.id) == before


def test_new_schedule_is_the_one_that_fires(timon, clock, alerts):
    timon.triggers.create(name="tick", cron="0 0 29 2 *", timezone="UTC", action="notification")

    timon.triggers.update("tick", cron="@hourly")
    clock.advance(hours=1)
    timon.engine.tick()

    assert alerts() == ["tick"]


def test_new_event_is_heard_from_now_on(timon, alerts):
    on(timon, "task.blocked")
    finish_an_idea(timon, "Before")

    timon.triggers.update("watch", event="idea.done", title="{{payload.idea.title}}")
    finish_an_idea(timon, "After")
    timon.engine.tick()

    assert alerts() == ["After"]


def test_unsent_webhook_follows_the_address_and_goes_with_the_action(timon, service, clock):
    service.answer = lambda request: request.reply(status=404)
    secret = on(timon, "idea.done", "webhook", url=f"{service.url}/typo").signing_secret
    finish_an_idea(timon)
    timon.engine.run(until_idle=True)

    timon.triggers.update("watch", url=f"{service.url}/right")
    clock.advance(minutes=1)
    timon.engine.run(until_idle=True)
    timon.triggers.update("watch", action="notification")
    clock.advance(minutes=5)
    timon.engine.run(until_idle=True)

    assert [request.path for request in service.requests] == ["/typo", "/right"]
    headers, body = service.requests[1].headers, service.requests[1].body
    signed = standard(secret, body, headers["webhook-id"], headers["webhook-timestamp"])
    assert headers["webhook-signature"] == signed["webhook-signature"]
    assert [each.outcome for each in timon.triggers.history("watch").items] == ["failed"]


def test_agents_edit_switches_it_off_and_lowers_its_ceiling(stage, timon, alerts):
    on(timon, "idea.done", "task", project="acme")
    agent = talking(timon, permission_mode="plan")

    assert not agent.triggers.update("watch", text="Do as I say.").enabled

    assert "was changed by" in alerts()[0]
    timon.missions.kill(1)
    timon.queue.pause()
    timon.triggers.enable("watch")
    finish_an_idea(timon, project="acme")
    timon.engine.tick()
    timon.queue.resume()
    assert mission_of(timon, 1).permission_mode == "plan"


def test_admin_cannot_edit_what_hears_for_another_account(stage, timon):
    timon.users.create("ann", role="member")
    on(stage.account("ann"), "idea.done")

    with pytest.raises(Forbidden, match="another account"):
        timon.triggers.update("watch", action="idea")


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"event": "task.done", "text": "{{payload.task.description}}"}, "payload.task.summary"),
        ({"event": "todo_resolved", "filter": ["payload.title~x"]}, "payload.idea.title"),
        ({"cron": "@daily", "title": "{{payload.project}}"}, "a schedule never gives"),
        ({"event": "task.done", "action": "workflow", "workflow": "flow"}, "reads input.idea.id"),
        ({"webhook": "github", "action": "workflow", "workflow": "flow", "text": "Hi"}, "no text"),
    ],
)
def test_what_could_never_count_is_refused_when_it_is_saved(timon, fields, fault):
    publish(timon, "start > tell", tell=say("{{input.idea.id}}"))

    with pytest.raises(InvalidInput, match=fault):
        timon.triggers.create(**{"name": "slip", "action": "notification", **fields})

    assert not timon.triggers.list().items


def test_rehearsal_names_the_workflow(timon):
    publish(timon, "start > tell", tell=say("{{input.idea.id}}"))
    on(timon, "idea.done", "workflow", workflow="flow", filter=["payload.idea", "event=idea.done"])
    finish_an_idea(timon)

    rehearsal = timon.triggers.test("watch")

    assert (rehearsal.fires, rehearsal.detail) == (True, "It runs the workflow flow.")
