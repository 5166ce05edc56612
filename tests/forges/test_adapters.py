"""What every adapter promises, tried on each kind of forge."""

import pytest

from tests.kit.clock import wait_for
from timon_core.host.forges.adapters import connect
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused
from timon_core.rules.forges.locations import Place

BRANCH = "timon/a1b2/1-work"
CODE = "one\ntwo\nthree\nfour\n"


@pytest.fixture
def push(site, repo):
    """Adds a commit to a branch, which starts from the first `main`, and gives that commit."""

    def push(files, branch=BRANCH):
        is_known = repo.git("branch", "--list", branch)
        repo.git("switch", "-q", *([branch] if is_known else ["-c", branch, "main"]))
        commit = repo.commit(files)
        repo.git("push", "-q", "origin", branch)
        site.settle()
        return commit

    return push


@pytest.fixture
def propose(site, adapter, push):
    def propose(files, branch=BRANCH):
        push(files, branch)
        pull = adapter().open_pull(branch, "main", "Count", "It counts.")
        site.settle()
        return pull

    return propose


def test_only_writers_can_write(adapter):
    rights = adapter().rights()

    assert (rights.user, rights.can_write, rights.has_issues) == ("timon", True, True)
    assert "merge" in rights.merge_styles
    assert not adapter("stranger").rights().can_write
    for asking in ("timon", "admin"):
        users = ["admin", "mate", "timon", "stranger", "gone"]
        assert list(filter(adapter(asking).can_write, users)) == ["admin", "mate", "timon"]


def test_wrong_token_is_named_as_the_cause(site, tmp_path):
    place = Place(site.kind, site.url, site.repo)
    with (
        connect(place, "0123456789" * 4, "the vault", tmp_path / "replies") as forge,
        pytest.raises(ForgeFailed, match="the vault") as failure,
    ):
        forge.rights()

    assert failure.value.cause == "token"


def test_pull_request_is_opened_once_described_and_closed(site, adapter, push):
    head = push({"a.txt": CODE})
    assert adapter().pulls_from(BRANCH) == []

    pull = adapter().open_pull(BRANCH, "main", "Count to four", "Zählt «bis» vier.")

    assert (pull.state, pull.base, pull.head, pull.draft) == ("open", "main", head, False)
    assert pull.link.endswith(f"/{pull.number}")
    assert site.pulls() == [(pull.number, "open", BRANCH, head, "Count to four", pull.body)]
    assert pull.body == "Zählt «bis» vier."
    with pytest.raises(ForgeRefused):
        adapter().open_pull(BRANCH, "main", "Again", "")

    adapter().describe_pull(pull.number, "It counts.")
    assert adapter().pull(pull.number).body == "It counts."
    assert [each.number for each in adapter().pulls_from(BRANCH)] == [pull.number]
    assert adapter().pulls_from("timon/a1b2/1") == []

    adapter().close_pull(pull.number)
    assert [each.state for each in adapter().pulls_from(BRANCH)] == ["closed"]
    assert adapter().pull(pull.number).merged_sha is None
    assert adapter().open_pulls() == {}


def test_stamp_changes_with_a_comment_a_review_or_a_push(site, adapter, push, propose):
    number = propose({"a.txt": CODE}).number

    for change in (
        lambda: site.comment(number, "Nice."),
        lambda: site.review(number, None, lines=[("a.txt", 1, "Why?")]),
        lambda: site.review(number, "approved"),
        lambda: push({"a.txt": "five\n"}),
    ):
        before = adapter().open_pulls()[number]
        change()
        assert adapter().open_pulls()[number] != before

    wait_for(lambda: adapter().open_pulls() == adapter().open_pulls())


