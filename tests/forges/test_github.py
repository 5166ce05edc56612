"""What is particular to GitHub. `test_adapters.py` has what holds for every forge."""

from datetime import timedelta

import httpx2
import pytest

from tests.forges.kit import github
from tests.forges.kit.github_description import Violation, operation_at
from timon_core.host.forges.github import GitHub
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused

pytestmark = pytest.mark.needs("npm")

LOGS = "actions/download-job-logs-for-workflow-run"


@pytest.fixture
def site(request, repo):
    with github.site(request, repo.path) as site:
        repo.git("remote", "add", "origin", site.remote)
        yield site


@pytest.fixture
def forge(adapter):
    return adapter()


@pytest.fixture
def pull(repo, forge):
    repo.git("checkout", "-qb", "timon/a#1")
    push(repo, {"app.py": "one\ntwo\nthree\n"})
    return forge.open_pull("timon/a#1", "main", "Add the app", "")


def push(repo, files):
    commit = repo.commit(files)
    repo.git("push", "-q", "origin", "HEAD")
    return commit


def states(forge, pull):
    return {job.name: job.state for job in forge.jobs(pull.head)}


def just_before(site, ending, act, skipping=0):
    """Once, between the adapter's look and its request to the path with this ending."""
    acts = iter([*[None] * skipping, act])

    def hook(method, path, moment):
        if moment == "before" and path.endswith(ending) and (now := next(acts, None)):
            return now()
        return None

    site.hook = hook


def ask(site, method, path, user="timon", **request):
    headers = {"authorization": f"Bearer {site.tokens[user]}"}
    return httpx2.request(method, site.url + path, headers=headers, trust_env=False, **request)


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://www.GitHub.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://api.acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://github.com.example.org", "https://github.com.example.org/api/v3"),
        ("http://git.example.org:8080", "http://git.example.org:8080/api/v3"),
    ],
)
def test_each_edition_has_its_api(url, api):
    assert GitHub.api_of(url) == api


def test_an_apps_token_has_a_name_and_rights_too(site, adapter):
    site.model.styles = ["squash"]
    rights = adapter(site.install_app("helper")).rights()

    assert (rights.user, rights.can_write, rights.merge_styles) == (
        "helper[bot]",
        True,
        ("squash",),
    )
    assert not adapter(site.install_app("reader", "read")).rights().can_write


def test_nobody_writes_to_an_archived_repository(site, forge):
    site.archived = True

    assert not forge.rights().can_write


def test_a_name_stays_one_part_of_the_path(site, forge):
    assert not forge.can_write("../mate")
    assert not forge.can_write("mate/permission?")
    assert forge.can_write(site.install_app("helper"))


def test_a_forks_branch_of_the_same_name_is_not_ours(site, forge, pull):
    for owner in ("stranger", "admin"):
        site.model.open_pull("stranger", "timon/a#1", "main", "Mine", "", fork=owner)

    assert [each.number for each in forge.pulls_from("timon/a#1")] == [pull.number]
    assert pull.merged_sha is None


def test_statuses_and_check_runs_are_all_jobs(site, forge, pull):
    checks = {
        None: "pending",
        "success": "passed",
        "neutral": "passed",
        "skipped": "passed",
        "failure": "failed",
        "timed_out": "failed",
        "cancelled": "stopped",
        "action_required": "stopped",
    }
    statuses = {"pending": "pending", "success": "passed", "failure": "failed", "error": "failed"}
    for conclusion in checks:
        site.report_check(pull.head, f"check {conclusion}", conclusion)
    for state in statuses:
        site.report_status(pull.head, f"status {state}", "failure")
        site.report_status(pull.head, f"status {state}", state)

    assert states(forge, pull) == {f"check {k}": v for k, v in checks.items()} | {
        f"status {k}": v for k, v in statuses.items()
    }


@pytest.mark.parametrize("other", [{"workflow": 2}, {"event": "push"}, {"app": "other-ci"}])
def test_a_later_pass_of_the_same_name_elsewhere_hides_no_failure(site, forge, pull, other):
    site.report_check(pull.head, "test", "failure", "2 failed")
    site.report_check(pull.head, "test", "success", suite=2, **other)
    site.report_status(pull.head, "test", "success")

    (job,) = forge.jobs(pull.head)
    assert (job.state, forge.log(job)) == ("failed", "2 failed")


