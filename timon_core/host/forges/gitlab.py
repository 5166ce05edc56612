"""GitLab, through version 4 of its API."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import quote

from timon_core.host.forges import gitlab_notes
from timon_core.host.forges.client import Client
from timon_core.host.forges.forge import Forge
from timon_core.host.forges.gitlab_notes import escape, unescape
from timon_core.host.forges.gitlab_pipelines import Pipelines
from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.forges.failures import ForgeRefused
from timon_core.rules.forges.locations import Place
from timon_core.rules.forges.records import (
    CiJob,
    Issue,
    Labelling,
    MergeAnswer,
    Note,
    PullRequest,
    Rights,
)

_DEVELOPER = 30
_LONGEST_TITLE = 255
_SETTLED = timedelta(seconds=90)
_PULL_STAMP = ("updated_at", "sha", "user_notes_count", "detailed_merge_status")
_ISSUE_STAMP = ("updated_at", "user_notes_count", "state", "labels")
_UNCHECKED = "GitLab has yet to work out whether it can be merged."
_BLOCKERS = {
    "approvals_syncing": _UNCHECKED,
    "checking": _UNCHECKED,
    "preparing": _UNCHECKED,
    "unchecked": _UNCHECKED,
    "ci_must_pass": "A pipeline must pass first.",
    "ci_still_running": "Its pipeline is still running.",
    "conflict": "It conflicts with the base.",
    "discussions_not_resolved": "Its threads must be resolved first.",
    "draft_status": "It is a draft.",
    "not_approved": "It needs an approval.",
    "not_open": "It is not open.",
    "requested_changes": "A reviewer has requested changes.",
}


class GitLab(Forge):
    def __init__(self, place: Place, client: Client) -> None:
        super().__init__(place, client)
        self._root = f"/projects/{quote(place.repo, safe='')}"
        self._pulls, self._issues = f"{self._root}/merge_requests", f"{self._root}/issues"
        self._train = f"{self._root}/merge_trains/merge_requests"
        self._pipelines = Pipelines(client, self._root)
        self._just_read: dict[int, Any] = {}  # Spares `jobs` a request after `pull`.

    @staticmethod
    def api_of(url: str) -> str:
        return f"{url}/api/v4"

    def rights(self) -> Rights:
        account, project = self._client.get("/user"), self._project
        may_push = account.get("is_admin") or self._is_developer(account)
        return Rights(
            user=account["username"],
            can_write=may_push and not project.get("archived"),
            merge_styles=_merge_styles(project),
            has_issues=bool(project.get("issues_enabled")),
        )

    def can_write(self, user: str) -> bool:
        found = self._client.get("/users", username=user) if user else []  # Else it lists all.
        return any(self._is_developer(account) for account in found)

    def open_pulls(self) -> dict[int, str]:
        found = self._oldest_first(self._pulls, state="opened")
        return {each["iid"]: _stamp(each, _PULL_STAMP, self._client.now) for each in found}

    def pulls_from(self, branch: str) -> list[PullRequest]:
        return [
            self._pull(each)
            for each in self._oldest_first(self._pulls, state="all", source_branch=branch)
            if each["source_project_id"] == each["target_project_id"]
        ]

    def pull(self, number: int) -> PullRequest:
        self._just_read[number] = self._client.get(f"{self._pulls}/{number}")
        return self._pull(self._just_read[number])

    def open_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        fields = {
            "source_branch": branch,
            "target_branch": base,
            "title": title[:_LONGEST_TITLE],
            "description": escape(body),
        }
        return self._pull(self._client.send("POST", self._pulls, fields))

    def describe_pull(self, number: int, body: str) -> None:
        self._client.send("PUT", f"{self._pulls}/{number}", {"description": escape(body)})

    def close_pull(self, number: int) -> None:
        self._client.send("PUT", f"{self._pulls}/{number}", {"state_event": "close"})

    def jobs(self, commit: str, pull: int | None = None) -> list[CiJob]:
        if pull is None:
            return self._pipelines.jobs(commit, None)
        request = self._just_read.pop(pull, None) or self._client.get(f"{self._pulls}/{pull}")
        return self._pipelines.jobs(commit, request)

    def log(self, job: CiJob) -> str:
        return self._pipelines.log(job)

    def notes(self, number: int) -> list[Note]:
        path = f"{self._pulls}/{number}"
        # In this order, a request for changes is not seen before the event that gives it its key.
        reviewers = self._client.find(f"{path}/reviewers", per_page=100) or []
        discussions = self._client.pages(f"{path}/discussions", per_page=100)
        return gitlab_notes.of_merge_request(discussions, reviewers)

    def answer(self, number: int, note: Note | None, text: str) -> None:
        thread = f"/discussions/{note.thread}" if note and note.thread else ""
        self._client.send("POST", f"{self._pulls}/{number}{thread}/notes", {"body": escape(text)})

    def merge(self, pull: PullRequest, style: MergeStyle) -> MergeAnswer:
        path = f"{self._pulls}/{pull.number}"
        request = self._client.get(path)
        if request["sha"] != pull.head:
            return MergeAnswer("refused", "Its branch has moved.")
        if request["state"] == "merged":
            return MergeAnswer("merged")
        if self._is_on_train(request):
            return MergeAnswer("queued")
        if blocker := _blocker(request, style, _merge_styles(self._project)):
            return blocker
        fields = {"sha": pull.head, "squash": style == "squash"}
        try:
            if self._project.get("merge_trains_enabled"):
                return self._join_train(pull, fields)
            if self._client.send("PUT", f"{path}/merge", fields)["state"] == "merged":
                return MergeAnswer("merged")
        except ForgeRefused as refusal:
            return MergeAnswer("refused", f"GitLab says: {refusal.said}.")
        return MergeAnswer("refused", "GitLab has not finished merging it.")

    def leave_queue(self, pull: PullRequest) -> None:
        path = f"{self._pulls}/{pull.number}"
        request = self._client.get(path)
        # A place on a train is one kind of auto-merge.
        if request["state"] == "opened" and request["merge_when_pipeline_succeeds"]:
            self._client.send("POST", f"{path}/cancel_merge_when_pipeline_succeeds")

    def labelled(self, label: str) -> list[Issue]:
        # To GitLab these two mean "with no label" and "with some label".
        only = {} if label.lower() in ("none", "any") else {"labels": label}
        found = self._oldest_first(self._issues, state="opened", **only)
        # The words of a confidential one would show in its merge request.
        return [
            _issue(each, self._client.now)
            for each in found
            if label in each["labels"] and not each.get("confidential")
        ]

    def issue(self, number: int) -> Issue | None:
        found = self._client.find(f"{self._issues}/{number}")
        return _issue(found, self._client.now) if found and not found.get("moved_to_id") else None

    def labelling(self, number: int, label: str) -> Labelling | None:
        events = self._client.pages(f"{self._issues}/{number}/resource_label_events", per_page=100)
        given = [
            event
            for event in events
            if event["action"] == "add" and event["label"] and event["label"]["name"] == label
        ]
        last = max(given, key=lambda event: event["id"], default=None)
        return last and Labelling((last["user"] or {}).get("username", ""), str(last["id"]))

    def issue_notes(self, number: int) -> list[Note]:
        return gitlab_notes.of_issue(self._oldest_first(f"{self._issues}/{number}/notes"))

    def write_on_issue(self, number: int, text: str, replacing: Note | None) -> None:
        method, which = ("PUT", f"/{replacing.key}") if replacing else ("POST", "")
        self._client.send(method, f"{self._issues}/{number}/notes{which}", {"body": escape(text)})

    def close_issue(self, number: int) -> None:
        self._client.send("PUT", f"{self._issues}/{number}", {"state_event": "close"})

    @cached_property
    def _project(self) -> Any:
        return self._client.get(self._root)

    def _oldest_first(self, path: str, **query: str) -> list[Any]:
        return self._client.pages(path, **query, order_by="created_at", sort="asc", per_page=100)

    def _is_developer(self, account: Any) -> bool:
        member = self._client.find(f"{self._root}/members/all/{account['id']}")
        return bool(
            member
            and member["access_level"] >= _DEVELOPER
            and member["state"] == member.get("membership_state", "active") == "active"
        )

    def _pull(self, request: Any) -> PullRequest:
        state = request["state"]  # It is "locked" while it is being merged.
        merged = request["merge_commit_sha"] or request["squash_commit_sha"] or request["sha"]
        return PullRequest(
            number=request["iid"],
            link=request["web_url"],
            state=state if state in ("merged", "closed") else "open",
            base=request["target_branch"],
            head=request["sha"] or "",
            body=unescape(request["description"] or ""),
            draft=request["draft"],
            queued=self._is_on_train(request),
            merged_sha=merged if state == "merged" else None,
        )

    def _is_on_train(self, request: Any) -> bool:
        return bool(
            request["state"] in ("opened", "locked")
            and request["merge_when_pipeline_succeeds"]
            and self._project.get("merge_trains_enabled")
            and self._client.find(f"{self._train}/{request['iid']}")
        )

    def _join_train(self, pull: PullRequest, fields: dict[str, Any]) -> MergeAnswer:
        cars = self._client.send("POST", f"{self._train}/{pull.number}", fields)
        # The reply is a page of the train, which a long one overflows.
        if any(car["merge_request"]["iid"] == pull.number for car in cars or []) or (
            self._client.find(f"{self._train}/{pull.number}")
        ):
            return MergeAnswer("joined")
        self.leave_queue(pull)  # It would join later, when Timon may no longer want it to.
        return MergeAnswer("refused", "The merge train does not take it yet.")


def _merge_styles(project: Any) -> tuple[MergeStyle, ...]:
    """The project fixes the method. A merge request can only choose whether to squash."""
    plain: MergeStyle = "rebase" if project.get("merge_method") == "ff" else "merge"
    squashing = project.get("squash_option")
    if squashing == "always":
        return ("squash",)
    return (plain,) if squashing == "never" else (plain, "squash")


def _blocker(request: Any, style: MergeStyle, offered: tuple[str, ...]) -> MergeAnswer | None:
    status = request.get("detailed_merge_status") or _status_on_old_server(request)
    if style not in offered:
        return MergeAnswer("refused", f"The project allows {' or '.join(offered)}, not {style}.")
    if status == "need_rebase":
        return MergeAnswer("behind", "The project wants the branch to hold all of the base.")
    if status != "mergeable":
        return MergeAnswer("refused", _BLOCKERS.get(status, f"GitLab holds it as {status}."))
    if not request["user"]["can_merge"]:  # Trying would get a 401, like an expired token.
        base = request["target_branch"]
        return MergeAnswer("refused", f"The token's account is not allowed to merge into {base}.")
    return None


def _status_on_old_server(request: Any) -> str:
    """Such a server tells of approvals and pipelines only by refusing the merge."""
    if request["state"] != "opened":
        return "not_open"
    if request["draft"]:
        return "draft_status"
    if request["has_conflicts"]:
        return "conflict"
    if not request["blocking_discussions_resolved"]:
        return "discussions_not_resolved"
    return "mergeable" if request["merge_status"] == "can_be_merged" else "checking"


def _issue(found: Any, now: datetime) -> Issue:
    return Issue(
        number=found["iid"],
        link=found["web_url"],
        title=found["title"],
        text=found["description"] or "",
        author=found["author"]["username"],
        is_open=found["state"] == "opened",
        labels=tuple(found["labels"]),
        stamp=_stamp(found, _ISSUE_STAMP, now),
    )


def _stamp(found: Any, fields: tuple[str, ...], now: datetime) -> str:
    """For a minute after `updated_at` a note may not move it, so the stamp changes after that."""
    is_settled = now - datetime.fromisoformat(found["updated_at"]) > _SETTLED
    return str([is_settled, *map(found.get, fields)])
