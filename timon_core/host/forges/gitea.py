"""Gitea, and Forgejo, whose API comes from it."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote, urlsplit
from uuid import uuid4

from timon_core.host.forges.forge import Forge
from timon_core.host.forges.gitea_writers import Writers
from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.forges.failures import ForgeRefused
from timon_core.rules.forges.records import (
    CiJob,
    Issue,
    Labelling,
    MergeAnswer,
    Note,
    PullRequest,
    Rights,
)

_PAGE = 50  # The most that a server gives, unless it is set up otherwise.
_STYLES: dict[MergeStyle, str] = {
    "merge": "allow_merge_commits",
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase",
}
_VERDICTS: dict[str, Literal["approved", "changes_requested"]] = {
    "APPROVED": "approved",
    "REQUEST_CHANGES": "changes_requested",
}
_JOB_STATES: dict[str, Literal["pending", "passed", "failed"]] = {
    "success": "passed",
    "skipped": "passed",
    "warning": "passed",
    "failure": "failed",
    "error": "failed",
}
_BEST_FIRST = ("passed", "stopped", "pending", "failed")


class Gitea(Forge):
    @staticmethod
    def api_of(url: str) -> str:
        return f"{url}/api/v1"

    def rights(self) -> Rights:
        repository = self._repository
        return Rights(
            user=self._user,
            can_write=repository["permissions"]["push"] and not repository["archived"],
            merge_styles=tuple(style for style, key in _STYLES.items() if repository[key]),
            has_issues=repository["has_issues"] and not repository.get("external_tracker"),
        )

    def can_write(self, user: str) -> bool:
        return bool(user) and self._writers.include(user)

    def open_pulls(self) -> dict[int, str]:
        return {
            each["number"]: self._stamp(each, each["head"]["sha"])
            for each in self._client.pages(f"{self._root}/pulls", state="open", limit=_PAGE)
        }

    def pulls_from(self, branch: str) -> list[PullRequest]:
        # The list has no filter for a branch. Asking by branch needs the base, and gives only one.
        path, repository = f"{self._root}/pulls", self._repository
        latest: dict[str, str | int] = {"state": "closed", "sort": "recentupdate", "limit": _PAGE}
        found = [
            *self._client.pages(path, state="open", limit=_PAGE),
            *self._client.get(path, page=1, **latest),
            *self._client.get(path, page=1, poster=self._user, **latest),
            self._client.find(f"{path}/{_part(repository['default_branch'])}/{_part(branch)}"),
        ]
        own = {
            each["number"]: _pull(each)
            for each in filter(None, found)
            # `ref` stops naming a branch that is deleted.
            if (each["head"]["label"], each["head"]["repo_id"]) == (branch, repository["id"])
        }
        return [own[number] for number in sorted(own)]

    def pull(self, number: int) -> PullRequest:
        found = self._client.get(f"{self._root}/pulls/{number}")
        if found["merged"]:  # Its head goes on following the branch. This ref stays as it was.
            refs = self._client.find(f"{self._root}/git/refs/pull/{number}/head")
            found["head"]["sha"] = refs[0]["object"]["sha"] if refs else found["head"]["sha"]
        return _pull(found)

    def open_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        wanted = {"head": branch, "base": base, "title": title, "body": body}
        return _pull(self._client.send("POST", f"{self._root}/pulls", wanted))

    def describe_pull(self, number: int, body: str) -> None:
        self._client.send("PATCH", f"{self._root}/pulls/{number}", {"body": body})

    def close_pull(self, number: int) -> None:
        self._client.send("PATCH", f"{self._root}/pulls/{number}", {"state": "closed"})

    def jobs(self, commit: str, pull: int | None = None) -> list[CiJob]:
        path = f"{self._root}/commits/{_part(commit)}/status"
        statuses = self._client.uncounted_pages(path, "statuses", limit=_PAGE)
        jobs = [self._job(each, commit) for each in statuses]
        # Actions may run one job for the push and for the pull request. The worse result counts.
        jobs.sort(key=lambda job: _BEST_FIRST.index(job.state))
        return list({job.name: job for job in jobs}.values())

    def log(self, job: CiJob) -> str:
        if not job.handle:
            return ""
        with suppress(ForgeRefused):  # Gitea lists runs only to an owner, and Forgejo may not.
            return self._log_by_api(job)
        with suppress(ForgeRefused):
            text = self._client.tail(f"{job.link}/logs")  # What anyone may download, if public.
            if re.search(r"^\d{4}-\d\d-\d\dT", text, re.MULTILINE):  # Or it is the sign-in page.
                return text
        return ""

    def notes(self, number: int) -> list[Note]:
        # Reviews and both kinds of comment have a comment's id, which orders those of one second.
        found = [(each["id"], _comment(each)) for each in self._comments(number)]
        reviews = [each for each in self._reviews(number) if each["state"] != "PENDING"]
        last = {_author(each): each for each in reviews if each["state"] in _VERDICTS}
        for review in reviews:
            # Only a reviewer's last verdict counts, and its dismissal brings back no earlier one.
            latest = last.get(_author(review), review)
            dismissed = review["dismissed"] or latest["dismissed"]
            if review["state"] in _VERDICTS or (review["state"] == "COMMENT" and review["body"]):
                place = re.search(r"#issuecomment-(\d+)$", review["html_url"])
                found.append((int(place[1]) if place else 0, _review(review, dismissed)))
            if review["comments_count"]:
                # A reviewer's next verdict may dismiss this one, but takes back no comment.
                void = review["dismissed"] and review is latest
                path = f"{self._root}/pulls/{number}/reviews/{review['id']}/comments"
                found += _on_lines(self._client.get(path), review["commit_id"], void)
        return [note for _, note in sorted(found, key=lambda each: (each[1].at, each[0]))]

    def answer(self, number: int, note: Note | None, text: str) -> None:
        # A new review would publish a draft that the token's owner is writing.
        if not (note and note.thread) or any(
            each["state"] == "PENDING" and _author(each) == self._user
            for each in self._reviews(number)
        ):
            self.write_on_issue(number, text, None)
            return
        # The API has no replies. Comments on the same line are shown as one thread.
        side, line, path = note.thread.split(":", 2)
        comment = {"path": path, f"{side}_position": int(line), "body": text}
        review = {"event": "COMMENT", "commit_id": note.commit, "comments": [comment]}
        self._client.send("POST", f"{self._root}/pulls/{number}/reviews", review)

    def merge(self, pull: PullRequest, style: MergeStyle) -> MergeAnswer:
        # Without `force_merge`, protection holds for an administrator too.
        wanted = {"Do": style, "head_commit_id": pull.head}
        try:
            self._client.send("POST", f"{self._root}/pulls/{pull.number}/merge", wanted)
        except ForgeRefused as refusal:
            if refusal.status not in (405, 409):
                raise
            said = refusal.said
            if "try again later" in said.lower():
                said = "It conflicts with the base, or that is still being checked"
            outcome: Literal["behind", "refused"] = (
                "behind" if "behind the base" in said else "refused"
            )
            return MergeAnswer(outcome, f"{said[:1].upper()}{said[1:]}.")
        return MergeAnswer("merged")

    def leave_queue(self, pull: PullRequest) -> None:
        """Gitea has no merge queue, so no pull request is ever in one."""

    def labelled(self, label: str) -> list[Issue]:
        found = self._with_label(f"{self._root}/issues", label)
        if self._writers.teams is not None:  # Only the search knows an organization's labels.
            owner = self._repository["owner"]["login"]
            found += self._with_label("/repos/issues/search", label, owner=owner)
        own = (each for each in found if each["repository"]["id"] == self._repository["id"])
        return list({each["number"]: self._issue(each) for each in own}.values())

    def issue(self, number: int) -> Issue | None:
        found = self._client.find(f"{self._root}/issues/{number}")
        return self._issue(found) if found else None

    def labelling(self, number: int, label: str) -> Labelling | None:
        events = self._client.uncounted_pages(f"{self._root}/issues/{number}/timeline", limit=_PAGE)
        for event in reversed(events):
            is_given = event["type"] == "label" and event["body"] == "1"  # Empty for a removal.
            if is_given and event["label"] and event["label"]["name"] == label:
                return Labelling(_author(event), str(event["id"]))
        return None

    def issue_notes(self, number: int) -> list[Note]:
        return [_comment(each) for each in self._comments(number)]

    def write_on_issue(self, number: int, text: str, replacing: Note | None) -> None:
        if replacing:
            path = f"{self._root}/issues/comments/{replacing.key}"
            self._client.send("PATCH", path, {"body": text})
        else:
            self._client.send("POST", f"{self._root}/issues/{number}/comments", {"body": text})

    def close_issue(self, number: int) -> None:
        self._client.send("PATCH", f"{self._root}/issues/{number}", {"state": "closed"})

    @property
    def _root(self) -> str:
        return f"/repos/{quote(self.place.repo)}"

    @cached_property
    def _repository(self) -> Any:
        return self._client.get(self._root)

    @cached_property
    def _user(self) -> str:
        return str(self._client.get("/user")["login"])

    @cached_property
    def _writers(self) -> Writers:
        return Writers(self._client, self._root, self._repository, self._user)

    def _log_by_api(self, job: CiJob) -> str:
        # The numbers in a job's address are not the ids that the API takes.
        actions, page = f"{self._root}/actions", urlsplit(job.link).path
        runs = self._client.get(f"{actions}/runs", head_sha=job.handle, limit=_PAGE)
        for run in runs["workflow_runs"] or []:
            if page.startswith(urlsplit(run["html_url"]).path + "/"):
                for each in self._client.pages(f"{actions}/runs/{run['id']}/jobs", "jobs"):
                    if urlsplit(each["html_url"]).path == page:
                        return self._client.tail(f"{actions}/jobs/{each['id']}/logs")
        return ""

    def _comments(self, number: int) -> list[Any]:
        return self._client.pages(f"{self._root}/issues/{number}/comments", limit=_PAGE)

    def _reviews(self, number: int) -> list[Any]:
        return self._client.pages(f"{self._root}/pulls/{number}/reviews", limit=_PAGE)

    def _with_label(self, path: str, label: str, **more: str) -> list[Any]:
        query = {"state": "open", "type": "issues", "labels": label, **more}
        # A label that is not known filters nothing out, and the first issue is likely to show it.
        first = self._client.get(path, page=1, limit=1, **query)
        if not (first and label in _labels(first[0])):
            return []
        found = self._client.pages(path, limit=_PAGE, **query)
        return [each for each in found if label in _labels(each)]

    def _issue(self, issue: Any) -> Issue:
        return Issue(
            number=issue["number"],
            link=issue["html_url"],
            title=issue["title"],
            text=issue["body"],
            author=_author(issue),
            is_open=issue["state"] == "open",
            labels=_labels(issue),
            stamp=self._stamp(issue, issue["state"], *_labels(issue)),
        )

    def _stamp(self, item: Any, *parts: str) -> str:
        """Times are in whole seconds, so what has only just changed may change again unseen."""
        age = self._client.now - datetime.fromisoformat(item["updated_at"])
        unsure = [uuid4().hex] if timedelta(0) <= age < timedelta(seconds=2) else []
        return " ".join([item["updated_at"], str(item["comments"]), *parts, *unsure])

    def _job(self, status: Any, commit: str) -> CiJob:
        name, link, detail = status["context"], status["target_url"], status["description"]
        front = urlsplit(self.place.url)
        origin = f"{front.scheme}://{front.netloc}"
        link = origin + link if link.startswith("/") else link
        own = re.escape(f"{self.place.url}/{self.place.repo}") + r"/actions/runs/\d+/jobs/\d+"
        state = _JOB_STATES.get(status["status"], "pending")
        if not re.fullmatch(own, link, re.IGNORECASE):
            return CiJob(name=name, state=state, detail=detail, link=link)
        return CiJob(
            name=re.sub(r" \(\w+\)$", "", name),  # It ends in the event, which differs on the base.
            state="stopped" if detail == "Has been cancelled" else state,
            detail=detail,
            link=link,
            handle=commit,
        )


def _part(name: str) -> str:
    return quote(name, safe="")


def _author(item: Any) -> str:
    """What was imported from another forge has no author here."""
    return str(item["user"]["login"]) if item["user"] and not item.get("original_author") else ""


def _labels(issue: Any) -> tuple[str, ...]:
    return tuple(each["name"] for each in issue["labels"] or [])


def _pull(pull: Any) -> PullRequest:
    return PullRequest(
        number=pull["number"],
        link=pull["html_url"],
        state="merged" if pull["merged"] else pull["state"],
        base=pull["base"]["ref"],
        head=pull["head"]["sha"],
        body=pull["body"],
        draft=pull.get("draft", False),
        merged_sha=pull["merge_commit_sha"] if pull["merged"] else None,
    )


def _comment(comment: Any) -> Note:
    at = datetime.fromisoformat(comment["created_at"])
    return Note(key=str(comment["id"]), author=_author(comment), at=at, text=comment["body"])


def _review(review: Any, dismissed: bool) -> Note:
    verdict = None if dismissed else _VERDICTS.get(review["state"])
    return Note(
        key=f"review-{review['id']}",
        author=_author(review),
        at=datetime.fromisoformat(review["submitted_at"]),
        text=review["body"],
        asks=verdict == "changes_requested",
        verdict=verdict,
        commit=review["commit_id"] or None,
    )


def _on_lines(comments: list[Any], commit: str, void: bool) -> list[tuple[int, Note]]:
    """Those of one review, with their ids. Their own `commit_id` is what blame says of the line."""
    resolved = {_thread(each) for each in comments if each["resolver"]}  # Only its first says so.
    return [
        (
            each["id"],
            Note(
                key=str(each["id"]),
                author=_author(each),
                at=datetime.fromisoformat(each["created_at"]),
                text=each["body"],
                asks=not (void or _thread(each) in resolved),
                thread=_thread(each),
                path=each["path"],
                line=each["position"] or None,  # A line that was removed is no line of the commit.
                commit=commit or None,
                code=each["diff_hunk"] or None,
            ),
        )
        for each in comments
    ]


def _thread(comment: Any) -> str:
    if comment["position"]:
        return f"new:{comment['position']}:{comment['path']}"
    return f"old:{comment['original_position']}:{comment['path']}"
