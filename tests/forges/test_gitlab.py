"""What is particular to GitLab. `test_adapters.py` has what every forge must do."""

from datetime import timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.forges.kit import gitlab
from timon_core.host.forges.gitlab_notes import escape, unescape
from timon_core.rules.forges.records import MergeAnswer


@pytest.fixture
def site(request, repo):
    with gitlab.site(request, repo.path) as site:
        repo.git("remote", "add", "origin", site.remote)
        yield site


def push(repo, files, branch="work"):
    repo.git("checkout", "-q", branch)
    tip = repo.commit(files)
    repo.git("push", "-q", "origin", branch)
    return tip


@pytest.fixture
def pull(repo, adapter):
    repo.git("branch", "work")
    push(repo, {"a.txt": "one\ntwo\n"})
    return adapter().open_pull("work", "main", "Add a", "Why")


def states(jobs):
    return {job.name: job.state for job in jobs}


def test_only_an_active_developer_or_better_can_write(site, adapter):
    def can_write(**member):
        site.overrides["member", "mate"] = member
        return adapter().can_write("mate")

    assert [can_write(access_level=level) for level in (25, 30, 40)] == [False, True, True]
    assert not can_write(state="blocked")
    assert not can_write(membership_state="awaiting")
    site.model.roles["outsider"] = None
    assert [adapter().can_write(name) for name in ("outsider", "gone", "")] == [False] * 3


@pytest.mark.parametrize(
    ("method", "squashing", "styles"),
    [
        ("merge", "default_on", ("merge", "squash")),
        ("rebase_merge", "never", ("merge",)),
        ("ff", "default_off", ("rebase", "squash")),
        ("ff", "always", ("squash",)),
    ],
)
def test_project_settings_give_the_merge_styles(site, adapter, method, squashing, styles):
    site.overrides["project"] = {"merge_method": method, "squash_option": squashing}

    assert adapter().rights().merge_styles == styles


def test_jobs_bridges_and_external_statuses_each_get_their_state(site, adapter, pull):
    site.add_job(site.add_pipeline(pull.head), "of an earlier pipeline", "failed")
    pipeline = site.add_pipeline(pull.head)
    for name, status, fields in [
        ("retried", "failed", {}),
        ("retried", "success", {}),
        ("may fail", "failed", {"allow_failure": True}),
        ("optional", "manual", {"allow_failure": True}),
        ("blocking", "manual", {}),
        ("skipped", "skipped", {}),
        ("canceled", "canceled", {}),
        ("later", "created", {}),
        ("trigger", "failed", {"kind": "bridges"}),
        ("both", "success", {}),
        ("both", "failed", {"kind": "external"}),
    ]:
        site.add_job(pipeline, name, status, **fields)
    outside = site.add_pipeline(pull.head, source="external")
    site.add_job(outside, "jenkins", "failed", "3 tests failed", kind="external")

    jobs = adapter().jobs(pull.head, pull.number)

    assert states(jobs) == {
        **dict.fromkeys(["retried", "may fail", "optional", "skipped"], "passed"),
        **dict.fromkeys(["blocking", "later"], "pending"),
        **dict.fromkeys(["trigger", "both", "jenkins"], "failed"),
        "canceled": "stopped",
    }
    assert adapter().jobs(pull.head) == jobs
    (jenkins,) = [job for job in jobs if job.name == "jenkins"]
    assert (jenkins.detail, adapter().log(jenkins)) == ("3 tests failed", "")


def test_failed_job_on_the_second_page_is_seen(site, adapter, pull):
    pipeline = site.add_pipeline(pull.head)
    for number in range(101):
        site.add_job(pipeline, f"shard {number}", "success" if number else "failed")

    assert states(adapter().jobs(pull.head, pull.number))["shard 0"] == "failed"


@pytest.mark.parametrize(
    ("status", "state"), [("failed", "failed"), ("created", "pending"), ("canceled", "stopped")]
)
def test_pipeline_without_jobs_shows_as_one(site, adapter, pull, status, state):
    site.add_pipeline(pull.head, status=status, yaml_errors="jobs:test needs a script")

    for number in (pull.number, None):
        (job,) = adapter().jobs(pull.head, number)
        assert (job.name, job.state, job.detail) == ("pipeline", state, "jobs:test needs a script")


