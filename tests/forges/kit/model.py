"""What a stand-in holds and how it changes, in no forge's own terms."""

import itertools
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

ROLES = {"admin": "admin", "timon": "write", "mate": "write", "stranger": "read"}
_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)\b", re.IGNORECASE)


@dataclass(kw_only=True, eq=False)
class Comment:
    """`thread` is the id of its thread's first comment, and None outside a thread."""

    id: int
    author: str | None  # None once the account is gone.
    text: str
    at: datetime
    thread: int | None = None
    review: int | None = None
    path: str | None = None
    line: int | None = None
    commit: str | None = None
    hunk: str | None = None
    resolved: bool = False


@dataclass(kw_only=True, eq=False)
class Review:
    id: int
    author: str | None
    verdict: str | None  # approved or changes_requested
    text: str
    at: datetime
    commit: str
    dismissed: bool = False
    draft: bool = False


@dataclass(kw_only=True, eq=False)
class LabelEvent:
    id: int
    user: str | None
    label: str
    added: bool
    at: datetime


@dataclass(kw_only=True, eq=False)
class Job:
    id: int
    commit: str
    name: str
    state: str  # pending, passed or failed
    text: str
    at: datetime


@dataclass(kw_only=True, eq=False)
class Item:
    """An issue, and what a pull request has in common with one."""

    number: int
    author: str | None
    title: str
    body: str
    created: datetime
    updated: datetime
    state: str = "open"  # or closed, or merged
    comments: list[Comment] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    events: list[LabelEvent] = field(default_factory=list)


@dataclass(kw_only=True, eq=False)
class PullItem(Item):
    branch: str
    base: str
    head: str
    draft: bool = False
    fork: str | None = None  # The owner of the fork that its branch is in.
    merged_sha: str | None = None
    queued: str | None = None  # The style in which the queue will merge it.
    reviews: list[Review] = field(default_factory=list)


@dataclass(kw_only=True)
class Protection:
    approvals: int = 0
    jobs: tuple[str, ...] = ()
    up_to_date: bool = False