def test_jobs_are_the_latest_runs_on_one_commit(site, adapter, repo, propose):
    pull = propose({"a.txt": CODE})
    assert adapter().jobs(pull.head, pull.number) == []

    site.report(repo.tip("main"), "unit", "passed")
    site.report(pull.head, "lint", "failed", "Line too long")
    site.report(pull.head, "lint", "passed")
    site.report(pull.head, "unit", "failed", "Expected 5, got 4")
    site.report(pull.head, "build", "pending")

    jobs = {job.name: job for job in adapter().jobs(pull.head, pull.number)}
    states = {name: job.state for name, job in jobs.items()}
    assert states == {"lint": "passed", "unit": "failed", "build": "pending"}
    assert "Expected 5, got 4" in jobs["unit"].detail + adapter().log(jobs["unit"])
    on_base = adapter().jobs(repo.tip("main"))
    assert [(job.name, job.state) for job in on_base] == [("unit", "passed")]


def test_review_comes_with_its_lines_and_their_code(site, adapter, propose):
    pull = propose({"a.txt": CODE})
    site.comment(pull.number, "Passing by.", by="stranger")
    site.review(pull.number, "changes_requested", "Not yet.", [("a.txt", 3, "Use a digit.")])

    notes = adapter().notes(pull.number)

    by_text = {note.text: note for note in notes}
    remark, line = by_text["Passing by."], by_text["Use a digit."]
    assert notes[0] == remark
    assert (remark.author, remark.asks, remark.path) == ("stranger", False, None)
    assert (line.author, line.asks, line.path, line.line) == ("mate", True, "a.txt", 3)
    assert line.commit == pull.head
    if site.kind == "gitlab":  # It gives no hunk, so the engine reads the code from git.
        assert line.code is None
    else:
        assert line.code.rstrip().endswith("three")
    assert by_text["Not yet."].author == "mate"
    verdicts = [(note.author, note.verdict, note.asks) for note in notes if note.verdict]
    assert verdicts == [("mate", "changes_requested", True)]
    assert len({note.key for note in notes}) == len(notes)
    assert all(note.at.tzinfo for note in notes)

    site.review(pull.number, "approved")
    *_, last = (note for note in adapter().notes(pull.number) if note.verdict)
    assert (last.author, last.verdict, last.asks) == ("mate", "approved", False)


def test_answer_lands_in_its_thread_after_the_line_has_gone(site, adapter, push, propose):
    number = propose({"a.txt": CODE, "b.txt": CODE}).number
    site.review(number, None, lines=[("a.txt", 4, "Too many."), ("b.txt", 1, "Why?")])
    asked, other = sorted((n for n in adapter().notes(number) if n.path), key=lambda n: n.path)
    push({"a.txt": "one\n"})

    adapter().answer(number, asked, "Cut.")
    site.reply(number, "a.txt", "Thanks.")
    adapter().answer(number, None, "All done.")

    assert site.said(number)[-3:] == [
        ("timon", "Cut.", "a.txt"),
        ("mate", "Thanks.", "a.txt"),
        ("timon", "All done.", None),
    ]
    notes = adapter().notes(number)
    thread = [note for note in notes if note.thread == asked.thread]
    assert [note.text for note in thread] == ["Too many.", "Cut.", "Thanks."]
    assert (thread[0].key, thread[-1].asks) == (asked.key, True)
    assert other.thread != asked.thread
    assert (notes[-1].author, notes[-1].text) == ("timon", "All done.")


def test_protection_holds_for_an_admin_too(site, adapter, repo, propose):
    site.protect(approvals=1, jobs=["unit"])
    pull = propose({"a.txt": CODE})

    def refusals():
        answers = [adapter(user).merge(pull, "merge") for user in ("timon", "admin")]
        return [(answer.outcome, bool(answer.reason)) for answer in answers]

    site.report(pull.head, "unit", "passed")
    assert refusals() == [("refused", True)] * 2
    site.review(pull.number, "approved")
    site.report(pull.head, "unit", "failed")
    assert refusals() == [("refused", True)] * 2
    assert adapter().pull(pull.number).state == "open"

    site.report(pull.head, "unit", "passed")
    assert adapter().merge(pull, "merge").outcome == "merged"
    repo.git("fetch", "-q", "origin")
    merged = adapter().pull(pull.number)
    assert (merged.state, merged.merged_sha) == ("merged", repo.tip("origin/main"))
    assert repo.holds(pull.head, "origin/main")


