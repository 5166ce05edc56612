"""GitHub's two kinds of CI result, commit statuses and check runs, as one list of jobs."""

import re
from typing import Any
from urllib.parse import quote

from timon_core.host.forges.client import Client
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused
from timon_core.rules.forges.records import CiJob, CiState

_STATES: dict[str, CiState] = {
    "pending": "pending",
    "success": "passed",
    "neutral": "passed",
    "skipped": "passed",
    "error": "failed",
    "failure": "failed",
    "timed_out": "failed",
}
_BEST_FIRST = ("passed", "stopped", "pending", "failed")
_LINE_TIME = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ", re.MULTILINE)


class GitHubCi:
    """`repo` is the repository's path in the API."""

    def __init__(self, client: Client, repo: str) -> None:
        self._client, self._repo = client, repo

    def jobs(self, commit: str) -> list[CiJob]:
        """Where several have one name, as in two workflows, the worst stands for all."""
        path = f"/commits/{quote(commit, safe='')}"
        statuses = self._list(f"{path}/status", "statuses")
        try:
            checks = self._list(f"{path}/check-runs", "check_runs", filter="latest")
        except ForgeRefused as refusal:
            if refusal.status != 403:
                raise
            # A fine-grained token may read Actions where it may not read checks.
            found = self._actions_jobs(commit)
        else:
            found = [_check(each) for each in self._current(commit, checks)]
        jobs = [*map(_status, statuses), *found]
        worst = {job.name: job for job in sorted(jobs, key=lambda j: _BEST_FIRST.index(j.state))}
        return [worst[name] for name in sorted(worst)]

    def log(self, job: CiJob) -> str:
        kind, _, number = job.handle.partition("/")
        if not number:
            return ""
        if kind == "actions" and (text := self._actions_log(int(number))):
            return text
        try:
            return self._output(int(number))
        except ForgeRefused:
            return ""

    def _current(self, commit: str, checks: list[Any]) -> list[Any]:
        """A workflow that starts anew, as at a reopening, leaves old results in another suite."""
        outcomes = {(each["name"], _check(each).state) for each in checks}
        disagree = len(outcomes) > len({name for name, _ in outcomes})
        workflows = self._workflows(commit) if disagree else {}
        latest = {}
        for each in sorted(checks, key=lambda each: (_suite(each), each["id"])):
            latest[workflows.get(_suite(each), _suite(each)), each["name"]] = each
        return list(latest.values())

    def _workflows(self, commit: str) -> dict[int, object]:
        """What started each check suite of Actions. Nothing, if the token may not know."""
        try:
            runs = self._runs(commit)
        except ForgeRefused:
            return {}
        return {run["check_suite_id"]: (run["workflow_id"], run["event"]) for run in runs}

    def _runs(self, commit: str) -> list[Any]:
        return self._list("/actions/runs", "workflow_runs", head_sha=commit)

    def _actions_jobs(self, commit: str) -> list[CiJob]:
        runs = sorted(self._runs(commit), key=lambda run: run["id"])
        latest = {(run["workflow_id"], run["event"]): run["id"] for run in runs}
        return [
            _job(each, "actions")
            for run in latest.values()
            for each in self._list(f"/actions/runs/{run}/jobs", "jobs", filter="latest")
        ]

    def _actions_log(self, number: int) -> str:
        """Nothing if it has expired, the token may not read it, or its host cannot be reached."""
        try:
            text = self._client.tail(f"{self._repo}/actions/jobs/{number}/logs")
        except (ForgeRefused, ForgeFailed) as error:
            if isinstance(error, ForgeFailed) and error.cause == "rate_limit":
                raise
            return ""
        # The end of a log is what gets read, and the runner's tidying up would fill it.
        before, mark, after = _LINE_TIME.sub("", text).rpartition("##[error]")
        return before + mark + after.partition("\nPost job cleanup.")[0]

    def _output(self, number: int) -> str:
        output = self._client.get(f"{self._repo}/check-runs/{number}")["output"]
        parts = [output["summary"], output["text"]]
        if output["annotations_count"]:
            marks = self._list(f"/check-runs/{number}/annotations", None)
            parts += [f"{m['path']}:{m['start_line']}: {m['message'] or ''}" for m in marks]
        return "\n".join(filter(None, parts))

    def _list(self, path: str, under: str | None, **query: str) -> list[Any]:
        return self._client.pages(self._repo + path, under, per_page=100, **query)


def _suite(check: Any) -> int:
    return int((check["check_suite"] or {}).get("id", 0))


def _status(found: Any) -> CiJob:
    return CiJob(
        name=found["context"],
        state=_STATES.get(found["state"], "stopped"),
        detail=found["description"] or "",
        link=found["target_url"] or "",
    )


def _check(found: Any) -> CiJob:
    # A job of Actions has the number of its check run.
    kind = "actions" if (found["app"] or {}).get("slug") == "github-actions" else "check"
    return _job(found, kind, found["output"]["title"])


def _job(found: Any, kind: str, title: str | None = None) -> CiJob:
    outcome = found["conclusion"] if found["status"] == "completed" else "pending"
    return CiJob(
        name=found["name"],
        state=_STATES.get(outcome, "stopped"),
        detail=title or (found["conclusion"] or "").replace("_", " "),
        link=found["html_url"] or "",
        handle=f"{kind}/{found['id']}",
    )
