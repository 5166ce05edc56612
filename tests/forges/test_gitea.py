"""What is particular to Gitea, on a real one."""

import uuid

import httpx2
import pytest

from tests.forges.kit.gitea import GiteaSite
from tests.forges.kit.gitea_server import PASSWORD, server_of
from tests.kit.clock import wait_for

pytestmark = pytest.mark.needs("gitea")
CODE = "one\ntwo\nthree\n"
WORKFLOW = """
name: CI
on: [push, pull_request]
jobs:
  lint: {runs-on: linux, steps: [run: make lint]}
  unit: {runs-on: linux, steps: [run: make test]}
"""


@pytest.fixture
def site(request, repo):
    """With a true parameter, an organization owns the repository."""
    server, organization = server_of(request.config), None
    if getattr(request, "param", False):
        organization = f"org-{uuid.uuid4().hex[:8]}"
        server.call("POST", "/orgs", {"username": organization})
    site = GiteaSite(server, repo.path, organization)
    repo.git("remote", "add", "origin", site.remote)
    return site


@pytest.fixture
def propose(site, repo, adapter):
    def propose(files, branch="work", title="Count", base="main"):
        repo.git("switch", "-qc", branch, "main")
        repo.commit(files)
        repo.git("push", "-q", "origin", branch)
        pull = adapter().open_pull(branch, base, title, "")
        site.settle()
        return pull

    return propose


def add_team(site, name, code, members):
    organization = site.repo.split("/")[0]
    units = {"repo.code": code, "repo.issues": "write", "repo.pulls": code}
    wanted = {"name": name, "permission": "read", "units_map": units}
    team = site.server.call("POST", f"/orgs/{organization}/teams", wanted)["id"]
    site.server.call("PUT", f"/teams/{team}/repos/{site.repo}")
    for member in members:
        site.server.call("PUT", f"/teams/{team}/members/{member}")


@pytest.mark.parametrize("site", [True], indirect=True)
def test_team_that_may_only_triage_does_not_write(site, adapter):
    def writers(asking):
        return list(filter(adapter(asking).can_write, ["admin", "mate", "timon", "stranger"]))

    add_team(site, "coders", "write", ["timon", "mate"])
    assert writers("timon") == writers("admin") == ["admin", "mate", "timon"]

    add_team(site, "triagers", "read", ["stranger", "mate"])
    assert "stranger" in [each["login"] for each in site.call("GET", "/assignees")]
    assert writers("timon") == writers("admin") == ["admin", "mate", "timon"]


@pytest.mark.parametrize("site", [True], indirect=True)
def test_writer_whom_the_account_cannot_tell_from_a_reader_is_not_trusted(site, adapter):
    site.call("PUT", "/collaborators/timon", {"permission": "write"})
    add_team(site, "coders", "write", ["mate"])
    assert adapter().can_write("mate")

    add_team(site, "triagers", "read", ["stranger"])
    assert not adapter().can_write("stranger")
    assert not adapter().can_write("mate")

    site.call("PUT", "/collaborators/mate", {"permission": "write"})
    site.call("PUT", "/collaborators/timon", {"permission": "admin"})
    assert not adapter().can_write("stranger")
    assert adapter().can_write("mate")


@pytest.mark.parametrize("site", [True], indirect=True)
def test_collaborator_from_outside_the_organization_writes(site, adapter):
    add_team(site, "coders", "write", ["timon"])
    add_team(site, "triagers", "read", ["stranger"])
    site.call("PUT", "/collaborators/mate", {"permission": "write"})

    assert adapter().can_write("mate")
    assert not adapter().can_write("stranger")


def test_collaborator_who_only_reads_does_not_write(site, adapter):
    site.call("PUT", "/collaborators/stranger", {"permission": "read"})

    for asking in ("timon", "admin"):
        users = ["stranger", "", "../mate", "Ghost", "Mate"]
        assert list(filter(adapter(asking).can_write, users)) == ["Mate"]


