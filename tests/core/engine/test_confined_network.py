"""The proxy, in a network that has only loopback: no look-up and no packet can leave it."""

import base64
import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.kit.service import Service

pytestmark = [
    pytest.mark.needs("bwrap"),
    pytest.mark.usefixtures("confined", "loopback_only"),
    pytest.mark.skipif(os.getuid() != 0, reason="Only root can give the test a network."),
]

# Prints the status of each URL, through the proxy even where NO_PROXY names it.
ASK = """
import http.client, os, re, sys
from urllib.parse import urlsplit
for url in sys.argv[1:]:
    proxy = http.client.HTTPConnection(urlsplit(os.environ["HTTP_PROXY"]).netloc)
    if url.startswith("tunnel:"):
        proxy.set_tunnel(url.removeprefix("tunnel:"))
    try:
        proxy.request("POST", "/tunnelled" if url.startswith("tunnel:") else url, "body")
        print(proxy.getresponse().status)
    except OSError as error:
        print(re.search("failed: ([0-9]+)", str(error))[1])
"""


def statuses(stage, *urls, type="chore"):
    stage.cast("worker", shlex.join([sys.executable, "-ISc", ASK, *urls]))
    stage.timon.config.set("default_backend", "acme.worker")
    id = stage.add(type=type)
    stage.run()
    return [int(each) for each in stage.task(id).comment.split()]


def test_star_and_the_public_web_open_no_port_of_this_machine(stage):
    with Service() as named, Service() as closed:
        port = closed.server_port
        local = [closed.url, f"http://localhost:{port}", f"tunnel:2130706433:{port}"]
        public = ["http://web.invalid/", "tunnel:web.invalid:22"]  # 502: allowed, and not found.
        assert statuses(stage, *public) == [403, 403]
        assert statuses(stage, *public, *local, type="research") == [502, 403, 403, 403, 403]

        stage.configure(allow_host=["*", named.url])
        allowed = [f"{named.url}/plain", f"tunnel:127.0.0.1:{named.server_port}"]
        assert statuses(stage, *public, *local, *allowed) == [502, 502, 403, 403, 403, 200, 200]

    assert closed.requests == []
    assert [(each.path, each.body) for each in named.requests] == [
        ("/plain", b"body"),
        ("/tunnelled", b"body"),
    ]


def test_mirrors_are_reached_through_the_users_own_proxy(stage, repo, monkeypatch):
    (Path.home() / ".npmrc").write_text("registry=http://npm.invalid/\n")
    repo.commit({"uv.toml": '[[index]]\nurl = "https://python.invalid/simple"\n'})
    with Service() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("//", "//kim:p%40ss@"))
        monkeypatch.setattr(proxy.RequestHandlerClass, "do_CONNECT", _refuse, raising=False)
        asked = [
            "http://npm.invalid/left-pad",
            "tunnel:python.invalid:443",
            "http://other.invalid/",
        ]

        assert statuses(stage, *asked) == [200, 418, 403]

    login = f"Basic {base64.b64encode(b'kim:p@ss').decode()}"
    assert [(each.path, each.headers["Proxy-Authorization"]) for each in proxy.requests] == [
        ("http://npm.invalid:80/left-pad", login),
        ("python.invalid:443", login),
    ]


def _refuse(request):
    request.server.requests.append(request)
    request.reply(status=418)


def test_host_with_a_port_is_there_for_a_client_that_knows_no_proxy(stage):
    with Service() as service:
        stage.configure(
            allow_host=[f"localhost:{service.server_port}", "db.invalid:5", "10.9.8.7:5"]
        )
        program = f"""
import socket, urllib.request as web
web.urlopen("http://localhost:{service.server_port}")
for host in ("db.invalid", "10.9.8.7"):
    assert socket.create_connection((host, 5)).recv(1) == b"", "Taken, with nothing behind it."
"""
        stage.configure(check=shlex.join([sys.executable, "-ISc", program]))

        verification = stage.timon.projects.verify("acme")

    assert verification.ok, verification.steps[-1].output
    assert len(service.requests) == 1
