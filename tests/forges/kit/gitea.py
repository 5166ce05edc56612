"""A repository on a real Gitea."""

import contextlib
import subprocess
import uuid

from tests.forges.kit.gitea_server import PASSWORD, server_of
from tests.forges.kit.site import Pull, Said, Site

_EVENTS = {"approved": "APPROVED", "changes_requested": "REQUEST_CHANGES", None: "COMMENT"}
_STATES = {"pending": "pending", "passed": "success", "failed": "failure"}


@contextlib.contextmanager
def site(request, path):
    yield GiteaSite(server_of(request.config), path)


class GiteaSite(Site):
    """`organization` is the name of one to own the repository, with no rights given to anyone."""

    kind = "gitea"

    def __init__(self, server, path, organization=None):
        self.server, self.url, self.tokens = server, server.url, server.tokens
        name = f"acme-{uuid.uuid4().hex[:8]}"
        self.repo = f"{organization or 'admin'}/{name}"
        self.remote = self.remote_for("timon")
        owner = f"/orgs/{organization}" if organization else "/user"
        server.call("POST", f"{owner}/repos", {"name": name, "default_branch": "main"})
        if not organization:
            for user in ("timon", "mate"):
                self.call("PUT", f"/collaborators/{user}", {"permission": "write"})
        push = ["git", "push", "-q", self.remote_for("admin"), "main"]
        subprocess.run(push, cwd=path, check=True)

    def remote_for(self, user):
        return f"{self.url.replace('//', f'//{user}:{PASSWORD}@')}/{self.repo}.git"

    def call(self, method, path, body=None, by="admin"):
        return self.server.call(method, f"/repos/{self.repo}{path}", body, by)

    def every(self, path):
        items, page = [], 1
        while found := self.call("GET", f"{path}{'&' if '?' in path else '?'}page={page}"):
            items, page = items + found, page + 1
        return items

    def protect(self, *, approvals=0, jobs=(), up_to_date=False):
        rule = {
            "enable_push": False,
            "required_approvals": approvals,
            "enable_status_check": bool(jobs),
            "status_check_contexts": list(jobs),
            "block_on_outdated_branch": up_to_date,
            "block_on_rejected_reviews": bool(approvals),
        }
        if self.call("GET", "/branch_protections"):
            self.call("PATCH", "/branch_protections/main", rule)
        else:
            self.call("POST", "/branch_protections", rule | {"rule_name": "main"})

    def settle(self):
        self.server.settle()

    def pulls(self):
        return [
            Pull(
                each["number"],
                "merged" if each["merged"] else each["state"],
                each["head"]["label"],
                each["head"]["sha"],
                each["title"],
                each["body"],
            )
            for each in sorted(self.every("/pulls?state=all"), key=lambda each: each["number"])
        ]

    def report(self, commit, job, state, text=""):
        status = {"context": job, "state": _STATES[state], "description": text}
        self.call("POST", f"/statuses/{commit}", status)

    def review(self, number, verdict, text="", lines=(), by="mate"):
        self.settle()
        comments = [
            {"path": path, "new_position": line, "body": body} for path, line, body in lines
        ]
        review = {"event": _EVENTS[verdict], "body": text, "comments": comments}
        self.call("POST", f"/pulls/{number}/reviews", review, by)

    def reply(self, number, path, text, by="mate"):
        *_, last = (each for each in self._written(number) if each.get("path") == path)
        self.review(number, None, lines=[(path, last["position"], text)], by=by)

    def comment(self, number, text, by="mate"):
        self.call("POST", f"/issues/{number}/comments", {"body": text}, by)

    def said(self, number):
        return [_said(each) for each in self._written(number)]

    def merge(self, number, style="merge"):
        self.settle()
        self.call("POST", f"/pulls/{number}/merge", {"Do": style}, "mate")
        self.settle()
        return self.call("GET", "/branches/main")["commit"]["id"]

    def close_pull(self, number):
        self.call("PATCH", f"/pulls/{number}", {"state": "closed"}, "mate")

    def open_issue(self, title, text="", by="stranger"):
        return self.call("POST", "/issues", {"title": title, "body": text}, by)["number"]

    def label(self, number, label, by="mate"):
        wanted = {"labels": [self._label_id(label)]}
        if by == "stranger":  # Gitea has no triagers, so this is one who could write at the time.
            self.call("PUT", "/collaborators/stranger", {"permission": "write"})
        self.call("POST", f"/issues/{number}/labels", wanted, by)
        if by == "stranger":
            self.call("DELETE", "/collaborators/stranger")

    def unlabel(self, number, label):
        self.call("DELETE", f"/issues/{number}/labels/{self._label_id(label)}", by="mate")

    def comment_on_issue(self, number, text, by="mate"):
        self.comment(number, text, by)

    def said_on_issue(self, number):
        return [_said(each) for each in self.call("GET", f"/issues/{number}/comments")]

    def is_open(self, number):
        return self.call("GET", f"/issues/{number}")["state"] == "open"

    def close_issue(self, number):
        self.call("PATCH", f"/issues/{number}", {"state": "closed"}, "mate")

    def _label_id(self, name):
        known = {each["name"]: each["id"] for each in self.every("/labels")}
        return (
            known.get(name)
            or self.call("POST", "/labels", {"name": name, "color": "#00aa00"})["id"]
        )

    def _written(self, number):
        found = self.call("GET", f"/issues/{number}/comments")
        for review in self.every(f"/pulls/{number}/reviews"):
            if review["comments_count"] and review["state"] != "PENDING":
                found += self.call("GET", f"/pulls/{number}/reviews/{review['id']}/comments")
        return sorted(found, key=lambda each: each["id"])


def _said(comment):
    return Said(comment["user"]["login"], comment["body"], comment.get("path"))
