from datetime import UTC, datetime, timedelta

import pytest

from timon_core import InvalidInput
from timon_core.rules.forges import coder_feedback, issues, pulls, texts
from timon_core.rules.forges.locations import place_of
from timon_core.rules.forges.records import CiJob, Issue, Note, PullRequest

NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "remote", "given", "url", "repo"),
    [
        ("github", "git@github.com:a/b.git", None, "https://github.com", "a/b"),
        ("github", "ssh://git@ssh.github.com:443/a/b", None, "https://github.com", "a/b"),
        ("github", "https://me:p@ss@GHE.example/a/b.js/", None, "https://ghe.example", "a/b.js"),
        ("github", "work:a/b", "https://api.github.com/", "https://github.com", "a/b"),
        ("gitea", "http://h:3000/git/a/b.git", None, "http://h:3000/git", "a/b"),
        ("gitea", "ssh://git@h:2222/a/b.git", "https://h/a/b", "https://h", "a/b"),
        ("gitlab", "https://h/a/sub/b.git", None, "https://h", "a/sub/b"),
        ("gitlab", "https://h/lab/a/b.git", "https://h/lab/api/v4", "https://h/lab", "a/b"),
    ],
)
def test_place_is_read_from_a_remote(kind, remote, given, url, repo):
    place = place_of(kind, remote, given, None)
    assert (place.url, place.repo) == (url, repo)


@pytest.mark.parametrize("remote", ["/srv/git/a/b.git", "https://me:hunter2@h/b", "h:../.."])
def test_a_remote_that_names_no_repository_is_refused_without_its_password(remote):
    with pytest.raises(InvalidInput, match="--forge-repo") as refusal:
        place_of("github", remote, None, None)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "active",
    ["Fixes #1", "closes: a/b#1", "Resolved https://h/a/b/issues/1", "@team", "![](u)", "<!-- x"],
)
def test_what_a_forge_would_act_on_reads_the_same_and_is_broken_up(active):
    text = texts.inert(f"Done.\n{active}")
    assert (f"\n{active}" in text, text.replace("\u200b", "")) == (False, f"Done.\n{active}")


def test_plain_words_are_left_alone():
    plain = "Fixed the parser, see #3 and me@example.invalid: a < b, in src/a.py."
    assert texts.inert(plain) == plain


def test_only_timons_part_of_a_description_is_rewritten():
    def described(summary):
        facts = {"brief": None, "issue": 3, "commit": "a" * 40, "checked": True, "flags": ()}
        return texts.description(1, summary=summary, **facts)

    body = f"Mine. {described('One <!-- timon: end -->')}\n- [x] Tests"
    assert texts.described_anew(body, described("Two")) == f"Mine. {described('Two')}\n- [x] Tests"
    assert texts.described_anew("All mine.", described("Two")) == "All mine."


def note(key, author="mate", text="Words.", **fields):
    return Note(key=key, author=author, at=NOW, text=text, **fields)


def unheard(*notes):
    return [each.key for each in coder_feedback.unheard(notes, ["old"], lambda who: who == "mate")]


def test_which_notes_start_a_round():
    assert unheard(note("a"), note("old", asks=True), note("b", "stranger", asks=True)) == []
    assert unheard(note("a", text=texts.marked("answer 1", "Done."), asks=True)) == []
    assert unheard(note("a", text="", asks=True)) == []
    assert unheard(note("a"), note("b", text="", asks=True), note("c", thread="t")) == ["b", "a"]


def job(state, name="tests"):
    return CiJob(name=name, state=state)


def move(*states, **facts):
    pull = PullRequest(number=1, link="L", state="open", base="main", head="h")
    known = {"on_base": {}, "may_merge": True, "pushed_at": NOW - timedelta(minutes=1)} | facts
    found = pulls.plan(
        pulls.Facts(task_id=1, pull=pull, now=NOW, jobs=[*map(job, states)], **known)
    )
    if isinstance(found, pulls.Repair):
        return f"repair {len(found.jobs)}"
    return found.hold.kind if isinstance(found, pulls.Held) else found


@pytest.mark.parametrize(
    ("states", "facts", "expected"),
    [
        ("passed", {}, "merge"),
        ("", {}, "merge"),
        ("", {"pushed_at": NOW}, "forge_busy"),
        ("", {"on_base": {"tests": "passed"}}, "forge_busy"),
        ("passed pending", {}, "forge_busy"),
        ("passed stopped", {}, "pull_request"),
        ("passed", {"may_merge": False}, "pull_request"),
        ("passed", {"objectors": ["mate"]}, "pull_request"),
        ("passed", {"pause": "Resume it."}, "pull_request"),
        ("passed", {"conflicts": True}, "resolve"),
        ("passed", {"is_replaced": True}, "pull_request"),
        ("failed", {"is_replaced": True, "conflicts": True}, "pull_request"),
        ("passed", {"has_comments": True}, "repair 0"),
        ("passed", {"has_comments": True, "rounds": pulls.ROUNDS}, "pull_request"),
        ("failed pending", {}, "repair 1"),
        ("failed", {"on_base": {"tests": "failed"}}, "pull_request"),
        ("failed", {"on_base": {"tests": "pending"}}, "forge_busy"),
        ("failed", {"on_base": {"lint": "failed"}}, "repair 1"),
        ("failed", {"repaired": True}, "pull_request"),
        ("failed", {"repairs": pulls.CI_REPAIRS}, "pull_request"),
        ("failed", {"excused": True, "is_behind": True}, "update"),
        ("failed", {"excused": True}, "repair 1"),
    ],
)
def test_what_is_done_about_a_pull_request(states, facts, expected):
    assert move(*states.split(), **facts) == expected


def test_a_base_that_is_still_running_a_job_has_its_last_verdict():
    commits = [[job("pending"), job("passed", "lint")], [job("stopped")], [job("failed")]]
    assert pulls.on_base(commits) == {"tests": "failed", "lint": "passed"}


def test_an_issue_comes_after_those_that_it_depends_on():
    def ordered(*bodies):
        rest = {"link": "", "title": "", "author": "", "is_open": True, "labels": (), "stamp": ""}
        given = [Issue(number=n, text=text, **rest) for n, text in enumerate(bodies, 1)]
        return [issue.number for issue in issues.in_order(given)]

    assert ordered("Blocked by #2 and #9", "") == [2, 1]
    assert ordered("Depends on #2", "Depends on #1") == [1, 2]
