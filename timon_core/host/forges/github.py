"""GitHub: github.com, ghe.com and Enterprise Server."""

from datetime import datetime, timedelta
from typing import Any, Literal
from urllib.parse import quote, urlsplit
from uuid import uuid4

from timon_core.host.forges.client import Client
from timon_core.host.forges.forge import Forge
from timon_core.host.forges.github_ci import GitHubCi
from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused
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

_STYLES: dict[MergeStyle, str] = {
    "merge": "allow_merge_commit",
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase_merge",
}
_VERDICTS: dict[str, Literal["approved", "changes_requested"]] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes_requested",
}
_UNSURE = timedelta(seconds=2)
_MERGEABLE = ("clean", "has_hooks", "unstable")  # The last: a job that is not required is red.
_UNDECIDED = MergeAnswer("refused", "GitHub has not yet worked out whether it can be merged.")
_UNMERGEABLE = {
    "behind": MergeAnswer("behind", "The base's protection wants the branch up to date."),
    "blocked": MergeAnswer(
        "refused", "The base's protection is not met: it may want an approval or a required check."
    ),
    "dirty": MergeAnswer("refused", "It conflicts with the base."),
    "draft": MergeAnswer("refused", "It is a draft."),
}

_VIEWER = "query { viewer { login } }"
_QUEUE = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { id isInMergeQueue isMergeQueueEnabled }
  }
}"""
_ENQUEUE = """mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}"""
_DEQUEUE = "mutation($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"


class GitHub(Forge):
    """It uses REST, where an unchanged reply is free, and GraphQL for what REST cannot tell."""

    def __init__(self, place: Place, client: Client) -> None:
        super().__init__(place, client)
        self._repo = f"/repos/{quote(place.repo)}"
        self._ci = GitHubCi(client, self._repo)

    @staticmethod
    def api_of(url: str) -> str:
        host = urlsplit(url).netloc.lower().removeprefix("www.").removeprefix("api.")
        if host == "github.com" or host.endswith(".ghe.com"):
            return f"https://api.{host}"
        return f"{url}/api/v3"

    def rights(self) -> Rights:
        repo = self._client.get(self._repo)
        try:
            user = self._client.get("/user")["login"]
            can_write = repo.get("permissions", {}).get("push", False)
        except ForgeRefused as refusal:
            if refusal.status != 403:
                raise
            # An app's token has no user and no role. Only one that may write sees these settings.
            user = self._graphql(_VIEWER)["viewer"]["login"]
            can_write = _STYLES["merge"] in repo
        return Rights(
            user=user,
            can_write=can_write and not repo["archived"],
            merge_styles=tuple(style for style, key in _STYLES.items() if repo.get(key, True)),
            has_issues=repo["has_issues"],
        )

    def can_write(self, user: str) -> bool:
        found = self._client.find(f"{self._repo}/collaborators/{quote(user, safe='')}/permission")
        return found is not None and found["permission"] in ("admin", "write")

    def open_pulls(self) -> dict[int, str]:
        pulls = self._list("/pulls", state="open", direction="asc")
        return {each["number"]: self._stamp(each, each["head"]["sha"]) for each in pulls}

    def pulls_from(self, branch: str) -> list[PullRequest]:
        owner = self.place.repo.partition("/")[0]
        return [
            _pull(each)
            for each in self._list("/pulls", state="all", head=f"{owner}:{branch}", direction="asc")
            # An organisation may own a fork of its own repository. A deleted fork is null.
            if (each["head"]["repo"] or {}).get("id") == each["base"]["repo"]["id"]
            and each["head"]["ref"] == branch
        ]

    def pull(self, number: int) -> PullRequest:
        return _pull(self._client.get(f"{self._repo}/pulls/{number}"))

    def open_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        return _pull(self._send("POST", "/pulls", head=branch, base=base, title=title, body=body))

    def describe_pull(self, number: int, body: str) -> None:
        self._send("PATCH", f"/pulls/{number}", body=body)

    def close_pull(self, number: int) -> None:
        self._send("PATCH", f"/pulls/{number}", state="closed")

    def jobs(self, commit: str, pull: int | None = None) -> list[CiJob]:
        return self._ci.jobs(commit)

    def log(self, job: CiJob) -> str:
        return self._ci.log(job)

    def notes(self, number: int) -> list[Note]:
        # Reviews come first, so that one submitted meanwhile shows whole or not at all.
        reviews = {
            each["id"]: each
            for each in self._list(f"/pulls/{number}/reviews")
            if each["state"] != "PENDING"
        }
        found = [(each["id"], _comment(each)) for each in self._list(f"/issues/{number}/comments")]
        found += [
            (each["id"], _review(each))
            for each in reviews.values()
            if each["body"] or each["state"] in _VERDICTS  # Each reply comes in an empty review.
        ]
        for each in self._list(f"/pulls/{number}/comments"):
            review = each["pull_request_review_id"]
            if review is None or review in reviews:
                found.append((each["id"], _line_comment(each, reviews.get(review, {}))))
        return [note for _, note in sorted(found, key=lambda pair: (pair[1].at, pair[0]))]

    def answer(self, number: int, note: Note | None, text: str) -> None:
        if note and note.thread:
            thread = quote(note.thread, safe="")
            self._send("POST", f"/pulls/{number}/comments/{thread}/replies", body=text)
        else:
            self._send("POST", f"/issues/{number}/comments", body=text)

    def merge(self, pull: PullRequest, style: MergeStyle) -> MergeAnswer:
        found = self._client.get(f"{self._repo}/pulls/{pull.number}")
        now = _pull(found)
        if (now.head, now.base) != (pull.head, pull.base):
            return MergeAnswer("refused", "The pull request has changed meanwhile.")
        if now.state == "merged":
            return MergeAnswer("merged")
        if now.state == "closed":
            return MergeAnswer("refused", "The pull request is closed.")
        queue = self._queue(pull)
        if queue["isInMergeQueue"]:
            return MergeAnswer("queued")
        # The request to merge would let an administrator's token past the protection.
        if (state := "draft" if now.draft else found["mergeable_state"]) not in _MERGEABLE:
            return _UNMERGEABLE.get(state, _UNDECIDED)
        try:
            if queue["isMergeQueueEnabled"]:
                self._graphql(_ENQUEUE, id=queue["id"], head=pull.head)
                return MergeAnswer("joined")
            self._send("PUT", f"/pulls/{pull.number}/merge", sha=pull.head, merge_method=style)
        except ForgeRefused as refusal:
            if refusal.status not in (405, 409, 422):
                raise
            return MergeAnswer("refused", f"{refusal.said}.")
        return MergeAnswer("merged")

    def leave_queue(self, pull: PullRequest) -> None:
        if (queue := self._queue(pull))["isInMergeQueue"]:
            try:
                self._graphql(_DEQUEUE, id=queue["id"])
            except ForgeRefused:
                if self._queue(pull)["isInMergeQueue"]:  # Else it left by itself meanwhile.
                    raise

    def labelled(self, label: str) -> list[Issue]:
        found = self._list("/issues", state="open", labels=label, direction="asc")
        return [self._issue(each) for each in found if "pull_request" not in each]

    def issue(self, number: int) -> Issue | None:
        found = self._client.find(f"{self._repo}/issues/{number}")
        if found is None or "pull_request" in found:
            return None
        # A moved issue redirects, but so does each issue of a repository that was renamed.
        home = found["repository_url"]
        is_here = home.lower().endswith(self._repo.lower())
        is_here = is_here or home == self._client.get(self._repo)["url"]
        return self._issue(found) if is_here else None

    def labelling(self, number: int, label: str) -> Labelling | None:
        events = [
            each
            for each in self._list(f"/issues/{number}/events")
            if each["event"] == "labeled" and each["label"]["name"].lower() == label.lower()
        ]
        last = max(events, key=lambda each: (each["created_at"], each["id"]), default=None)
        return Labelling(_login(last["actor"]), str(last["id"])) if last else None

    def issue_notes(self, number: int) -> list[Note]:
        return [_comment(each) for each in self._list(f"/issues/{number}/comments")]

    def write_on_issue(self, number: int, text: str, replacing: Note | None) -> None:
        if replacing:
            comment = quote(replacing.key.removeprefix("comment-"), safe="")
            self._send("PATCH", f"/issues/comments/{comment}", body=text)
        else:
            self._send("POST", f"/issues/{number}/comments", body=text)

    def close_issue(self, number: int) -> None:
        self._send("PATCH", f"/issues/{number}", state="closed", state_reason="completed")

    def _issue(self, found: Any) -> Issue:
        labels = tuple(label["name"] for label in found["labels"])
        return Issue(
            number=found["number"],
            link=found["html_url"],
            title=found["title"],
            text=found.get("body") or "",
            author=_login(found["user"]),
            is_open=found["state"] == "open",
            labels=labels,
            stamp=self._stamp(found, str(found["comments"]), found["state"], *labels),
        )

    def _stamp(self, item: Any, *parts: str) -> str:
        """Times have whole seconds, so one that is just past could hide a second change."""
        age = self._client.now - datetime.fromisoformat(item["updated_at"])
        return " ".join([item["updated_at"], *parts, *([uuid4().hex] if age < _UNSURE else [])])

    def _list(self, path: str, **query: str) -> list[Any]:
        return self._client.pages(self._repo + path, per_page=100, **query)

    def _send(self, method: str, path: str, **body: str) -> Any:
        return self._client.send(method, self._repo + path, body)

    def _queue(self, pull: PullRequest) -> Any:
        owner, name = self.place.repo.split("/")
        found = self._graphql(_QUEUE, owner=owner, name=name, number=pull.number)
        return found["repository"]["pullRequest"]

    def _graphql(self, query: str, **variables: str | int) -> Any:
        """Its errors come with the status 200, and are raised as REST's would be."""
        url = self.api_of(self.place.url).removesuffix("/v3") + "/graphql"
        reply = self._client.send("POST", url, {"query": query, "variables": variables})
        if not (errors := reply.get("errors")):
            return reply["data"]
        kinds = {error.get("type") for error in errors}
        if kinds & {"RATE_LIMIT", "RATE_LIMITED"}:
            message = f"The token has met the rate limit of GitHub at {self.place.url}."
            raise ForgeFailed("rate_limit", message, "Timon asks again by itself.")
        said = " ".join(error["message"] for error in errors).rstrip(".")
        raise ForgeRefused(
            403 if kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"} else 422,
            said,
            f"GitHub refuses a GraphQL request: {said}.",
            "Check --forge-repo and the rights of the token.",
        )


