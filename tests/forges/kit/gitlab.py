"""A stand-in for GitLab. `test_gitlab_stand_in.py` ties its routes to python-gitlab's."""

import hashlib
import re
from datetime import UTC, datetime

from tests.forges.kit.gitlab_api import Refusal, dispatch, route
from tests.forges.kit.gitlab_pipelines import PROJECT_ID, Job, Pipeline
from tests.forges.kit.model import PullItem
from tests.forges.kit.stand_in import Reply, StandIn, current

_LEVELS = {"admin": 50, "write": 30, "read": 20}
_STATUSES = {"pending": "running", "passed": "success", "failed": "failed"}
_EVENTS = {"approved": "approved this merge request", "changes_requested": "requested changes"}
_REVIEWER_STATES = {"approved": "approved", "changes_requested": "requested_changes"}
_OBSTACLES = {
    "draft": "draft_status",
    "conflict": "conflict",
    "changes_requested": "requested_changes",
    "approvals": "not_approved",
    "jobs": "ci_must_pass",
    "behind": "need_rebase",
}
_QUICK_ACTION = re.compile(r"^/(close|merge)(?: .*)?$\n?", re.MULTILINE | re.IGNORECASE)
_DRAFT = re.compile(r"\s*(draft:|\[draft\]|\(draft\))", re.IGNORECASE)


def site(request, path):
    return GitLab(path)


