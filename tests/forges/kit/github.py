"""A stand-in for GitHub Enterprise Server. GitHub's description judges each request and reply."""

import hashlib
import json
import re
import time
from urllib.parse import urlencode

import pytest

from tests.forges.kit.github_description import PACKAGES, operation_at
from tests.forges.kit.github_rest import Check, Operations, Refusal, stamp
from tests.forges.kit.stand_in import Reply, StandIn, current, serving

_STATES = {
    None: "pending",
    "pending": "pending",
    "success": "passed",
    "neutral": "passed",
    "skipped": "passed",
}


def site(request, path):
    if not all((PACKAGES / name).exists() for name in ("openapi", "graphql-schema")):
        pytest.skip("Needs GitHub's description: run `npm install --prefix tests/forges`.")
    return GitHubSite(path)


class GitHubSite(StandIn):
    """`spent` counts the REST requests that GitHub would: all but those answered with 304.

    Past `limit` of them it answers as at the rate limit. `refused` maps the id of an operation to
    the status with which it is refused. While `undecided`, it does not know what can be merged.
    """

    kind = "github"

    def __init__(self, path):
        super().__init__(path)
        self.spent, self.limit, self._reset = 0, 5000, int(time.time()) + 3600
        self.refused, self.undecided, self.archived = {}, False, False
        self.checks, self.statuses = {}, {}  # By the id of the model's job.
        self.moved, self.deleted = {}, set()
        self.name = self.repo  # After a renaming, `repo` is the old one.
        self._completed = {}

    def __enter__(self):
        self.storage = self.stack.enter_context(serving(self._log))
        return super().__enter__()

    @property
    def repository_url(self):
        return f"{self.url}/api/v3/repos/{self.name}"

    def report(self, commit, job, state, text=""):
        conclusion = {"pending": None, "passed": "success", "failed": "failure"}[state]
        self.report_check(commit, job, conclusion, text)

    @current
    def report_check(
        self,
        commit,
        job,
        conclusion,
        text="",
        *,
        app="github-actions",
        suite=1,
        workflow=1,
        event="pull_request",
        annotations=(),
    ):
        """`text` is the log of a job of Actions, and the summary of any other app's."""
        made = self.model.report(commit, job, _STATES.get(conclusion, "failed"), text)
        self.checks[made.id] = Check(conclusion, app, suite, workflow, event, annotations)

    @current
    def report_status(self, commit, job, state, text=""):
        made = self.model.report(commit, job, _STATES.get(state, "failed"), text)
        self.statuses[made.id] = state

    @current
    def reply(self, number, path, text, by="mate"):
        super().reply(number, path, text, by)
        pull = self.model.pulls[number]
        pull.comments[-1].review = self.model.review(pull, by, None).id

    @current
    def install_app(self, name, role="write"):
        """Gives the name of its account, whose token is then among `tokens`."""
        self.model.roles[user := f"{name}[bot]"] = role
        self.tokens[user] = f"ghs_{hashlib.sha256(name.encode()).hexdigest()[:36]}"
        return user

    @current
    def move_issue(self, number):
        self.moved[number] = self.model.issues.pop(number)

    @current
    def delete_issue(self, number):
        self.deleted.add(self.model.issues.pop(number).number)

    def respond(self, request):
        if (request.method, request.path) == ("POST", "/api/graphql"):
            from tests.forges.kit.github_graphql import execute  # Slow to load, and seldom used.

            if not request.user:
                return Reply(401, {}, {"message": "Bad credentials"})
            return Reply(200, {}, execute(self.model, request.user, request.body))
        assert request.path.startswith("/api/v3/"), request.path
        operation, values = operation_at(request.method, request.path.removeprefix("/api/v3"))
        query = operation.parameters("query", request.query)
        operation.check_body(request.body)
        status, headers, body = self._operate(request, operation, dict(values), query)
        if request.method == "GET" and status == 200:
            body, headers = self._page(request, query, body)
        digest = hashlib.sha256(json.dumps([operation.name, status, body]).encode()).hexdigest()
        if digest not in self._completed:
            self._completed[digest] = operation.reply(status, body)
        body = self._completed[digest]
        if request.method == "GET" and status == 200:
            headers["etag"] = f'W/"{digest}"'
            if request.headers.get("if-none-match") == headers["etag"]:
                status, body = 304, None
        self.spent += status != 304
        rate = {
            "limit": self.limit,
            "remaining": max(self.limit - self.spent, 0),
            "reset": self._reset,
        }
        return Reply(status, headers | {f"x-ratelimit-{k}": v for k, v in rate.items()}, body)

    def _operate(self, request, operation, values, query):
        repo = f"{values.pop('owner')}/{values.pop('repo')}".lower() if "repo" in values else None
        try:
            if not request.user:
                raise Refusal(401, "Bad credentials")
            if self.spent >= self.limit:
                raise Refusal(403, "API rate limit exceeded")
            if status := self.refused.get(operation.name):
                raise Refusal(status, "Resource not accessible")
            operations = Operations(self, request.user, query, request.body)
            if repo == "admin/other" and operation.name == "issues/get":
                return Reply(200, {}, operations.moved_issue(**values))
            if repo not in (None, self.repo, self.name):
                raise Refusal(404, "Not Found")
            found = getattr(operations, re.sub("[/-]", "_", operation.name))(**values)
        except Refusal as refusal:
            return refusal.reply
        return found if isinstance(found, Reply) else Reply(200, {}, found)

    def _page(self, request, query, body):
        """The part of the body that was asked for, and the header that says there is more."""
        key = None
        if isinstance(body, dict):
            if "total_count" not in body:
                return body, {}
            key = next(name for name, value in body.items() if isinstance(value, list))
        items = body[key] if key else body
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        part = items[(page - 1) * size : page * size]
        link = f'<{self.url}{request.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return body | {key: part} if key else part, {"link": link} if items[page * size :] else {}

    def _log(self, method, target, headers, content):
        """Logs are kept by another host."""
        if "authorization" in headers:
            self.errors.append("A token went to the host of the logs.")
        (job,) = [job for job in self.model.jobs if target == f"/{job.id}"]
        at = stamp(job.at).replace("Z", ".1234567Z")
        lines = [*job.text.splitlines(), "Post job cleanup.", "Cleaning up orphan processes"]
        return Reply(200, {}, "\ufeff" + "".join(f"{at} {line}\n" for line in lines))
