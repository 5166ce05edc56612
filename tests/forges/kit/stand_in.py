"""What the stand-ins share: a server on loopback, and a `Site` over the model.

A stand-in gives `respond`, which turns a `Request` into a `Reply` with `self.model`. Use it in a
`with`, at whose end any error in `respond`, such as a failed assertion, fails the test.
"""

import contextlib
import functools
import json
import secrets
import threading
import traceback
from abc import abstractmethod
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from tests.forges.kit.bare import Bare
from tests.forges.kit.model import ROLES, Model, Protection
from tests.forges.kit.site import Pull, Said, Site


class Request(NamedTuple):
    method: str
    path: str  # Still quoted, and without the query.
    query: dict[str, str]
    headers: Mapping[str, str]  # In any case.
    body: Any  # Parsed from JSON.
    user: str | None  # Whose bearer token it has.


class Reply(NamedTuple):
    """A `body` of text or bytes is sent as it is, None as nothing, and any other as JSON."""

    status: int
    headers: Mapping[str, str] = {}
    body: Any = None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # A test may kill the client.
            super().handle()

    def _answer(self):
        size = int(self.headers.get("content-length", 0))
        if len(content := self.rfile.read(size)) < size:
            raise ConnectionResetError
        status, headers, body = self.server.answer(self.command, self.path, self.headers, content)
        is_raw = body is None or isinstance(body, str | bytes)
        body = (body or b"") if is_raw else json.dumps(body)
        body = body.encode() if isinstance(body, str) else body
        kind = {"content-type": "text/plain" if is_raw else "application/json"}
        given = {name.lower(): str(value) for name, value in headers.items()}
        self.send_response_only(status)
        usual = kind | {"date": self.date_time_string(), "content-length": str(len(body))}
        for name, value in (usual | given).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _answer  # noqa: N815


@contextlib.contextmanager
def serving(answer):
    """Gives the address of a server for `answer(method, target, headers, content)`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer = answer
        thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


def current(method):
    """For a method of a stand-in: it runs alone, on a model that knows of every push."""

    @functools.wraps(method)
    def alone(self, *arguments, **named):
        with self.lock:
            self.model.take_in_pushes()
            return method(self, *arguments, **named)

    return alone


class StandIn(Site):
    """`requests` has the (method, path, status) of each request, the path without its query.

    `fault` is a (status, headers, body) that every request gets instead of its answer.
    `hook(method, path, moment)` is called "before" a request takes effect, and "after" it but
    before the reply is sent. If it gives a (status, headers, body), that is the reply: given
    "before", the request has no effect.
    """

    repo = "admin/acme"
    pull_ref = "refs/pull/{}/head"
    shared_numbers = True  # Between issues and pull requests.

    def __init__(self, path):
        bare = Bare(path.with_name(f"{path.name}-on-{self.kind}.git"), path)
        self.remote = str(bare.path)
        self.model = Model(bare, self.pull_ref, self.shared_numbers)
        self.tokens = {user: f"{self.kind}_{secrets.token_hex(16)}" for user in ROLES}
        self.requests, self.errors = [], []
        self.fault = self.hook = None
        self.lock, self.stack = threading.RLock(), contextlib.ExitStack()

    def __enter__(self):
        self.url = self.stack.enter_context(serving(self._answer))
        return self

    def __exit__(self, *_):
        self.stack.close()
        assert not self.errors, "\n".join(self.errors)

    @abstractmethod
    def respond(self, request: Request) -> Reply: ...

    def _answer(self, method, target, headers, content):
        path, _, query = target.partition("?")
        try:
            users = {f"Bearer {token}": user for user, token in self.tokens.items()}
            user = users.get(headers.get("authorization"))
            values, body = dict(parse_qsl(query, True)), json.loads(content or "null")
            request = Request(method, path, values, headers, body, user)
            reply = self._hooked(request, "before") or self.fault or self._take_effect(request)
            reply = self._hooked(request, "after") or reply
        except Exception:  # noqa: BLE001 - The test fails at its end.
            self.errors.append(f"{method} {target}\n{traceback.format_exc()}")
            reply = Reply(500)
        self.requests.append((method, path, reply[0]))
        return reply

    def _hooked(self, request, moment):
        hook = self.hook
        given = hook and hook(request.method, request.path, moment)
        return given if isinstance(given, tuple) else None

    @current
    def _take_effect(self, request):
        return self.respond(request)

    @current
    def use_merge_queue(self):
        """`main` takes merges only through the forge's queue."""
        self.model.has_queue = True

    @current
    def work_queue(self):
        """Merge what is in the queue, and drop from it what can no longer be merged."""
        self.model.work_queue()

    @current
    def protect(self, *, approvals=0, jobs=(), up_to_date=False):
        rules = Protection(approvals=approvals, jobs=tuple(jobs), up_to_date=up_to_date)
        self.model.protection = rules
        self.model.bare.refuse_pushes_to_main()

    def settle(self):
        with self.lock:
            self.model.take_in_pushes()

    @current
    def pulls(self):
        pulls = self.model.pulls.values()
        return [Pull(p.number, p.state, p.branch, p.head, p.title, p.body) for p in pulls]

    @current
    def report(self, commit, job, state, text=""):
        self.model.report(commit, job, state, text)

    @current
    def review(self, number, verdict, text="", lines=(), by="mate"):
        self.model.review(self.model.pulls[number], by, verdict, text, lines)

    @current
    def reply(self, number, path, text, by="mate"):
        pull = self.model.pulls[number]
        firsts = [each for each in pull.comments if each.path == path and each.thread == each.id]
        self.model.reply(pull, by, text, firsts[-1])

    @current
    def comment(self, number, text, by="mate"):
        self.model.comment(self.model.pulls[number], by, text)

    @current
    def said(self, number):
        return [Said(c.author, c.text, c.path) for c in self.model.pulls[number].comments]

    @current
    def merge(self, number, style="merge"):
        pull = self.model.pulls[number]
        assert pull.state == "open", pull.state
        assert not self.model.obstacles(pull), self.model.obstacles(pull)
        tip = self.model.merge(pull, style)
        assert tip, "It conflicts."
        return tip

    @current
    def close_pull(self, number):
        self.model.close(self.model.pulls[number])

    @current
    def open_issue(self, title, text="", by="stranger"):
        return self.model.open_issue(by, title, text).number

    @current
    def label(self, number, label, by="mate"):
        self.model.label(self.model.issues[number], label, by)

    @current
    def unlabel(self, number, label):
        self.model.label(self.model.issues[number], label, "mate", added=False)

    @current
    def comment_on_issue(self, number, text, by="mate"):
        self.model.comment(self.model.issues[number], by, text)

    @current
    def said_on_issue(self, number):
        return [Said(c.author, c.text) for c in self.model.issues[number].comments]

    @current
    def is_open(self, number):
        return self.model.issues[number].state == "open"

    @current
    def close_issue(self, number):
        self.model.close(self.model.issues[number])