class Model:
    """`pull_ref` is where the forge keeps a pull request's head, such as `refs/pull/{}/head`."""

    def __init__(self, bare, pull_ref, shared_numbers):
        self.bare, self._pull_ref = bare, pull_ref
        self.roles = dict(ROLES)
        self.pulls, self.issues, self.jobs = {}, {}, []
        self.protection, self.has_queue = None, False
        self.styles, self.has_issues = ["merge", "squash", "rebase"], True
        self.branches = bare.branches()
        self._ids = itertools.count(1001)
        self._issue_numbers = itertools.count(1)
        self._pull_numbers = self._issue_numbers if shared_numbers else itertools.count(1)

    def now(self):
        return datetime.now(UTC).replace(microsecond=0)

    def new_id(self):
        return next(self._ids)

    def can_write(self, user):
        return self.roles.get(user) in ("write", "admin")

    def change(self, item, **fields):
        vars(item).update(fields, updated=self.now())

    def take_in_pushes(self):
        before, self.branches = self.branches, self.bare.branches()
        if before == self.branches:
            return
        for pull in self.pulls.values():
            if pull.state != "open" or pull.fork:
                continue
            if pull.branch not in self.branches or pull.base not in self.branches:
                self.close(pull)
                continue
            if (head := self.branches[pull.branch]) != pull.head:
                self.bare.git("update-ref", self._pull_ref.format(pull.number), head)
                self.change(pull, head=head, queued=None)
            base = self.branches[pull.base]
            if base != before.get(pull.base) and self.bare.holds(base, head):
                self._mark_merged(pull, base)

    def _new(self, kind, number, **fields):
        return kind(number=number, created=self.now(), updated=self.now(), **fields)

    def open_issue(self, author, title, body):
        issue = self._new(Item, next(self._issue_numbers), author=author, title=title, body=body)
        self.issues[issue.number] = issue
        return issue

    def open_pull(self, author, branch, base, title, body, **more):
        fields = {"author": author, "title": title, "body": body, "branch": branch, "base": base}
        head = self.branches[branch]
        pull = self._new(PullItem, next(self._pull_numbers), head=head, **fields, **more)
        self.bare.git("update-ref", self._pull_ref.format(pull.number), head)
        self.pulls[pull.number] = pull
        return pull

    def open_pull_of(self, branch, base):
        wanted = ("open", branch, base, None)
        found = (p for p in self.pulls.values() if (p.state, p.branch, p.base, p.fork) == wanted)
        return next(found, None)

    def close(self, item):
        self.change(item, state="closed")
        if isinstance(item, PullItem):
            item.queued = None

    def label(self, item, label, user, added=True):
        if (label in item.labels) != added:
            labels = [*item.labels, label] if added else [x for x in item.labels if x != label]
            self.change(item, labels=labels)
            item.events.append(
                LabelEvent(id=self.new_id(), user=user, label=label, added=added, at=self.now())
            )

    def comment(self, item, author, text, **place):
        comment = Comment(id=self.new_id(), author=author, text=text, at=self.now(), **place)
        item.comments.append(comment)
        self.change(item)
        return comment

    def reply(self, pull, author, text, to, review=None):
        place = {name: getattr(to, name) for name in ("thread", "path", "line", "commit", "hunk")}
        return self.comment(pull, author, text, review=review, **place)

    def review(self, pull, author, verdict, text="", lines=()):
        fields = {"author": author, "verdict": verdict, "text": text, "commit": pull.head}
        pull.reviews.append(review := Review(id=self.new_id(), at=self.now(), **fields))
        for path, line, said in lines:
            hunk = self.bare.hunk(self.branches[pull.base], pull.head, path, line)
            place = {"path": path, "line": line, "commit": pull.head, "hunk": hunk}
            comment = self.comment(pull, author, said, review=review.id, **place)
            comment.thread = comment.id
        self.change(pull)
        return review

    def verdicts(self, pull):
        """The last of each reviewer who may write."""
        given = [r for r in pull.reviews if r.verdict and not r.draft and self.can_write(r.author)]
        last = {review.author: review for review in given}
        return {author: review.verdict for author, review in last.items() if not review.dismissed}

    def report(self, commit, name, state, text=""):
        job = Job(id=self.new_id(), commit=commit, name=name, state=state, text=text, at=self.now())
        self.jobs.append(job)
        return job

    def latest_jobs(self, commit):
        return {job.name: job for job in self.jobs if job.commit == commit}

    def conflicts(self, pull):
        return self.bare.merged_tree(self.branches[pull.base], pull.head) is None

    def obstacles(self, pull):
        """All that keeps an open pull request from its base."""
        found = {"draft": pull.draft, "conflict": self.conflicts(pull)}
        if (rules := self.protection) and pull.base == "main":
            verdicts = list(self.verdicts(pull).values())
            passed = {j.name for j in self.latest_jobs(pull.head).values() if j.state == "passed"}
            found |= {
                "changes_requested": "changes_requested" in verdicts,
                "approvals": verdicts.count("approved") < rules.approvals,
                "jobs": not passed >= set(rules.jobs),
                "behind": rules.up_to_date
                and not self.has_queue
                and not self.bare.holds(pull.head, self.branches[pull.base]),
            }
        return [name for name, stands in found.items() if stands]

    def merge(self, pull, style):
        """Heeds no protection. Gives the base's new tip, or None at a conflict."""
        base = self.branches[pull.base]
        if tip := self.bare.merged(base, pull.head, style, f"{pull.title} (#{pull.number})"):
            self.bare.git("update-ref", f"refs/heads/{pull.base}", tip, base)
            self._mark_merged(pull, tip)
            self.take_in_pushes()
        return tip

    def _mark_merged(self, pull, tip):
        self.change(pull, state="merged", merged_sha=tip, queued=None)
        for number in _CLOSES.findall(pull.body) if pull.base == "main" else ():
            if issue := self.issues.get(int(number)):
                self.close(issue)

    def work_queue(self):
        for pull in self.pulls.values():
            if pull.queued and (self.obstacles(pull) or not self.merge(pull, pull.queued)):
                self.change(pull, queued=None)
