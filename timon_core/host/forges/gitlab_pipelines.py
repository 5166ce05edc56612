"""GitLab's pipelines and the statuses that other CI reports to it, as jobs."""

import re
from typing import Any

from timon_core.host.forges.client import Client
from timon_core.rules.forges.failures import ForgeRefused
from timon_core.rules.forges.records import CiJob, CiState

_ENDED: dict[str, CiState] = {
    "success": "passed",
    "skipped": "passed",
    "failed": "failed",
    "canceling": "stopped",
    "canceled": "stopped",
}
_MOST_CHILD_LOGS = 3
_SECTION_MARK = re.compile(r"(\x1b\[0K)?section_(start|end):\d+:[^\r\n]*\r(\x1b\[0K)?")


class Pipelines:
    """`root` is the project's path in the API. A job's handle is a path under it."""

    def __init__(self, client: Client, root: str) -> None:
        self._client, self._root = client, root

    def jobs(self, commit: str, request: Any) -> list[CiJob]:
        """`request` is the merge request, or None."""
        pipeline = self._head_pipeline(commit, request) or self._latest_pipeline(commit)
        statuses = self._list(f"/repository/commits/{commit}/statuses", stage="external")
        jobs = {each["name"]: _job(each) for each in statuses}
        if not pipeline:
            return list(jobs.values())
        path = f"/pipelines/{pipeline['id']}"
        own = [_job(each, f"/jobs/{each['id']}/trace") for each in self._list(f"{path}/jobs")]
        own += [_job(each, _child(each, pipeline)) for each in self._list(f"{path}/bridges")]
        for job in own:  # A status of the same name must not hide a job, nor a job a status.
            other = jobs.get(job.name)
            if not other or other.state == "passed" or job.state == "failed":
                jobs[job.name] = job
        return [*jobs.values(), *self._unexplained(pipeline, list(jobs.values()))]

    def log(self, job: CiJob) -> str:
        try:
            if job.handle.startswith("/pipelines/"):
                return self._log_of_child(job.handle)
            return self._trace(job.handle) if job.handle else ""
        except ForgeRefused:  # It was erased, or the role may not read it.
            return ""

    def _head_pipeline(self, commit: str, request: Any) -> Any:
        """After a push it stays that of the commit before, until a new one is made."""
        pipeline = request and request.get("head_pipeline")
        if not pipeline or pipeline["source"] == "external":
            return None
        if pipeline["sha"] == commit:
            return pipeline
        ref = f"refs/merge-requests/{request['iid']}"
        if pipeline["ref"] == f"{ref}/train" and request["merge_when_pipeline_succeeds"]:
            return pipeline if request["sha"] == commit else None  # A push takes it off the train.
        if pipeline["ref"] in (f"{ref}/merge", f"{ref}/train"):
            merged = self._client.find(f"{self._root}/repository/commits/{pipeline['sha']}")
            return pipeline if merged and commit in merged["parent_ids"][1:] else None
        return None

    def _latest_pipeline(self, commit: str) -> Any:
        try:
            found = self._list("/pipelines", sha=commit)
        except ForgeRefused as refusal:
            if refusal.status == 403 and not self._client.get(self._root).get("jobs_enabled", True):
                return None
            raise
        return next((each for each in reversed(found) if each["source"] != "external"), None)

    def _unexplained(self, pipeline: Any, jobs: list[CiJob]) -> list[CiJob]:
        """The pipeline itself, where no job shows what is wrong with it, as with bad YAML."""
        shown = {"passed", *(job.state for job in jobs)}
        if _state(pipeline) in shown or shown & {"pending", "failed"}:
            return []
        # Read again, since it may have ended after it was read and before its jobs were.
        pipeline = self._client.get(f"{self._root}/pipelines/{pipeline['id']}")
        state, link = _state(pipeline), pipeline["web_url"]
        job = CiJob(name="pipeline", state=state, detail=pipeline["yaml_errors"] or "", link=link)
        return [] if state in shown else [job]

    def _log_of_child(self, path: str) -> str:
        failed = [each for each in self._list(f"{path}/jobs") if _state(each) == "failed"]
        logs = [
            f"{each['name']}:\n" + self._trace(f"/jobs/{each['id']}/trace")
            for each in failed[:_MOST_CHILD_LOGS]
        ]
        return "\n".join(logs) or self._client.get(self._root + path)["yaml_errors"] or ""

    def _trace(self, path: str) -> str:
        return _SECTION_MARK.sub("", self._client.tail(self._root + path))

    def _list(self, path: str, **query: str) -> list[Any]:
        found = self._client.pages(self._root + path, **query, per_page=100)
        return sorted(found, key=lambda each: each["id"])


def _state(found: Any) -> CiState:
    if found.get("allow_failure") and found["status"] in (*_ENDED, "manual"):
        return "passed"
    return _ENDED.get(found["status"], "pending")


def _job(found: Any, handle: str = "") -> CiJob:
    waits = "waits to be started by hand" if found["status"] == "manual" else ""
    return CiJob(
        name=found["name"],
        state=_state(found),
        detail=found.get("description") or found.get("failure_reason") or waits,
        link=found.get("web_url") or found.get("target_url") or "",
        handle=handle,
    )


def _child(bridge: Any, pipeline: Any) -> str:
    """Another project's logs are not for this project's agents."""
    child = bridge["downstream_pipeline"]
    is_ours = child and child["project_id"] == pipeline["project_id"]
    return f"/pipelines/{child['id']}" if is_ours else ""
