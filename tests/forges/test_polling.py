import hmac
from datetime import timedelta

import pytest

from tests.forges.conftest import KINDS
from tests.forges.kit.team import on_one_forge
from tests.kit.clock import wait_for
from timon_core import InvalidInput

on_github = pytest.mark.parametrize("site", KINDS[:1], indirect=True)


@on_one_forge
@pytest.mark.parametrize(
    ("status", "kind", "words"),
    [(503, "forge_unreachable", "does not answer"), (401, "forge_refused", "the secret FORGE")],
)
def test_a_failing_forge_is_a_named_wait(team, stage, site, timon, clock, status, kind, words):
    site.fault = status, {}, {"message": f"No, {site.tokens['timon']}"}
    id = stage.add()
    summary = team.run()
    (why,), (forge,) = summary.left, summary.forges
    assert (why.kind, why.needs_person, words in why.reason) == (kind, status == 401, True)
    assert forge.reason in why.reason
    assert len(timon.inbox.get().needs) == (status == 401)
    assert site.tokens["timon"] not in ascii((summary, stage.events()))

    asked = len(site.requests)
    for _ in range(60):
        clock.advance(minutes=1)
        timon.engine.tick()
    assert 3 <= len(site.requests) - asked <= 8
    assert len(stage.events("forge.")) == 1

    site.fault = None
    (cure,) = why.actions
    timon.call(cure.operation, cure.arguments | {"wait": 0})
    stage.tick_until(lambda: stage.why(id).kind == "pull_request")
    assert (len(site.pulls()), timon.queue.status().forges) == (1, ())


@on_one_forge
def test_a_rate_limit_is_waited_out_whoever_asks(team, stage, site, timon, clock):
    stage.configure(issue_label="timon")
    team.labelled()
    site.fault = 429, {"Retry-After": "1800"}, {"message": "Slow down"}
    assert [each.cause for each in team.run().forges] == ["rate_limit"]
    site.fault, asked = None, len(site.requests)

    clock.advance(minutes=29)
    stage.add()
    team.run()
    assert len(site.requests) == asked

    clock.advance(minutes=2)
    team.run()
    assert len(site.pulls()) == 2


@on_one_forge
def test_a_reply_that_is_lost_leads_to_no_second_pull_request(team, site):
    def cut(method, path, moment):
        if (method, moment) == ("POST", "after"):
            site.hook = None
            return 504, {}, {"message": "Gateway Timeout"}
        return None

    site.hook = cut
    team.stage.add()
    team.run()
    team.run()

    assert (site.hook, len(site.pulls())) == (None, 1)
    assert team.heads()[0].pull_request_state == "open"


@on_one_forge
def test_a_webhook_makes_it_sooner(team, stage, site, timon):
    stage.configure(issue_label="timon")
    hook = timon.triggers.create(name="forge", action="sync", webhook="github", project="acme")
    timon.queue.pause()
    timon.engine.tick()
    team.labelled()
    timon.engine.tick()
    assert team.heads() == []

    signature = hmac.new(hook.secret.encode(), b"{}", "sha256").hexdigest()
    timon.triggers.receive(
        "forge", headers={"X-Hub-Signature-256": f"sha256={signature}"}, body=b"{}"
    )
    timon.engine.tick()

    assert len(team.heads()) == 1
    with pytest.raises(InvalidInput, match="no forge"):
        timon.triggers.create(name="other", action="sync", webhook="github")


@on_github
@pytest.mark.timeout(600)
def test_fifty_quiet_pull_requests_cost_under_a_tenth_of_the_limit(
    team, stage, site, timon, clock, adapter
):
    stage.configure(issue_label="timon")
    for _ in range(50):
        stage.add(type="doc")
    stage.cast("docs", 'echo work > "task-$TIMON_TASK_ID.txt"')
    team.run()
    for pull in site.pulls():
        site.report(pull.head, "tests", "passed")
    team.run()
    assert [task.ci for task in team.heads()] == ["passed"] * 50

    def an_hour():
        sent, spent, end = len(site.requests), site.spent, clock() + timedelta(hours=1)
        while clock() < end:
            timon.engine.tick()
            clock.advance(minutes=1)
        return len(site.requests) - sent, site.spent - spent

    forge = adapter()
    wait_for(lambda: forge.open_pulls() == forge.open_pulls())  # A new stamp is not yet trusted.
    team.run()
    clock.advance(hours=2)
    sent, spent = an_hour()
    print(f"{sent} requests in the hour, of which {spent} count")
    assert spent <= sent < 500

    site.review(site.pulls()[7].number, "changes_requested", "Once more.")
    clock.advance(minutes=1)
    timon.engine.tick()
    assert len(stage.events("task.sent_back")) == 1


@on_one_forge
def test_one_pull_request_that_the_forge_chokes_on_holds_up_no_other(team, stage, site):
    (first, broken), (second, sound) = team.publish(), team.publish()
    site.hook = lambda _, path, __: (500, {}, {}) if f"requests/{broken.number}/" in path else None
    site.review(sound.number, "changes_requested", "Once more.")

    summary = team.run()

    assert (stage.why(first).kind, len(team.repairs(second))) == ("forge_unreachable", 1)
    assert summary.forges == ()