def test_project_with_its_own_ci_turned_off_has_no_jobs(site, adapter, pull):
    site.overrides["project"] = {"jobs_enabled": False}

    assert adapter().jobs(pull.head, pull.number) == []


@pytest.mark.parametrize("on_merged_results", [False, True])
def test_head_pipeline_counts_only_for_the_commit_that_it_ran_on(
    site, adapter, repo, pull, on_merged_results
):
    merged = site.model.bare.merged(repo.tip("main"), pull.head, "merge", "Merged result")
    sha, ref = (merged, "refs/merge-requests/1/merge") if on_merged_results else (pull.head, "work")
    site.add_job(site.add_pipeline(sha, ref=ref), "test", "failed")

    assert states(adapter().jobs(pull.head, pull.number)) == {"test": "failed"}
    assert adapter().jobs(push(repo, {"a.txt": "mended\n"}), pull.number) == []


def test_log_is_the_trace_and_for_a_trigger_that_of_its_child_in_this_project(site, adapter, pull):
    child = site.add_pipeline(pull.head, source="parent_pipeline")
    site.add_job(child, "inner", "failed", "No such file")
    foreign = site.add_pipeline("f" * 40, project_id=99)
    pipeline = site.add_pipeline(pull.head)
    trace = "\x1b[0Ksection_start:17:step_script[collapsed=true]\r\x1b[0K$ make\nError 2\n"
    site.add_job(pipeline, "make", "failed", trace)
    site.add_job(pipeline, "child", "failed", kind="bridges", child=child)
    site.add_job(pipeline, "foreign", "failed", kind="bridges", child=foreign)

    logs = {job.name: adapter().log(job) for job in adapter().jobs(pull.head, pull.number)}

    assert logs == {"make": "$ make\nError 2\n", "child": "inner:\nNo such file", "foreign": ""}


def test_thread_asks_until_it_is_resolved_and_internal_notes_are_left_out(site, adapter, pull):
    site.review(1, None, lines=[("a.txt", 1, "Done with"), ("a.txt", 2, "Rename")])
    site.comment(1, "For members")
    done, _, internal = site.model.pulls[1].comments
    done.resolved, site.overrides["note", internal.id] = True, {"internal": True}

    assert [(n.text, n.asks, n.path, n.line, n.commit, n.code) for n in adapter().notes(1)] == [
        ("Done with", False, "a.txt", 1, pull.head, None),
        ("Rename", True, "a.txt", 2, pull.head, None),
    ]


def test_note_on_a_removed_line_is_placed_in_the_base(site, adapter, pull):
    site.review(1, None, lines=[("a.txt", 1, "Keep it")])
    position = {
        "base_sha": "b",
        "head_sha": "h",
        "old_path": "old",
        "old_line": 4,
        "new_line": None,
    }
    site.overrides["note", site.model.pulls[1].comments[0].id] = {"position": position}

    (note,) = adapter().notes(1)

    assert (note.path, note.line, note.commit) == ("old", 4, "b")


def test_each_request_for_changes_has_its_key_and_asks_while_it_stands(site, adapter, pull):
    site.review(1, "changes_requested", "Add a test")
    (first,) = adapter().notes(1)
    assert (first.verdict, first.text, first.asks) == ("changes_requested", "Add a test", True)

    site.review(1, "approved")
    assert [(note.verdict, note.asks) for note in adapter().notes(1)] == [
        ("changes_requested", False),
        ("approved", False),
    ]

    site.review(1, "changes_requested")
    old, _, new = adapter().notes(1)
    assert (old.key, old.asks, new.asks) == (first.key, False, True)
    assert new.key != first.key


def test_request_for_changes_is_seen_whatever_its_event_says(site, adapter, pull):
    site.review(1, "changes_requested")
    site.overrides["note", int(adapter().notes(1)[0].key)] = {"body": "wants changes"}

    (note,) = adapter().notes(1)

    assert (note.author, note.verdict, note.asks) == ("mate", "changes_requested", True)


