"""The pipelines of the stand-in for GitLab."""

from dataclasses import dataclass, field

PROJECT_ID = 7


@dataclass(kw_only=True, eq=False)
class Job:
    """`kind` is jobs, bridges or external. `text` is its trace, or a status's description."""

    id: int
    name: str
    status: str
    text: str = ""
    kind: str = "jobs"
    allow_failure: bool = False
    child: "Pipeline | None" = None

    def shown(self, url):
        """As its pipeline lists it."""
        fields = self._common() | {"stage": "test", "web_url": f"{url}/-/jobs/{self.id}"}
        if self.kind == "bridges":
            fields["downstream_pipeline"] = self.child and self.child.shown(url)
        elif self.status == "failed":
            fields["failure_reason"] = "script_failure"
        return fields

    def shown_as_status(self):
        is_external = self.kind == "external"
        return self._common() | {
            "description": self.text if is_external else None,
            "target_url": f"https://ci.example.invalid/{self.id}" if is_external else None,
        }

    def _common(self):
        return {name: getattr(self, name) for name in ("id", "name", "status", "allow_failure")}


@dataclass(kw_only=True, eq=False)
class Pipeline:
    """Without a `status`, its jobs give it one."""

    id: int
    sha: str
    ref: str
    source: str = "push"
    status: str | None = None
    yaml_errors: str | None = None
    project_id: int = PROJECT_ID
    jobs: list[Job] = field(default_factory=list)

    def latest(self):
        """Without those that were retried, the newest first."""
        last = {(job.kind, job.name): job for job in self.jobs}
        return sorted(last.values(), key=lambda job: -job.id)

    def shown(self, url, whole=False):
        counted = {job.status for job in self.latest() if not job.allow_failure}
        worst = ("running", "pending", "failed", "canceled", "manual")
        fields = {
            name: getattr(self, name) for name in ("id", "project_id", "sha", "ref", "source")
        }
        fields["status"] = self.status or next((x for x in worst if x in counted), "success")
        fields["web_url"] = f"{url}/-/pipelines/{self.id}"
        return fields | ({"yaml_errors": self.yaml_errors} if whole else {})
