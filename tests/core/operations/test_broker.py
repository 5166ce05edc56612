import asyncio
import base64
import gzip
import json
import time

import pytest

from tests.kit.service import Service
from timon_core import Forbidden, InvalidInput, Unavailable

VALUE = "ghp_hunter2/horse"


@pytest.fixture
def service(timon):
    with Service() as service:
        timon.secrets.set("API", value=VALUE, hosts=[service.url])
        yield service


def journal(timon):
    return [event.kind.removeprefix("secret.") for event in timon.secrets.journal().items][::-1]


def test_granted_agent_calls_and_never_sees_the_credential(stage, service):
    _, agent = stage.agent_at_work()
    refusals = []
    for name in ("API", "NONE"):
        with pytest.raises(Forbidden, match="has not been granted") as refusal:
            agent.broker.http_call(name, path="/")
        refusals += [str(refusal.value).replace(name, "")]
    stage.timon.secrets.grant("API", agent="acme.worker")

    reply = agent.broker.http_call(
        "API", method="POST", path="/issues?q=private", headers={"Accept": "a/b"}, body={"n": 1}
    )

    assert refusals[0] == refusals[1]
    assert (reply.status, reply.body, reply.host) == (200, "You sent Bearer ***", service.url)
    (sent,) = service.requests
    assert (sent.command, sent.path, json.loads(sent.body)) == (
        "POST",
        "/issues?q=private",
        {"n": 1},
    )
    assert (sent.headers["Authorization"], sent.headers["Accept"]) == (f"Bearer {VALUE}", "a/b")
    assert sent.headers["Content-Type"] == "application/json"
    assert journal(stage.timon) == ["set", "refused", "refused", "granted", "called", "answered"]
    latest = stage.timon.secrets.journal().items[0]
    assert latest.message == f"Secret API: POST /issues on {service.url} gave 200"
    assert latest.actor == "acme.worker (mission 1)"


def test_person_needs_the_right_to_manage_secrets(stage, service):
    stage.timon.users.create("kim", role="member")

    with pytest.raises(Forbidden, match="secrets:manage"):
        stage.account("kim").broker.http_call("API", path="/")


def test_credential_goes_to_no_other_host(timon, service):
    with Service() as other:
        service.answer = lambda request: request.reply("", 302, {"Location": other.url})
        elsewhere = other.url.removeprefix("http://")

        with pytest.raises(Forbidden, match="may not be sent"):
            timon.broker.http_call("API", path="/", host=other.url)
        with pytest.raises(InvalidInput, match="starts with /"):
            timon.broker.http_call("API", path=f"@{elsewhere}/")
        paths = ("/", f"//{elsewhere}/", f"/@{elsewhere}/")
        assert {timon.broker.http_call("API", path=path).status for path in paths} == {302}

        assert (len(service.requests), other.requests) == (3, [])


@pytest.mark.parametrize("header", ["x-api-key", "X_Api_Key", "Host", "Range", "X-Forwarded-Host"])
def test_credential_header_and_route_cannot_be_overridden(timon, service, header):
    timon.secrets.update("API", header="X-Api-Key")

    with pytest.raises(Forbidden, match="not the caller's to set"):
        timon.broker.http_call("API", path="/", headers={header: "mine"})
    with pytest.raises(InvalidInput, match="cannot be sent"):
        timon.broker.http_call("API", path="/", headers={"Accept": f"a\r\n{header}: mine"})
    timon.broker.http_call("API", path="/")

    assert [sent.headers["X-Api-Key"] for sent in service.requests] == [VALUE]


def test_basic_credential_is_scrubbed_as_it_travelled(timon, service):
    timon.secrets.update("API", scheme="Basic", username="kim")

    assert timon.broker.http_call("API", path="/").body == "You sent Basic ***"
    sent = service.requests[0].headers["Authorization"].split()[1]
    assert base64.b64decode(sent).decode() == f"kim:{VALUE}"


def test_huge_reply_is_cut_and_leaves_no_half_of_the_secret(timon, service):
    body = gzip.compress(f"{'a' * 199_995}{VALUE}{'a' * 20_000_000}".encode(), 1)
    service.answer = lambda request: request.reply(body, headers={"Content-Encoding": "gzip"})

    reply = timon.broker.http_call("API", path="/")

    assert (reply.truncated, len(reply.body), reply.body[-4:]) == (True, 199_998, "a***")


def test_service_that_drips_meets_the_time_limit(timon, service):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while request.wfile.write(b"a"):
            time.sleep(0.05)

    service.answer = drip

    with pytest.raises(Unavailable, match="after 1 s"):
        timon.broker.http_call("API", path="/", timeout=1)
    assert journal(timon)[-2:] == ["called", "failed"]


def test_garbled_reply_is_quoted_without_the_secret(timon, service):
    service.answer = lambda request: request.wfile.write(f"{VALUE}\r\n\r\n".encode())

    with pytest.raises(Unavailable, match=r"\*\*\*") as failure:
        timon.broker.http_call("API", path="/")

    assert "hunter2" not in f"{failure.value} {timon.secrets.journal()}"


def test_call_works_inside_an_event_loop(timon, service):
    async def call():
        return timon.broker.http_call("API", path="/")

    assert asyncio.run(call()).status == 200


def test_real_git_signs_in_only_with_a_secret_that_is_granted_and_open_to_git(stage, service):
    expected = "Basic " + base64.b64encode(f"bot:{VALUE}".encode()).decode()

    def remote(request):
        if request.headers["Authorization"] != expected:
            return request.reply("", 401, {"WWW-Authenticate": 'Basic realm="git"'})
        return request.reply(f"{'1' * 40}\trefs/heads/main\n" * ("info/refs" in request.path))

    def heads():
        id = stage.add(type="chore")
        stage.run()
        return stage.task(id).comment

    service.answer = remote
    git = "GIT_TERMINAL_PROMPT=0 git -c credential.helper='timon git-credential'"
    script = f"""
        {git} ls-remote {service.url}/repo.git || {{ echo refused; exit; }}
        echo url={service.url} | {git} credential fill | grep password
    """
    stage.cast("worker", script)
    secrets = stage.timon.secrets

    secrets.update("API", username="bot", git=True)
    assert heads() == "refused"
    secrets.grant("API", project="acme")
    assert heads() == f"{'1' * 40}\trefs/heads/main\npassword=***"
    secrets.update("API", git=False)
    assert heads() == "refused"
    assert "handed_to_git" in journal(stage.timon)