def test_earlier_comment_is_no_summary_and_a_comment_is_no_verdict(site, adapter, pull):
    site.comment(1, "approved this merge request")
    site.model.pulls[1].comments[0].at -= timedelta(minutes=1)
    site.review(1, "changes_requested")

    assert [(note.text, note.verdict) for note in adapter().notes(1)] == [
        ("approved this merge request", None),
        ("", "changes_requested"),
    ]


def test_answer_outside_a_thread_opens_none(site, adapter, pull):
    site.comment(1, "Why?")
    adapter().answer(1, adapter().notes(1)[0], "Because.")
    adapter().answer(1, None, "Pushed.")

    assert [(note.asks, note.thread) for note in adapter().notes(1)] == [(False, None)] * 3


def test_quick_actions_in_what_timon_writes_stay_text(site, adapter, pull):
    text, issue = "/close\n/merge now\n\r/clo\rse\n/usr/bin/env", site.open_issue("Bug")
    site.review(1, None, lines=[("a.txt", 1, "Rename")])

    adapter().describe_pull(1, text)
    adapter().answer(1, None, text)
    adapter().answer(1, adapter().notes(1)[0], text)
    adapter().write_on_issue(issue, text, None)
    adapter().write_on_issue(issue, text, adapter().issue_notes(issue)[0])

    assert (site.pulls()[0].state, site.is_open(issue)) == ("open", True)
    assert site.pulls()[0].body == "\\/close\n\\/merge now\n\\/close\n/usr/bin/env"
    read = {adapter().pull(1).body, adapter().notes(1)[-1].text}
    assert read == {adapter().issue_notes(issue)[0].text} == {text.replace("\r", "")}
    adapter().close_pull(1)
    assert adapter().open_pull("work", "main", "Long " * 60, text).state == "open"


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["/close", "/", "\\", "\n", " ", "a"])).map("".join))
def test_escaped_text_holds_no_command_and_reads_back_as_it_was(text):
    assert unescape(escape(text)) == text
    assert "/close" not in escape(text).strip().split("\n")


def test_quiet_look_takes_six_requests_and_none_has_a_body_the_second_time(site, adapter, pull):
    site.report(pull.head, "test", "passed")
    site.review(1, "approved", lines=[("a.txt", 1, "Nice")])

    for status in (200, 304):
        site.requests.clear()
        forge = adapter()
        forge.jobs(forge.pull(1).head, 1)
        forge.notes(1)
        assert [request[2] for request in site.requests] == [status] * 6


def test_stamp_changes_once_more_when_a_note_can_no_longer_go_unseen(site, adapter, pull):
    def stamp_after(minutes):
        now = site.model.pulls[1].updated + timedelta(minutes=minutes)
        site.fault = (304, {"date": format_datetime(now, usegmt=True)}, None)
        return adapter().open_pulls()

    fresh = adapter().open_pulls()

    assert fresh == stamp_after(1) != stamp_after(2) == stamp_after(60)


def test_locked_is_open_and_a_fork_is_not_ours(site, adapter, pull):
    site.model.open_pull("stranger", "work", "main", "Theirs", "", fork="stranger")
    site.overrides["pull", 1] = {"state": "locked"}

    assert [(each.number, each.state) for each in adapter().pulls_from("work")] == [(1, "open")]


@pytest.mark.parametrize(
    ("offered", "style"),
    [(["merge", "squash"], "squash"), (["rebase", "squash"], "squash"), (["rebase"], "rebase")],
)
def test_merged_sha_is_the_tip_of_the_base_by_any_method(site, adapter, pull, offered, style):
    site.model.styles = offered

    assert adapter().merge(pull, style) == MergeAnswer("merged")

    tip = site.model.branches["main"]
    assert adapter().pull(1).merged_sha == tip
    assert site.model.bare.holds(tip, pull.head) == (style == "rebase")