def test_a_new_run_of_a_workflow_replaces_its_old_one(site, forge, pull):
    site.report_check(pull.head, "test", "cancelled")
    site.report_check(pull.head, "test", "success", suite=2)
    assert states(forge, pull) == {"test": "passed"}

    site.refused["actions/list-workflow-runs-for-repo"] = 403
    assert states(forge, pull) == {"test": "stopped"}


def test_a_failure_on_the_second_page_counts(site, forge, pull):
    site.report(pull.head, "first", "failed")
    for number in range(100):
        site.report(pull.head, f"shard {number}", "passed")

    assert len(found := states(forge, pull)) == 101
    assert found["first"] == "failed"


def test_a_token_that_cannot_read_checks_reads_actions_or_is_refused(site, forge, pull):
    site.report_check(pull.head, "lint", "failure")
    site.report_check(pull.head, "lint", "success", suite=2)
    site.report_check(pull.head, "test", "failure", "2 failed", suite=3, workflow=2)
    site.refused["checks/list-for-ref"] = 403

    lint, test = forge.jobs(pull.head)
    assert (lint.state, test.state, forge.log(test)) == ("passed", "failed", "2 failed")

    site.refused["actions/list-workflow-runs-for-repo"] = 403
    with pytest.raises(ForgeRefused, match="actions/runs"):
        forge.jobs(pull.head)


def test_a_log_comes_without_its_times_and_the_runners_tidying(site, forge, pull):
    text = "Post job cleanup.\nassert 1 == 2\n##[error]Process completed with exit code 1."
    site.report(pull.head, "test", "failed", "$ make\n" + text)

    assert forge.log(*forge.jobs(pull.head)) == "$ make\n" + text


@pytest.mark.parametrize("trouble", [403, 410, "host"])
def test_annotations_stand_in_for_a_log_that_cannot_be_had(site, forge, pull, trouble):
    site.report_check(pull.head, "test", "failure", "log", annotations=[("app.py", 2, "Unused")])
    if trouble == "host":
        just_before(site, "/logs", lambda: (503, {}, ""))
    else:
        site.refused[LOGS] = trouble

    assert forge.log(*forge.jobs(pull.head)) == "app.py:2: Unused"


def test_a_rate_limit_does_not_cost_the_log(site, forge, pull):
    site.report(pull.head, "test", "failed", "log")
    just_before(site, "/logs", lambda: (429, {}, ""))

    with pytest.raises(ForgeFailed, match="rate limit"):
        forge.log(*forge.jobs(pull.head))


def test_another_apps_check_gives_its_output_and_a_status_its_line(site, forge, pull):
    marks = [("app.py", 1, "Too long")]
    site.report_check(pull.head, "lint", "failure", "1 error", app="linter", annotations=marks)
    site.report_status(pull.head, "old", "error", "Out of disk")

    lint, old = forge.jobs(pull.head)
    assert forge.log(lint) == "1 error\napp.py:1: Too long"
    assert (old.detail, forge.log(old)) == ("Out of disk", "")


def test_a_line_comment_keeps_its_place_after_a_push(site, repo, forge, pull):
    site.review(pull.number, None, lines=[("app.py", 2, "Why?")])
    site.reply(pull.number, "app.py", "I wonder too")
    push(repo, {"app.py": "zero\none\n2\n"})
    forge.answer(pull.number, forge.notes(pull.number)[-1], "Because")

    notes = forge.notes(pull.number)
    assert [note.text for note in notes] == ["Why?", "I wonder too", "Because"]
    assert {(n.thread, n.line, n.commit, n.code) for n in notes} == {
        (notes[0].thread, 2, pull.head, "@@ -0,0 +1,3 @@\n+one\n+two")
    }


def test_a_removed_line_has_no_number_in_the_commit(site, forge, pull):
    site.review(pull.number, None, lines=[("app.py", 2, "Keep this")])
    site.model.pulls[pull.number].comments[0].hunk = "@@ -1,2 +1 @@\n one\n-gone"

    (note,) = forge.notes(pull.number)
    assert (note.path, note.line, note.asks) == ("app.py", None, True)


