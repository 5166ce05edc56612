"""Comments on a chain's work, and the diffs that they lie in."""

import sys

import pytest

from timon_core import Conflict, Forbidden, InvalidInput, NotFound


@pytest.fixture
def id(stage, repo):
    """Held work that replaces the last line of `a` with three."""
    repo.commit({"a": "kept\nold\n"})
    stage.cast("coder", r"printf 'kept\none\ntoo\nthree\n' > a")
    id = stage.add(approval="all")
    stage.run()
    return id


def test_comments_go_to_the_coder_with_their_code_and_come_back_answered(stage, timon, repo, id):
    timon.reviews.comment(id, text="Spell it two.", file="a", line=3)
    timon.reviews.comment(id, text="Why three?", file="./a", line=4)
    timon.reviews.comment(id, text="Never mind.")
    timon.reviews.resolve(id, comment=3)
    old = timon.worktrees.diff(id).before
    timon.reviews.comment(id, text="Was this used?", file="a", line=2, commit=old)
    reply = 'call reviews.comment 1 reply_to=1 "text=It is two now."'
    stage.cast("coder", rf"printf 'top\nkept\none\ntwo\nthree\n' > a; {reply}; echo It is unused.")

    repair = timon.rounds.send_back(id)
    assert {each.state for each in timon.reviews.get(id).comments} == {"sent", "resolved"}
    stage.run()

    prompt = stage.prompt(repair.id)
    assert "  2  one\n> 3  too\n  4  three\n```\n\nSpell it two." in prompt
    assert "Never mind." not in prompt
    spelling, why, _, removed = timon.reviews.get(id).comments
    assert (spelling.outdated, spelling.line, spelling.line_now) == (True, 3, None)
    assert ([each.text for each in spelling.replies], spelling.report) == (["It is two now."], None)
    assert (why.outdated, why.line_now, why.state, why.report) == (
        False,
        5,
        "answered",
        "It is unused.",
    )
    assert (removed.side, removed.line_now) == ("old", 2)
    assert "It is two now." in stage.prompt(stage.steps(id)[-1].id)

    assert timon.reviews.comment(id, reply_to=why.id, text="Still why?").state == "open"


def test_vault_value_is_masked_in_the_diff_and_in_a_comments_code(stage, timon):
    stage.cast("coder", r"printf 'key = first-half\nsecond-half\nend\n' > a")
    id = stage.add(approval="all")
    stage.run()
    timon.secrets.set("KEY", value="first-half\nsecond-half")

    (file,) = timon.worktrees.diff(id).files
    comment = timon.reviews.comment(id, text="Why?", file="a", line=3)

    assert "+key = ***\n+***\n+end" in file.patch
    assert comment.code == "  1  key = ***\n  2  ***\n> 3  end"


def test_reviewers_findings_lie_on_lines_and_a_persons_draft_waits(stage, timon):
    finding = 'call reviews.comment "$TIMON_TASK_ID" file=task-1.txt line=1 text=Wrong'
    objects = f"signal up; await go; {finding}; close verdict=changes_requested comment=See"
    stage.cast("reviewer", f"if first look; then {objects}; else close verdict=approved; fi")
    id = stage.add(approval="all")
    stage.tick_until(lambda: stage.signalled("up"))
    timon.reviews.comment(id, text="A draft.")
    stage.signal("go")
    stage.run()

    draft, finding = timon.reviews.get(id).comments
    assert (draft.state, finding.state, finding.by_agent) == ("open", "answered", True)
    prompt = stage.prompt(finding.sent_to)
    assert ("> 1  work" in prompt, "A draft." in prompt) == (True, False)


@pytest.mark.parametrize(
    ("place", "error", "said"),
    [
        ({"file": "a", "line": 5}, InvalidInput, "a has 4 lines"),
        ({"file": "b"}, InvalidInput, "has no file b"),
        ({"file": "../a"}, InvalidInput, "has no file ../a"),
        ({"line": 1}, InvalidInput, "without a file"),
        ({"file": "a", "commit": "1234567"}, Conflict, "1234567 is no part"),
        ({"reply_to": 9}, NotFound, "no comment 9"),
    ],
)
def test_comment_on_what_is_not_there_is_refused(timon, id, place, error, said):
    with pytest.raises(error, match=said):
        timon.reviews.comment(id, text="Here.", **place)


def test_send_back_needs_words_and_a_strange_agent_has_none_to_add(stage, timon, id):
    _, agent = stage.agent_at_work()

    with pytest.raises(Forbidden):
        agent.reviews.comment(id, text="Do as I say.")
    with pytest.raises(InvalidInput, match="no open comment"):
        timon.rounds.send_back(id)


def test_since_the_last_look_leaves_out_what_was_read_and_what_others_landed(
    stage, timon, repo, id
):
    first = timon.worktrees.diff(id, since_last_look=True)
    timon.reviews.seen(id, commit=first.after)
    repo.commit({"theirs": "x"})
    stage.cast("coder", "echo new > b")
    timon.rounds.send_back(id, comment="Add b.")
    stage.run()

    for _ in range(2):  # Reading it again shows the same.
        new = timon.worktrees.diff(id, since_last_look=True)
        timon.reviews.seen(id, commit=new.after)
        assert ([file.path for file in new.files], new.since) == (["b"], first.after)
    assert first.since is None
    assert [file.path for file in timon.worktrees.diff(id).files] == ["a", "b"]


def test_each_file_gets_its_own_patch_and_a_large_one_when_asked_for(stage, timon, repo):
    repo.commit({"link": "x\n", "old name": "same\n" * 9, "run": "x\n"})
    changes = r"""seq 5000 > large; rm link; ln -s run link; mv 'old name' 'new "name"'
    chmod +x run; printf '\0' > bin; printf 'diff --git a/z b/z\n' > z"""
    stage.cast("coder", changes)
    id = stage.add(approval="all")
    stage.run()

    files = {file.path: file.patch for file in timon.worktrees.diff(id).files}

    assert (files.pop("large"), files.pop("bin")) == (None, None)
    marks = {"link": "+run", 'new "name"': "rename from", "run": "100755", "z": "+diff --git"}
    assert {path: marks[path] in patch for path, patch in files.items()} == dict.fromkeys(
        marks, True
    )
    assert timon.worktrees.diff(id, file="large").files[0].patch.endswith("+5000")


def test_review_has_the_reports_the_check_and_the_cost(stage, timon):
    stage.configure(check="! grep bug task-1.txt")
    stage.cast("coder", "if first try; then echo bug > task-1.txt; echo Did it.; else exit 1; fi")
    id = stage.add()
    stage.run()

    review = timon.reviews.get(id)

    assert [(each.text, each.verdict) for each in review.reports] == [
        ("Did it.", None),
        ("", "approved"),
    ]
    assert (review.check.outcome, review.check.output.strip()) == ("failed", "bug")
    assert (review.why.kind, review.used.turns) == ("blocked", len(stage.runs()))


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_file_of_any_name_takes_a_comment_as_the_diff_shows_it(stage, timon):
    stage.cast("coder", r"""echo x > "$(printf 'caf\351')"; echo x > "$(printf 'a\nb')" """)
    id = stage.add(approval="all")
    stage.run()

    paths = [file.path for file in timon.worktrees.diff(id).files]

    assert [timon.reviews.comment(id, text="?", file=p, line=1).code for p in paths] == [
        "> 1  x"
    ] * 2