def test_fast_forward_is_behind_until_the_base_is_merged_in(site, adapter, repo, pull):
    site.model.styles = ["rebase"]
    push(repo, {"b.txt": "b\n"}, "main")
    assert adapter().merge(pull, "rebase").outcome == "behind"

    repo.git("checkout", "-q", "work")
    repo.git("merge", "-q", "--no-edit", "main")
    repo.git("push", "-q", "origin", "work")

    assert adapter().merge(adapter().pull(1), "rebase").outcome == "merged"


def test_merge_is_not_tried_while_anything_stands_against_it(site, adapter, pull):
    def reason(style="merge", **fields):
        site.overrides["pull", 1] = fields
        answer = adapter().merge(pull, style)
        assert answer.outcome == "refused"
        return answer.reason

    assert "allows merge or squash, not rebase" in reason("rebase")
    assert "security_policy_violations" in reason(
        detailed_merge_status="security_policy_violations"
    )
    assert "not allowed to merge into main" in reason(user={"can_merge": False})
    assert "has moved" in reason(sha="0" * 40)
    assert "threads" in reason(detailed_merge_status=..., blocking_discussions_resolved=False)
    assert "yet to work out" in reason(detailed_merge_status=..., merge_status="unchecked")
    assert [request for request in site.requests if request[0] == "PUT"] == []


def test_old_server_is_asked_and_its_refusal_passed_on(site, adapter, pull):
    site.overrides["pull", 1] = {"detailed_merge_status": ...}
    site.protect(approvals=1)
    assert "405" in adapter().merge(pull, "merge").reason

    site.review(1, "approved")

    assert adapter().merge(pull, "merge").outcome == "merged"


def test_push_just_before_the_merge_is_not_merged(site, adapter, repo, pull):
    def push_first(method, path, moment):
        if (method, moment) == ("PUT", "before"):
            push(repo, {"a.txt": "unchecked\n"})

    site.hook = push_first

    assert "SHA does not match" in adapter().merge(pull, "merge").reason


def test_merge_train_is_joined_once_and_can_be_left(site, adapter, pull):
    site.use_merge_queue()

    assert [adapter().merge(pull, "squash").outcome for _ in "12"] == ["joined", "queued"]
    assert sum("merge_trains" in path for method, path, _ in site.requests if method == "POST") == 1
    assert (adapter().pull(1).queued, site.model.pulls[1].queued) == (True, "squash")
    site.add_job(site.add_pipeline("f" * 40, ref="refs/merge-requests/1/train"), "test", "running")
    assert states(adapter().jobs(pull.head, 1)) == {"test": "pending"}

    adapter().leave_queue(pull)
    assert not adapter().pull(1).queued


def test_train_that_would_take_it_later_is_left_with_no_auto_merge(site, adapter, pull):
    site.use_merge_queue()
    site.train_defers = True

    assert adapter().merge(pull, "merge").outcome == "refused"
    assert site.auto_merges == set()

    site.auto_merges.add(1)  # A person's.
    assert not adapter().pull(1).queued


@pytest.mark.parametrize("label", ["None", "Any", "a&b c"])
def test_label_means_only_itself(site, adapter, label):
    _, other, ours = (site.open_issue(title) for title in ("Bare", "Other", "Ours"))
    site.label(other, "bug")
    site.label(ours, label)

    assert [issue.number for issue in adapter().labelled(label)] == [ours]


def test_deleted_labels_and_accounts_and_moved_issues_are_borne(site, adapter):
    number = site.open_issue("Bug")
    site.label(number, "timon")
    site.label(number, "old")
    ours, old = site.model.issues[number].events
    ours.user = old.label = None
    site.overrides["issue", number] = {"moved_to_id": 9}

    assert adapter().labelling(number, "timon").user == ""
    assert adapter().issue(number) is None


def test_a_confidential_issue_is_not_listed(site, adapter):
    hidden, shown = site.open_issue("A hole"), site.open_issue("Bug")
    site.label(hidden, "timon")
    site.label(shown, "timon")
    site.overrides["issue", hidden] = {"confidential": True}

    assert [issue.number for issue in adapter().labelled("timon")] == [shown]