def test_a_draft_shows_once_it_is_submitted_and_dates_from_then(site, forge, pull):
    site.review(pull.number, "changes_requested", "No", [("app.py", 1, "Here")], by="timon")
    (review,) = site.model.pulls[pull.number].reviews
    review.draft = True
    assert forge.notes(pull.number) == []

    review.draft, review.at = False, review.at + timedelta(hours=1)
    assert [(n.text, n.at) for n in forge.notes(pull.number)] == [
        ("No", review.at),
        ("Here", review.at),
    ]


def test_a_dismissed_review_asks_for_nothing(site, forge, pull):
    site.review(pull.number, "changes_requested", "No", [("app.py", 1, "Here")])
    assert [note.asks for note in forge.notes(pull.number)] == [True, True]

    site.model.pulls[pull.number].reviews[0].dismissed = True
    assert [(n.asks, n.verdict) for n in forge.notes(pull.number)] == [(False, None)] * 2


def test_a_deleted_account_is_a_ghost_without_rights(site, forge, pull):
    site.comment(pull.number, "Hello", by=None)
    site.review(pull.number, "changes_requested", "No", [("app.py", 1, "Here")], by=None)
    site.label(number := site.open_issue("Bug", by=None), "timon", by=None)

    assert [note.author for note in forge.notes(pull.number)] == ["ghost"] * 3
    assert forge.issue(number).author == forge.labelling(number, "timon").user == "ghost"
    assert not forge.can_write("ghost")


def test_an_administrators_token_is_not_used_to_pass_the_protection(site, adapter, pull):
    site.protect(approvals=1)

    answer = adapter("admin").merge(pull, "merge")
    assert (answer.outcome, site.pulls()[0].state) == ("refused", "open")
    assert "protection" in answer.reason

    path = f"/api/v3/repos/{site.repo}/pulls/{pull.number}/merge"
    assert ask(site, "PUT", path, json={"merge_method": "merge"}).status_code == 405
    assert ask(site, "PUT", path, "admin", json={"merge_method": "merge"}).json()["merged"]


def test_nothing_is_merged_until_github_knows_that_it_may_be(site, adapter, pull):
    site.undecided = True
    assert "not yet" in adapter("admin").merge(pull, "merge").reason

    site.undecided = False
    site.report(pull.head, "optional", "failed")
    assert adapter().merge(pull, "merge").outcome == "merged"
    assert adapter().merge(pull, "merge").outcome == "merged"


def test_a_branch_that_must_be_up_to_date_is_behind(site, repo, adapter, pull):
    repo.git("checkout", "-q", "main")
    push(repo, {"other.py": ""})
    site.protect(up_to_date=True)

    assert adapter("admin").merge(pull, "merge").outcome == "behind"


def test_a_draft_a_closed_one_and_a_forbidden_style_are_refused(site, forge, pull):
    site.model.styles = ["squash"]
    assert "Rebase merges are not allowed" in forge.merge(pull, "rebase").reason
    site.model.pulls[pull.number].draft = True
    assert forge.merge(pull, "squash").reason == "It is a draft."
    site.close_pull(pull.number)
    assert forge.merge(pull, "squash").reason == "The pull request is closed."


@pytest.mark.parametrize("has_queue", [False, True])
def test_a_push_at_the_last_moment_is_not_merged(site, repo, forge, pull, has_queue):
    if has_queue:
        site.use_merge_queue()
    just_before(site, "/graphql", lambda: push(repo, {"late.py": ""}))

    assert forge.merge(pull, "merge").outcome == "refused"
    site.work_queue()
    assert site.pulls()[0].state == "open"


def test_the_merge_queue_is_joined_once_and_can_be_left(site, adapter, pull):
    forge = adapter("admin")
    site.use_merge_queue()
    forge.leave_queue(pull)
    assert [forge.merge(pull, "merge").outcome for _ in range(2)] == ["joined", "queued"]

    forge.leave_queue(pull)
    site.work_queue()
    assert forge.pull(pull.number).state == "open"

    forge.merge(pull, "merge")
    just_before(site, "/graphql", site.work_queue, skipping=1)
    forge.leave_queue(pull)
    assert forge.pull(pull.number).merged_sha == site.model.branches["main"]