def _login(user: Any) -> str:
    """GitHub's pages show a deleted account as `ghost`, a name that nobody can take."""
    return str(user["login"]) if user else "ghost"


def _pull(found: Any) -> PullRequest:
    is_merged = found["merged_at"] is not None
    return PullRequest(
        number=found["number"],
        link=found["html_url"],
        state="merged" if is_merged else found["state"],
        base=found["base"]["ref"],
        head=found["head"]["sha"],
        body=found["body"] or "",
        draft=found.get("draft", False),
        merged_sha=found["merge_commit_sha"] if is_merged else None,  # Before, it is a trial's.
    )


def _comment(found: Any) -> Note:
    return Note(
        key=f"comment-{found['id']}",
        author=_login(found["user"]),
        at=datetime.fromisoformat(found["created_at"]),
        text=found.get("body") or "",
    )


def _review(found: Any) -> Note:
    return Note(
        key=f"review-{found['id']}",
        author=_login(found["user"]),
        at=datetime.fromisoformat(found["submitted_at"]),
        text=found["body"] or "",
        asks=found["state"] == "CHANGES_REQUESTED",
        verdict=_VERDICTS.get(found["state"]),
        commit=found["commit_id"],
    )


def _line_comment(found: Any, review: Any) -> Note:
    # A removed line has its number in the base, not in the commit.
    has_line = found.get("side") != "LEFT" and found.get("subject_type") != "file"
    return Note(
        key=f"line-{found['id']}",
        author=_login(found["user"]),
        # It may have been a draft for hours.
        at=datetime.fromisoformat(max(found["created_at"], review.get("submitted_at", ""))),
        text=found["body"],
        asks=review.get("state") != "DISMISSED",
        thread=str(found.get("in_reply_to_id") or found["id"]),
        path=found["path"],
        line=found.get("original_line") if has_line else None,
        commit=found["original_commit_id"],
        code=found["diff_hunk"] or None,
    )