@pytest.mark.parametrize("site", [True], indirect=True)
def test_organizations_label_finds_the_issues_of_this_repository_only(site, adapter, repo):
    organization = site.repo.split("/")[0]
    add_team(site, "coders", "write", ["timon"])
    wanted = {"name": "timon", "color": "#00aa00"}
    label = site.server.call("POST", f"/orgs/{organization}/labels", wanted)["id"]
    beside = GiteaSite(site.server, repo.path, organization)
    for each, title in ((site, "Here"), (beside, "Beside")):
        each.call("POST", "/issues", {"title": title, "labels": [label]})
    site.open_issue("Plain")

    assert [issue.title for issue in adapter().labelled("timon")] == ["Here"]
    assert adapter().labelling(1, "timon").user == "admin"
    assert adapter().labelled("unknown") == []
    site.call("PATCH", "", {"private": True})
    assert [issue.title for issue in adapter().labelled("timon")] == ["Here"]


def test_long_lists_are_whole(site, adapter, repo):
    number, commit = site.open_issue("Count"), repo.tip()
    for n in range(55):
        site.comment_on_issue(number, str(n))
        site.report(commit, f"job {n}", "passed")
    site.label(number, "timon")

    assert [note.text for note in adapter().issue_notes(number)] == list(map(str, range(55)))
    assert len(adapter().jobs(commit)) == 55
    assert adapter().labelling(number, "timon").user == "mate"


def test_forks_branch_of_the_same_name_is_not_ours(site, adapter, repo):
    site.call("POST", "/forks", {}, "stranger")
    repo.commit({"a.txt": CODE})
    fork = site.remote_for("stranger").replace("/admin/", "/stranger/")
    repo.git("push", "-q", fork, "HEAD:refs/heads/work")
    wanted = {"head": "stranger:work", "base": "main", "title": "Mine"}
    number = site.call("POST", "/pulls", wanted, "stranger")["number"]

    assert list(adapter().open_pulls()) == [number]
    assert adapter().pulls_from("work") == []


def test_draft_for_another_base_is_no_conflict_and_is_found_once_closed(
    site, adapter, repo, propose
):
    repo.git("push", "-q", "origin", "main:refs/heads/release/1")
    number = propose({"a.txt": CODE}, "fix/#1%ü", "WIP: Count", "release/1").number

    pull = adapter().pull(number)
    assert (pull.draft, pull.base) == (True, "release/1")
    assert adapter().merge(pull, "merge").outcome == "refused"
    site.close_pull(number)
    assert [each.number for each in adapter().pulls_from("fix/#1%ü")] == [number]


def test_rebase_lands_and_a_style_that_is_off_is_refused(site, adapter, repo, propose):
    site.call("PATCH", "", {"has_pull_requests": True, "allow_squash_merge": False})
    pull = propose({"a.txt": CODE})

    assert adapter().rights().merge_styles == ("merge", "rebase")
    assert adapter().merge(pull, "squash").outcome == "refused"
    assert adapter().merge(pull, "rebase").outcome == "merged"
    repo.git("fetch", "-q", "origin")
    assert adapter().pull(pull.number).merged_sha == repo.tip("origin/main")


def test_drafts_are_neither_read_nor_published(site, adapter, propose):
    number = propose({"a.txt": CODE}).number
    site.review(number, None, lines=[("a.txt", 1, "Why?")])
    comment = {"path": "a.txt", "new_position": 2, "body": "Half a thought"}
    draft = {"event": "PENDING", "body": "Draft", "comments": [comment]}
    site.call("POST", f"/pulls/{number}/reviews", draft, "timon")

    [asked] = adapter().notes(number)
    adapter().answer(number, asked, "Because.")

    assert [note.text for note in adapter("admin").notes(number)] == ["Why?", "Because."]