def test_graphql_errors_are_raised_though_their_status_is_200(site, adapter, pull):
    site.use_merge_queue()
    with pytest.raises(ForgeRefused, match="permissions"):
        adapter("stranger").merge(pull, "merge")

    site.fault = (200, {}, {"errors": [{"type": "RATE_LIMITED", "message": "Slow down"}]})
    with pytest.raises(ForgeFailed, match="rate limit"):
        adapter().leave_queue(pull)


def test_a_pull_request_is_no_issue_and_a_label_has_no_case(site, forge, pull):
    site.model.label(site.model.pulls[pull.number], "For Timon & co", "mate")
    site.label(number := site.open_issue("Bug"), "For Timon & co")

    assert [issue.number for issue in forge.labelled("for timon & co")] == [number]
    assert forge.labelling(number, "for timon & co").user == "mate"
    assert forge.issue(pull.number) is None


def test_a_moved_or_deleted_issue_is_gone_but_not_one_of_a_renamed_repository(site, forge):
    moved, deleted, kept = (site.open_issue(title) for title in ("Moved", "Deleted", "Kept"))
    site.move_issue(moved)
    site.delete_issue(deleted)
    site.name = "admin/renamed"

    assert (forge.issue(moved), forge.issue(deleted)) == (None, None)
    assert forge.issue(kept).title == "Kept"


def test_a_quiet_look_is_six_requests_and_none_of_them_counts(site, adapter, pull):
    site.report(pull.head, "test", "passed")
    site.report_check(pull.head, "test", "success", suite=2, event="push")
    site.review(pull.number, "approved", lines=[("app.py", 1, "Nice")])

    def look(forge):
        return forge.pull(pull.number), forge.jobs(pull.head), forge.notes(pull.number)

    first, spent = look(adapter()), site.spent
    site.requests.clear()

    assert look(adapter()) == first
    assert [status for _, _, status in site.requests] == [304] * 6
    assert site.spent == spent


def test_the_rate_limit_says_how_long_to_wait(site, forge):
    site.limit = 0

    with pytest.raises(ForgeFailed) as raised:
        forge.open_pulls()
    assert raised.value.cause == "rate_limit"
    assert 3000 < raised.value.seconds <= 3600


@pytest.mark.parametrize(
    ("method", "path", "body", "complaint"),
    [
        ("GET", "/api/v3/repos/admin/acme/merge_requests", None, "has no GET"),
        ("DELETE", "/api/v3/repos/admin/acme/pulls/1", None, "has no DELETE"),
        ("GET", "/api/v3/repos/admin/acme/pulls/one", None, "integer"),
        ("GET", "/api/v3/repos/admin/acme/pulls?limit=5", None, "no parameter limit"),
        ("GET", "/api/v3/repos/admin/acme/pulls?state=merged", None, "merged"),
        ("POST", "/api/v3/repos/admin/acme/pulls", {"head": "work"}, "required"),
        ("PUT", "/api/v3/repos/admin/acme/pulls/1/merge", {"style": "merge"}, "no field style"),
        ("POST", "/api/graphql", {"query": "{ viewer { nickname } }"}, "nickname"),
    ],
)
def test_a_request_that_is_not_described_fails_the_test(
    request, repo, method, path, body, complaint
):
    with pytest.raises(AssertionError, match=complaint), github.site(request, repo.path) as site:
        ask(site, method, path, json=body)


def test_a_reply_that_is_not_described_fails_the_test(request, repo):
    wrong = github.site(request, repo.path)
    wrong.report_check(repo.tip(), "test", "splendid")

    with pytest.raises(AssertionError, match="the reply 200"), wrong:
        ask(wrong, "GET", f"/api/v3/repos/admin/acme/commits/{repo.tip()}/check-runs")
    operation, _ = operation_at("GET", "/repos/admin/acme/pulls/1")
    with pytest.raises(Violation, match="no field conflicts"):
        operation.reply(200, {"conflicts": True})
    with pytest.raises(Violation, match="never answers 201"):
        operation.reply(201, {})