class GitLab(StandIn):
    """`model.styles` gives the project's merge method: it fast-forwards if "merge" is not there.

    `overrides` has fields to lay over a reply, and `...` for one to leave out. Its keys are
    "project", ("member", NAME), ("pull", NUMBER), ("issue", NUMBER) and ("note", ID).
    """

    kind = "gitlab"
    repo = "admin/tools/acme"
    pull_ref = "refs/merge-requests/{}/head"
    shared_numbers = False
    project_names = (repo, PROJECT_ID)

    def __init__(self, path):
        super().__init__(path)
        self.model.now = lambda: datetime.now(UTC)  # GitLab's times have milliseconds.
        self.pipelines, self.overrides = [], {}
        self.auto_merges = set()  # The numbers of those that would merge later, off the train.
        self.train_defers = False
        self._user_ids, self._event_ids, self._squashed, self._forwarded = {}, {}, {}, set()

    def respond(self, request):
        return dispatch(self, request)

    # What people and CI do.

    @current
    def add_pipeline(self, sha, **fields):
        branches = [name for name, tip in self.model.branches.items() if tip == sha]
        fields.setdefault("ref", next(iter(branches), "gone"))
        self.pipelines.append(Pipeline(id=self.model.new_id(), sha=sha, **fields))
        return self.pipelines[-1]

    @current
    def add_job(self, pipeline, name, status, text="", **fields):
        job = Job(id=self.model.new_id(), name=name, status=status, text=text, **fields)
        pipeline.jobs.append(job)

    @current
    def report(self, commit, job, state, text=""):
        super().report(commit, job, state, text)
        known = [each for each in self.pipelines if each.sha == commit]
        self.add_job(known[-1] if known else self.add_pipeline(commit), job, _STATUSES[state], text)

    @current
    def review(self, number, verdict, text="", lines=(), by="mate"):
        super().review(number, verdict, text, lines, by)
        self._event_ids[self.model.pulls[number].reviews[-1]] = self.model.new_id()

    # Accounts and the project.

    @route("GET /user")
    def _get_user(self, user):
        return self._account(user)

    @route("GET /users", "username")
    def _list_users(self, user, username=""):
        return [self._account(x) for x in self.model.roles if username.lower() in ("", x)]

    @route("GET ~")
    def _get_project(self, user):
        styles, rules = self.model.styles, self.model.protection
        method = "rebase_merge" if rules and rules.up_to_date else "merge"
        squashing = "default_off" if "squash" in styles else "never"
        return self._overridden(
            "project",
            id=PROJECT_ID,
            path_with_namespace=self.repo,
            archived=False,
            issues_enabled=self.model.has_issues,
            jobs_enabled=True,
            merge_method=method if "merge" in styles else "ff",
            squash_option="always" if list(styles) == ["squash"] else squashing,
            merge_trains_enabled=self.model.has_queue,
        )

    @route("GET ~/members/all/{}")
    def _get_member(self, user, id):
        name = _one(x for x in self.model.roles if self._account(x)["id"] == id)
        level = _one(filter(None, [_LEVELS.get(self.model.roles[name])]))
        return self._overridden(("member", name), **self._account(name), access_level=level)

    # Merge requests.

    @route("GET ~/merge_requests", "state source_branch order_by sort")
    def _list_pulls(self, user, state="all", source_branch=None, **order):
        shown = [self._pull(pull) for pull in _ordered(self.model.pulls.values(), **order)]
        shown = [each for each in shown if source_branch in (None, each["source_branch"])]
        return [each for each in shown if state in ("all", each["state"])]

    @route("GET ~/merge_requests/{}")
    def _get_pull(self, user, number):
        pull = _at(self.model.pulls, number)
        refs = (pull.branch, *(f"refs/merge-requests/{number}/{x}" for x in ("merge", "train")))
        own = [
            each.shown(self._page, whole=True)
            for each in self.pipelines
            if (each.ref in refs or each.sha == pull.head) and each.source != "parent_pipeline"
        ]
        may = {"can_merge": self.model.can_write(user)}
        return self._pull(pull, head_pipeline=own[-1] if own else None, user=may)

    @route("POST ~/merge_requests", "source_branch target_branch title description")
    def _open_pull(self, user, source_branch, target_branch, title, description=""):
        self._allow(user)
        if other := self.model.open_pull_of(source_branch, target_branch):
            said = "Another open merge request already exists for this source branch"
            raise Refusal(409, [f"{said}: !{other.number}"])
        if not {source_branch, target_branch} <= self.model.branches.keys():
            raise Refusal(400, {"source_branch": ["does not exist"]})
        if not 0 < len(title) <= 255:
            raise Refusal(400, {"title": ["is blank or too long"]})
        draft = bool(_DRAFT.match(title))
        pull = self.model.open_pull(user, source_branch, target_branch, title, "", draft=draft)
        return self._change_pull(user, pull.number, description=description)

    @route("PUT ~/merge_requests/{}", "description state_event")
    def _change_pull(self, user, number, **fields):
        self._change(user, _at(self.model.pulls, number), **fields)
        return self._get_pull(user, number)

    @route("PUT ~/merge_requests/{}/merge", "sha squash")
    def _accept(self, user, number, sha=None, squash=False):
        self._merge(self._mergeable(user, number, sha), squash)
        return self._get_pull(user, number)

    @route("POST ~/merge_trains/merge_requests/{}", "sha squash")
    def _join_train(self, user, number, sha=None, squash=False):
        pull = self._mergeable(user, number, sha)
        if not self.model.has_queue:
            raise Refusal(400, "Failed to merge")
        if self.train_defers:
            self.auto_merges.add(number)
        else:
            self.model.change(pull, queued="squash" if squash else "merge")
        return Reply(202 if self.train_defers else 201, {}, self._train())

    @route("GET ~/merge_trains/merge_requests/{}")
    def _get_car(self, user, number):
        return _one(car for car in self._train() if car["merge_request"]["iid"] == number)

    @route("POST ~/merge_requests/{}/cancel_merge_when_pipeline_succeeds")
    def _cancel(self, user, number):
        self._allow(user, status=401)
        self.auto_merges.discard(number)
        self.model.change(_at(self.model.pulls, number), queued=None)
        return {"status": "success"}

    # Their notes.

    @route("GET ~/merge_requests/{}/reviewers")
    def _list_reviewers(self, user, number):
        pull = _at(self.model.pulls, number)
        last = {each.author: each for each in pull.reviews if each.verdict and not each.draft}
        return [
            {
                "user": self._account(name),
                "state": "unreviewed" if review.dismissed else _REVIEWER_STATES[review.verdict],
                "created_at": _time(pull.created),
            }
            for name, review in last.items()
        ]

    @route("GET ~/merge_requests/{}/discussions")
    def _list_discussions(self, user, number):
        pull, threads = _at(self.model.pulls, number), {}
        for each in pull.comments:
            threads.setdefault(each.thread or each.id, []).append(self._comment(each, pull))
        for each in (review for review in pull.reviews if not review.draft):
            if each.text:  # A review's summary is a comment like any other.
                threads[each.id] = [self._note(each.id, each.author, each.at, each.text)]
            if each.verdict:
                id = self._event_ids.setdefault(each, self.model.new_id())
                threads[id] = [self._note(id, each.author, each.at, _EVENTS[each.verdict], True)]
        threads[0] = [self._note(1, pull.author, pull.created, "added 1 commit", True)]
        return [
            {"id": _discussion(id), "individual_note": not notes[0]["type"], "notes": notes}
            for id, notes in sorted(threads.items())
        ]

    @route("POST ~/merge_requests/{}/notes", "body")
    def _write_on_pull(self, user, number, body):
        return self._write(user, _at(self.model.pulls, number), body)

    @route("POST ~/merge_requests/{}/discussions/{}/notes", "body")
    def _write_in_thread(self, user, number, discussion, body):
        pull = _at(self.model.pulls, number)
        first = _one(each for each in pull.comments if _discussion(each.id) == discussion)
        first.thread = first.id  # A lone comment becomes a thread.
        return self._write(user, pull, body, first)

    # CI.

    @route("GET ~/pipelines", "sha")
    def _list_pipelines(self, user, sha=None):
        if not self._get_project(user)["jobs_enabled"]:
            raise Refusal(403, "403 Forbidden")
        listed = [each for each in self.pipelines if each.source != "parent_pipeline"]
        return [each.shown(self._page) for each in reversed(listed) if sha in (None, each.sha)]

    @route("GET ~/pipelines/{}")
    def _get_pipeline(self, user, id):
        return self._pipeline(id).shown(self._page, whole=True)

    @route("GET ~/pipelines/{}/jobs")
    def _list_jobs(self, user, id, kind="jobs"):
        return [job.shown(self._page) for job in self._pipeline(id).latest() if job.kind == kind]

    @route("GET ~/pipelines/{}/bridges")
    def _list_bridges(self, user, id):
        return self._list_jobs(user, id, "bridges")

    @route("GET ~/jobs/{}/trace")
    def _get_trace(self, user, id):
        jobs = (job for each in self.pipelines for job in each.jobs if job.kind == "jobs")
        return _one(job for job in jobs if job.id == id).text

    @route("GET ~/repository/commits/{}")
    def _get_commit(self, user, sha):
        if not self.model.bare.has(sha):
            raise Refusal(404, "404 Commit Not Found")
        return {"id": sha, "parent_ids": self.model.bare.git("rev-parse", f"{sha}^@").split()}

    @route("GET ~/repository/commits/{}/statuses", "stage")
    def _list_statuses(self, user, sha, stage=None):
        self._get_commit(user, sha)
        jobs = [job for each in self.pipelines if each.sha == sha for job in each.latest()]
        stages = {job: "external" if job.kind == "external" else "test" for job in jobs}
        return [job.shown_as_status() for job in jobs if stage in (None, stages[job])]

    # Issues.

    @route("GET ~/issues", "state labels order_by sort")
    def _list_issues(self, user, state="all", labels="", **order):
        def fits(has):
            special = {"": True, "none": not has, "any": bool(has)}
            return special.get(labels.lower(), set(labels.split(",")) <= set(has))

        issues = _ordered(self.model.issues.values(), **order)
        shown = [self._get_issue(user, each.number) for each in issues if fits(each.labels)]
        return [each for each in shown if state in ("all", each["state"])]

    @route("GET ~/issues/{}")
    def _get_issue(self, user, number):
        fields = self._item(_at(self.model.issues, number), "issues")
        return self._overridden(("issue", number), **fields, moved_to_id=None)

    @route("PUT ~/issues/{}", "state_event")
    def _change_issue(self, user, number, **fields):
        self._change(user, _at(self.model.issues, number), **fields)
        return self._get_issue(user, number)

    @route("GET ~/issues/{}/resource_label_events")
    def _list_label_events(self, user, number):
        return [
            {
                "id": each.id,
                "user": each.user and self._account(each.user),
                "created_at": _time(each.at),
                "label": each.label and {"name": each.label},  # None once it is deleted.
                "action": "add" if each.added else "remove",
            }
            for each in _at(self.model.issues, number).events
        ]

    @route("GET ~/issues/{}/notes", "order_by sort")
    def _list_issue_notes(self, user, number, **order):
        issue = _at(self.model.issues, number)
        event = self._note(1, issue.author, issue.created, "changed the description", True)
        return _ordered([event, *(self._comment(each, issue) for each in issue.comments)], **order)

    @route("POST ~/issues/{}/notes", "body")
    def _write_on_issue(self, user, number, body):
        return self._write(user, _at(self.model.issues, number), body)

    @route("PUT ~/issues/{}/notes/{}", "body")
    def _rewrite_on_issue(self, user, number, id, body):
        issue = _at(self.model.issues, number)
        comment = _one(each for each in issue.comments if each.id == id)
        if comment.author != user:
            raise Refusal(403, "403 Forbidden")
        comment.text = self._obey(user, issue, body)
        self.model.change(issue)
        return self._comment(comment, issue)

    # Effects.

    def _allow(self, user, status=403):
        if not self.model.can_write(user):
            raise Refusal(status, "401 Unauthorized" if status == 401 else "403 Forbidden")

    def _change(self, user, item, description=None, state_event=None):
        if user != item.author:
            self._allow(user)
        if description is not None:
            self.model.change(item, body=self._obey(user, item, description))
        assert state_event in (None, "close")
        if state_event and item.state == "open":
            self.model.close(item)

    def _write(self, user, item, body, first=None):
        if not body.strip():
            raise Refusal(400, '400 Bad request - Note {:note=>["can\'t be blank"]}')
        if not (text := self._obey(user, item, body)):
            return Reply(202, {}, {"commands_changes": {}})
        if not first:
            return self._comment(self.model.comment(item, user, text), item)
        reply = self.model.reply(item, user, text, first)
        reply.resolved = first.resolved
        return self._comment(reply, item)

    def _obey(self, user, item, text):
        """Run the text's quick actions, and give what is left of it."""
        text = text.replace("\r", "")
        for action in _QUICK_ACTION.findall(text) if self.model.can_write(user) else ():
            if action.lower() == "close" and item.state == "open":
                self.model.close(item)
            elif isinstance(item, PullItem) and self._merge_status(item) == "mergeable":
                self._merge(item, squash=False)
        return _QUICK_ACTION.sub("", text).rstrip()

    def _mergeable(self, user, number, sha):
        pull = _at(self.model.pulls, number)
        self._allow(user, status=401)
        if self._merge_status(pull) != "mergeable":
            raise Refusal(405, "405 Method Not Allowed")
        if sha not in (None, pull.head):
            raise Refusal(409, f"SHA does not match HEAD of source branch: {pull.head}")
        return pull

    def _merge(self, pull, squash):
        """Unless the project fast-forwards, a squashed commit gets a merge commit too."""
        model, project = self.model, self._get_project(None)
        base, tip = model.branches[pull.base], pull.head
        if {"always": True, "never": False}.get(project["squash_option"], squash):
            tip = self._squashed[pull] = model.bare.merged(base, tip, "squash", pull.title)
        if project["merge_method"] == "ff":
            self._forwarded.add(pull)
        else:
            tip = model.bare.merged(base, tip, "merge", f"Merge branch '{pull.branch}'")
        model.bare.git("update-ref", f"refs/heads/{pull.base}", tip, base)
        model._mark_merged(pull, tip)
        model.take_in_pushes()

    # Replies.

    @property
    def _page(self):
        return f"{self.url}/{self.repo}"

    def _overridden(self, key, /, **fields):
        fields |= self.overrides.get(key, {})
        return {name: value for name, value in fields.items() if value is not ...}

    def _account(self, name):
        name = name or "ghost"
        id = self._user_ids.setdefault(name, len(self._user_ids) + 1)
        return {"id": id, "username": name, "state": "active"}

    def _pipeline(self, id):
        return _one(x for x in self.pipelines if (x.id, x.project_id) == (id, PROJECT_ID))

    def _train(self):
        queued = [pull for pull in self.model.pulls.values() if pull.queued]
        return [{"merge_request": {"iid": pull.number}, "status": "fresh"} for pull in queued]

    def _merge_status(self, pull):
        if pull.state != "open":
            return "not_open"
        found = self.model.obstacles(pull)
        if "merge" not in self.model.styles and not self.model.has_queue:
            is_current = self.model.bare.holds(pull.head, self.model.branches[pull.base])
            found += [] if is_current else ["behind"]
        return _OBSTACLES[found[0]] if found else "mergeable"

    def _item(self, item, kind):
        return {
            "id": item.number + 500,
            "iid": item.number,
            "project_id": PROJECT_ID,
            "title": item.title,
            "description": item.body or None,
            "state": "opened" if item.state == "open" else item.state,
            "author": self._account(item.author),
            "labels": item.labels,
            "user_notes_count": len(item.comments),
            "created_at": _time(item.created),
            "updated_at": _time(item.updated),
            "web_url": f"{self._page}/-/{kind}/{item.number}",
        }

    def _pull(self, pull, **more):
        conflicts = pull.state == "open" and self.model.conflicts(pull)
        return self._overridden(
            ("pull", pull.number),
            **self._item(pull, "merge_requests"),
            source_branch=pull.branch,
            target_branch=pull.base,
            source_project_id=PROJECT_ID + bool(pull.fork),
            target_project_id=PROJECT_ID,
            sha=pull.head,
            merge_commit_sha=None if pull in self._forwarded else pull.merged_sha,
            squash_commit_sha=self._squashed.get(pull),
            draft=pull.draft,
            has_conflicts=conflicts,
            blocking_discussions_resolved=True,
            merge_status="cannot_be_merged" if conflicts else "can_be_merged",
            detailed_merge_status=self._merge_status(pull),
            merge_when_pipeline_succeeds=bool(pull.queued) or pull.number in self.auto_merges,
            **more,
        )

    def _comment(self, comment, item):
        more = {}
        if comment.thread:
            more = {"type": "DiscussionNote", "resolvable": True, "resolved": comment.resolved}
        if comment.path:
            base = self.model.branches[item.base]
            more["type"] = "DiffNote"
            more["position"] = {
                "position_type": "text",
                "base_sha": base,
                "start_sha": base,
                "head_sha": comment.commit,
                "old_path": comment.path,
                "new_path": comment.path,
                "old_line": None,
                "new_line": comment.line,
            }
        return self._note(comment.id, comment.author, comment.at, comment.text, **more)

    def _note(self, id, author, at, body, system=False, **more):
        fields = {"id": id, "type": None, "body": body, "system": system, "resolvable": False}
        fields |= {"author": self._account(author), "created_at": _time(at), "internal": False}
        return self._overridden(("note", id), **(fields | more))


def _one(found):
    for each in found:
        return each
    raise Refusal(404, "404 Not found")


def _at(items, number):
    return _one([items[number]] if number in items else [])


def _ordered(oldest_first, order_by="created_at", sort="desc"):
    assert order_by == "created_at"
    return list(oldest_first)[:: {"asc": 1, "desc": -1}[sort]]


def _time(at):
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _discussion(id):
    return hashlib.sha256(str(id).encode()).hexdigest()[:40]