def test_only_the_commit_that_was_seen_is_merged(site, adapter, repo, push, propose):
    seen = propose({"a.txt": CODE})
    head = push({"b.txt": CODE})

    assert adapter().merge(seen, "squash").outcome == "refused"

    pull = adapter().pull(seen.number)
    assert (pull.state, pull.head, pull.queued) == ("open", head, False)
    adapter().leave_queue(pull)  # Harmless for one that is in no queue.
    site.settle()  # Gitea refuses a merge while it checks the pull request anew.
    assert adapter().merge(pull, "squash").outcome == "merged"
    repo.git("fetch", "-q", "origin")
    assert repo.git("show", "origin/main:b.txt") == CODE.strip()
    assert not repo.holds(head, "origin/main")
    assert repo.holds(adapter().pull(pull.number).merged_sha, "origin/main")


def test_base_moves_on_and_leaves_one_behind_and_one_in_conflict(site, adapter, repo, propose):
    site.protect(up_to_date=True)
    first = propose({"a.txt": CODE}, "first")
    clashing = propose({"a.txt": "other\n"}, "clashing")
    late = propose({"b.txt": CODE}, "late")

    tip = site.merge(first.number)
    repo.git("push", "-q", "origin", "--delete", "first")
    site.settle()

    [merged] = adapter().pulls_from("first")
    assert (merged.state, merged.head, merged.merged_sha) == ("merged", first.head, tip)
    assert set(adapter().open_pulls()) == {clashing.number, late.number}
    assert adapter().merge(adapter().pull(clashing.number), "merge").outcome != "merged"
    assert adapter().merge(adapter().pull(late.number), "merge").outcome == "behind"


def test_labelled_issues_and_who_labelled_them(site, adapter):
    label = "for timon & co/ü"
    wanted, closed, plain = (site.open_issue(title, "Please.") for title in ("Count", "B", "C"))
    assert adapter().labelled(label) == []
    site.label(wanted, label, by="stranger")
    site.label(closed, label)
    site.label(plain, "bug")
    site.close_issue(closed)

    [issue] = adapter().labelled(label)
    assert (issue.number, issue.title, issue.text) == (wanted, "Count", "Please.")
    assert (issue.author, issue.is_open, issue.labels) == ("stranger", True, (label,))
    assert issue.link.endswith(f"/{wanted}")
    assert adapter().labelling(plain, label) is None
    first = adapter().labelling(wanted, label)
    assert first.user == "stranger"

    site.unlabel(wanted, label)
    assert adapter().labelled(label) == []
    assert adapter().issue(wanted).stamp != issue.stamp
    site.label(wanted, label)
    site.label(wanted, "bug", by="admin")
    second = adapter().labelling(wanted, label)
    assert second.user == "mate"
    assert second.key != first.key


def test_one_comment_on_an_issue_is_kept_up_to_date(site, adapter):
    number = site.open_issue("Count")
    site.label(number, "timon")
    before = adapter().issue(number)
    site.comment_on_issue(number, "To four.", by="stranger")
    assert adapter().issue(number).stamp != before.stamp

    adapter().write_on_issue(number, "Started.", None)
    theirs, own = adapter().issue_notes(number)
    adapter().write_on_issue(number, "Landed.", own)
    adapter().close_issue(number)

    assert (theirs.author, theirs.text, own.author) == ("stranger", "To four.", "timon")
    assert site.said_on_issue(number) == [
        ("stranger", "To four.", None),
        ("timon", "Landed.", None),
    ]
    assert [note.key for note in adapter().issue_notes(number)] == [theirs.key, own.key]
    assert not site.is_open(number)
    assert not adapter().issue(number).is_open
    assert adapter().issue(number + 100) is None