def test_resolved_thread_and_dismissed_review_ask_nothing(site, adapter, propose):
    def asking():
        return [note.text for note in adapter().notes(number) if note.asks]

    number = propose({"a.txt": CODE}).number
    lines = [("a.txt", 1, "A"), ("a.txt", 1, "A too"), ("a.txt", 2, "B")]
    site.review(number, "changes_requested", "First", lines)
    [first] = (note for note in adapter().notes(number) if note.text == "A")
    with httpx2.Client(base_url=site.url, trust_env=False) as browser:  # The API cannot resolve.
        browser.get("/user/login")
        form = {"user_name": "mate", "password": PASSWORD, "_csrf": browser.cookies.get("_csrf")}
        browser.post("/user/login", data=form, follow_redirects=True)
        form = {"origin": "timeline", "action": "Resolve", "comment_id": first.key}
        form["_csrf"] = browser.cookies.get("_csrf")
        browser.post(f"/{site.repo}/issues/resolve_conversation", data=form).raise_for_status()
    assert sorted(asking()) == ["B", "First"]

    site.review(number, "changes_requested", "Second", [("a.txt", 3, "C")])
    assert {"B", "C", "Second"} <= set(asking())

    latest = site.every(f"/pulls/{number}/reviews")[-1]["id"]
    site.call("POST", f"/pulls/{number}/reviews/{latest}/dismissals", {"message": "No."})
    assert asking() == ["B"]


def test_comment_on_a_removed_line_or_file_is_answered_there(site, adapter, repo, propose):
    number = propose({"README.md": "# Other\n", "a:b.txt": CODE}).number
    comments = [
        {"path": "README.md", "old_position": 1, "body": "Keep this."},
        {"path": "a:b.txt", "new_position": 2, "body": "Drop this."},
    ]
    site.call(
        "POST", f"/pulls/{number}/reviews", {"event": "COMMENT", "comments": comments}, "mate"
    )
    old, new = adapter().notes(number)
    repo.git("rm", "-q", "a:b.txt")
    repo.commit({"README.md": "# Acme\n", "c.txt": CODE})
    repo.git("push", "-q", "origin", "work")
    site.settle()

    adapter().answer(number, old, "Kept.")
    adapter().answer(number, new, "Dropped.")

    assert (old.asks, old.line) == (True, None)
    assert old.code.endswith("-# Acme")
    assert [note.thread for note in adapter().notes(number)] == [old.thread, new.thread] * 2


def test_failed_job_of_actions_has_its_log(site, adapter, propose):
    pull = propose({".gitea/workflows/ci.yml": WORKFLOW})
    token = site.call("POST", "/actions/runners/registration-token")["token"]
    service = f"{site.url}/api/actions/runner.v1.RunnerService"
    with httpx2.Client(base_url=service, trust_env=False) as runner:

        def call(name, /, **body):
            return runner.post(f"/{name}", json=body).raise_for_status().json()

        known = call("Register", name="r", token=token, labels=["linux"])["runner"]
        runner.headers.update({"x-runner-uuid": known["uuid"], "x-runner-token": known["token"]})
        for _ in range(4):
            task = wait_for(lambda: call("FetchTask").get("task"))
            what = task["context"]["job"], task["context"]["event_name"]
            rows = [{"time": "2025-01-01T12:00:00Z", "content": " on ".join(what)}]
            call("UpdateLog", taskId=task["id"], rows=rows, noMore=True)
            result = {("unit", "push"): "FAILURE", ("lint", "push"): "CANCELLED"}.get(what)
            call("UpdateTask", state={"id": task["id"], "result": f"RESULT_{result or 'SUCCESS'}"})
    foreign = f"http://127.0.0.1:1/{site.repo}/actions/runs/1/jobs/0"
    status = {"context": "other (push)", "state": "error", "target_url": foreign}
    site.call("POST", f"/statuses/{pull.head}", status)

    jobs = {job.name: job for job in adapter().jobs(pull.head, pull.number)}

    states = {name: job.state for name, job in jobs.items()}
    assert states == {"CI / lint": "stopped", "CI / unit": "failed", "other (push)": "failed"}
    assert jobs["CI / unit"].link.startswith(site.url)
    assert "unit on push" in adapter().log(jobs["CI / unit"])
    assert adapter("admin").log(jobs["other (push)"]) == ""
    site.call("PATCH", "", {"private": True})
    assert "unit on push" in adapter("admin").log(jobs["CI / unit"])
    assert adapter().log(jobs["CI / unit"]) == ""
