"""The GitHub stand-in's REST operations, each named after its id in the description.

A reply has just the fields that matter. The description supplies the rest.
"""

from typing import NamedTuple

from tests.forges.kit.model import PullItem
from tests.forges.kit.stand_in import Reply

_REVIEW_STATES = {"approved": "APPROVED", "changes_requested": "CHANGES_REQUESTED"}
_STYLES = {
    "merge": "allow_merge_commit",
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase_merge",
}


class Refusal(Exception):
    def __init__(self, status, message, *errors):
        details = [{"code": "custom", "message": each} for each in errors]
        self.reply = Reply(
            status, {}, {"message": message} | ({"errors": details} if errors else {})
        )


class Check(NamedTuple):
    """What a check run has beyond the model's job. Its `conclusion` is None while it runs."""

    conclusion: str | None
    app: str
    suite: int
    workflow: int
    event: str
    annotations: tuple[tuple[str, int, str], ...]


def stamp(at):
    return at.strftime("%Y-%m-%dT%H:%M:%SZ")


def _user(name):
    return name and {"login": name}


def _found(thing):
    if not thing:
        raise Refusal(404, "Not Found")
    return thing


class Operations:
    """For one request. Each gives the body of a 200, or a `Reply`, or raises a `Refusal`."""

    def __init__(self, site, user, query, body):
        self.site, self.model = site, site.model
        self.user, self.query, self.body = user, query, body
        self.is_app = user.endswith("[bot]")

    def _need_write(self, author=None):
        if not (self.model.can_write(self.user) or author == self.user):
            raise Refusal(403, "Must have push access")

    def _text(self):
        if len(text := self.body.get("body") or "") > 65536:
            raise Refusal(
                422, "Validation Failed", "Body is too long (maximum is 65536 characters)"
            )
        return text

    def _listed(self, items):
        """Newest first, unless asked otherwise."""
        state = self.query.get("state", "open")
        kept = [i for i in items if state == "all" or (i.state == "open") == (state == "open")]
        return sorted(kept, key=lambda i: i.number, reverse=self.query.get("direction") != "asc")

    def users_get_authenticated(self):
        if self.is_app:
            raise Refusal(403, "Resource not accessible by integration")
        return _user(self.user)

    def repos_get(self):
        writes = self.model.can_write(self.user)
        role = {"admin": self.user == "admin", "push": writes and not self.is_app, "pull": True}
        styles = {key: style in self.model.styles for style, key in _STYLES.items() if writes}
        state = {"has_issues": self.model.has_issues, "archived": self.site.archived}
        return {"id": 1, "url": self.site.repository_url, "permissions": role, **state, **styles}

    def repos_get_collaborator_permission_level(self, username):
        self._need_write()
        role = _found(self.model.roles.get(username))
        return {"permission": role, "role_name": role, "user": _user(username)}

    # Pull requests

    def _item(self, item, kind):
        return {
            "number": item.number,
            "html_url": f"{self.site.url}/{self.site.repo}/{kind}/{item.number}",
            "state": "open" if item.state == "open" else "closed",
            "title": item.title,
            "body": item.body or None,
            "user": _user(item.author),
            "labels": [{"name": label} for label in item.labels],
            "created_at": stamp(item.created),
            "updated_at": stamp(item.updated),
        }

    def _simple_pull(self, pull):
        return self._item(pull, "pull") | {
            "head": {"ref": pull.branch, "sha": pull.head, "repo": {"id": 2 if pull.fork else 1}},
            "base": {"ref": pull.base, "repo": {"id": 1}},
            "draft": pull.draft,
            "merged_at": stamp(pull.updated) if pull.state == "merged" else None,
            "merge_commit_sha": pull.merged_sha or "7" * 40,  # That of a trial merge.
        }

    def _mergeable_state(self, pull):
        if pull.state != "open" or self.site.undecided:
            return "unknown"
        obstacles = self.model.obstacles(pull)
        if "conflict" in obstacles:
            return "dirty"
        if obstacles := set(obstacles) - {"draft"}:  # A draft can be clean.
            return "behind" if obstacles == {"behind"} else "blocked"
        jobs = self.model.latest_jobs(pull.head).values()
        return "clean" if all(job.state == "passed" for job in jobs) else "unstable"

    def _pull(self, pull):
        state = self._mergeable_state(pull)
        return self._simple_pull(pull) | {
            "user": _user(pull.author or "ghost"),
            "merged": pull.state == "merged",
            "mergeable": None if state == "unknown" else state != "dirty",
            "mergeable_state": state,
            "comments": sum(not each.path for each in pull.comments),
            "review_comments": sum(bool(each.path) for each in pull.comments),
        }

    def pulls_list(self):
        owner, head = self.site.repo.partition("/")[0], self.query.get("head", "")
        return [
            self._simple_pull(pull)
            for pull in self._listed(self.model.pulls.values())
            if ":" not in head or head == f"{pull.fork or owner}:{pull.branch}"
        ]

    def pulls_get(self, pull_number):
        return self._pull(_found(self.model.pulls.get(pull_number)))

    def pulls_create(self):
        self._need_write()
        branch, base, tips = self.body["head"], self.body["base"], self.model.branches
        if not tips.keys() >= {branch, base}:
            raise Refusal(422, "Validation Failed", "The head or the base is invalid")
        if self.model.open_pull_of(branch, base):
            raise Refusal(422, "Validation Failed", f"A pull request already exists for {branch}.")
        if self.model.bare.holds(tips[base], tips[branch]):
            raise Refusal(422, "Validation Failed", f"No commits between {base} and {branch}")
        pull = self.model.open_pull(self.user, branch, base, self.body["title"], self._text())
        return Reply(201, {}, self._pull(pull) | {"mergeable": None, "mergeable_state": "unknown"})

    def pulls_update(self, pull_number):
        return self._pull(self._update(_found(self.model.pulls.get(pull_number))))

    def _update(self, item):
        self._need_write(item.author)
        if "body" in self.body:
            self.model.change(item, body=self._text())
        if self.body.get("state") == "closed" and item.state == "open":
            self.model.close(item)
        return item

    def pulls_merge(self, pull_number):
        self._need_write()
        pull, style = _found(self.model.pulls.get(pull_number)), self.body["merge_method"]
        if self.body.get("sha", pull.head) != pull.head:
            raise Refusal(409, "Head branch was modified. Review and try the merge again.")
        if style not in self.model.styles:
            raise Refusal(405, f"{style.title()} merges are not allowed on this repository.")
        if pull.state != "open" or pull.draft:
            raise Refusal(405, "Pull Request is not mergeable")
        is_protected = self.model.has_queue or self.model.obstacles(pull)
        if is_protected and self.model.roles[self.user] != "admin":
            raise Refusal(405, "Repository rule violations found")
        if not (tip := self.model.merge(pull, style)):
            raise Refusal(405, "Pull Request is not mergeable")
        return {"sha": tip, "merged": True}

    # Reviews and comments

    def _reviews(self, pull):
        """A draft shows only to its author."""
        return [each for each in pull.reviews if not each.draft or each.author == self.user]

    def pulls_list_reviews(self, pull_number):
        def shown(review):
            state = "DISMISSED" if review.dismissed else _REVIEW_STATES.get(review.verdict)
            sent = {"state": state or "COMMENTED", "submitted_at": stamp(review.at)}
            said = {"id": review.id, "user": _user(review.author), "body": review.text}
            return (
                said
                | {"commit_id": review.commit}
                | ({"state": "PENDING"} if review.draft else sent)
            )

        return [shown(each) for each in self._reviews(_found(self.model.pulls.get(pull_number)))]

    def _comment(self, comment):
        said = {"id": comment.id, "user": _user(comment.author), "body": comment.text}
        return said | {"created_at": stamp(comment.at)}

    def _line_comment(self, pull, comment):
        place = {
            "pull_request_review_id": comment.review,
            "path": comment.path,
            "diff_hunk": comment.hunk,
            "commit_id": pull.head,
            "original_commit_id": comment.commit,
            "original_line": comment.line,
            "side": "LEFT" if comment.hunk.rpartition("\n")[2].startswith("-") else "RIGHT",
        }
        reply = {} if comment.thread == comment.id else {"in_reply_to_id": comment.thread}
        return self._comment(comment) | place | reply

    def pulls_list_review_comments(self, pull_number):
        pull = _found(self.model.pulls.get(pull_number))
        shown = {None, *(review.id for review in self._reviews(pull))}
        return [self._line_comment(pull, c) for c in pull.comments if c.path and c.review in shown]

    def pulls_create_reply_for_review_comment(self, pull_number, comment_id):
        pull = _found(self.model.pulls.get(pull_number))
        (first,) = _found([c for c in pull.comments if c.id == c.thread == comment_id])
        review = self.model.review(pull, self.user, None)
        reply = self.model.reply(pull, self.user, self._text(), first, review.id)
        return Reply(201, {}, self._line_comment(pull, reply))

    # Issues, which pull requests are too

    def _numbered(self, number):
        if number in self.site.deleted:
            raise Refusal(410, "This issue was deleted")
        return _found(self.model.issues.get(number) or self.model.pulls.get(number))

    def _issue(self, item):
        comments = sum(not each.path for each in item.comments)
        more = {"repository_url": self.site.repository_url, "comments": comments}
        mark = {"pull_request": {}} if isinstance(item, PullItem) else {}
        return self._item(item, "issues") | more | mark

    def issues_list_for_repo(self):
        wanted = set(filter(None, self.query.get("labels", "").lower().split(",")))
        items = self._listed([*self.model.issues.values(), *self.model.pulls.values()])
        return [self._issue(i) for i in items if wanted <= {label.lower() for label in i.labels}]

    def issues_get(self, issue_number):
        if issue_number in self.site.moved:
            there = self.moved_issue(issue_number)["repository_url"]
            return Reply(301, {"location": f"{there}/issues/{issue_number}"}, {})
        return self._issue(self._numbered(issue_number))

    def moved_issue(self, issue_number):
        there = f"{self.site.url}/api/v3/repos/admin/other"
        return self._issue(_found(self.site.moved.get(issue_number))) | {"repository_url": there}

    def issues_update(self, issue_number):
        return self._issue(self._update(self._numbered(issue_number)))

    def issues_list_events(self, issue_number):
        item = self._numbered(issue_number)
        return [{"id": 1, "event": "subscribed", "created_at": stamp(item.created)}] + [
            {
                "id": event.id,
                "actor": _user(event.user or "ghost"),
                "event": "labeled" if event.added else "unlabeled",
                "label": {"name": event.label},
                "created_at": stamp(event.at),
            }
            for event in item.events
        ]

    def issues_list_comments(self, issue_number):
        return [self._comment(c) for c in self._numbered(issue_number).comments if not c.path]

    def issues_create_comment(self, issue_number):
        comment = self.model.comment(self._numbered(issue_number), self.user, self._text())
        return Reply(201, {}, self._comment(comment))

    def issues_update_comment(self, comment_id):
        items = [*self.model.issues.values(), *self.model.pulls.values()]
        ((item, comment),) = _found(
            [(i, c) for i in items for c in i.comments if c.id == comment_id]
        )
        self._need_write(comment.author)
        comment.text = self._text()
        self.model.change(item)
        return self._comment(comment)

    # CI

    def _checks(self, commit):
        checks = self.site.checks
        return [(j, checks[j.id]) for j in self.model.jobs if j.commit == commit and j.id in checks]

    def _check_numbered(self, number):
        (job,) = _found([job for job in self.model.jobs if job.id == number])
        return job, _found(self.site.checks.get(number))

    def _check(self, job, check):
        summary = None if check.app == "github-actions" else job.text
        return {
            "id": job.id,
            "name": job.name,
            "head_sha": job.commit,
            "html_url": f"{self.site.url}/{self.site.repo}/runs/{job.id}",
            "status": "completed" if check.conclusion else "in_progress",
            "conclusion": check.conclusion,
            "app": {"slug": check.app},
            "check_suite": {"id": check.suite},
            "output": {"summary": summary, "annotations_count": len(check.annotations)},
        }

    def repos_get_combined_status_for_ref(self, ref):
        given = [j for j in self.model.jobs if j.commit == ref and j.id in self.site.statuses]
        statuses = [
            {
                "id": j.id,
                "context": j.name,
                "state": self.site.statuses[j.id],
                "description": j.text,
            }
            for j in {job.name: job for job in given}.values()
        ]
        return {"sha": ref, "total_count": len(statuses), "statuses": statuses}

    def checks_list_for_ref(self, ref):
        latest = {(check.suite, job.name): (job, check) for job, check in self._checks(ref)}
        runs = [self._check(*each) for each in reversed(latest.values())]
        return {"total_count": len(runs), "check_runs": runs}

    def checks_get(self, check_run_id):
        return self._check(*self._check_numbered(check_run_id))

    def checks_list_annotations(self, check_run_id):
        marks = self._check_numbered(check_run_id)[1].annotations
        return [{"path": path, "start_line": line, "message": text} for path, line, text in marks]

    def actions_list_workflow_runs_for_repo(self):
        suites = {}  # A run has the id of its first job.
        for job, check in self._checks(self.query["head_sha"]):
            if check.app == "github-actions":
                suites.setdefault(check.suite, (job.id, check))
        runs = [
            {"id": run, "check_suite_id": c.suite, "workflow_id": c.workflow, "event": c.event}
            for run, c in reversed(suites.values())
        ]
        return {"total_count": len(runs), "workflow_runs": runs}

    def actions_list_jobs_for_workflow_run(self, run_id):
        first, check = self._check_numbered(run_id)
        jobs = [
            {key: each[key] for key in ("id", "name", "html_url", "status", "conclusion")}
            for each in self.checks_list_for_ref(first.commit)["check_runs"]
            if each["check_suite"]["id"] == check.suite
        ]
        return {"total_count": len(jobs), "jobs": jobs}

    def actions_download_job_logs_for_workflow_run(self, job_id):
        _found(self._check_numbered(job_id)[1].app == "github-actions")
        return Reply(302, {"location": f"{self.site.storage}/{job_id}"})
