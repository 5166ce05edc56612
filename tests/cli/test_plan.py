import contextlib
import json
import os
import pty
import sys

import pytest

from timon_core import StorageFailed
from timon_core.rules.board.plans import Part, json_in, without


def part(title, *after):
    return {"title": title, "description": f"Do {title}.", "acceptance": ["404"], "after": after}


PLAN = {"title": "Greetings", "parts": [part("A"), part("B", "A"), part("C", "B")]}
BACKWARDS = {"title": "Greetings", "parts": [part("B", "A"), part("A")]}


@pytest.fixture
def drafts(stage, cli, repo, monkeypatch, tmp_path):
    """Casts an agent that answers with these plans in turn. `../spec.md` is the spec."""
    monkeypatch.chdir(repo.path)
    (tmp_path / "spec.md").write_text("# Greet\n\nSay héllo.\n")

    def cast(*plans, by_tool=False):
        steps = []
        for number, plan in enumerate(plans):
            (stage.folder / f"{number}.md").write_text(f"Here:\n```json\n{json.dumps(plan)}\n```")
            said = f'cat "$STAGE/{number}.md"'
            tool = f'close comment="$({said})" 2>> "$STAGE/told" && exit'
            steps += [tool if by_tool else f"if first {number}; then {said}; exit; fi"]
        stage.cast("researcher", "\n".join(steps), closes_on_exit=not by_tool)

    return cast


@pytest.mark.parametrize("by_tool", [False, True])
def test_invalid_plan_goes_back_once_and_a_valid_one_runs_in_order(stage, cli, drafts, by_tool):
    drafts(BACKWARDS, PLAN, by_tool=by_tool)

    assert "has its plan sent back" in cli.text("plan", "../spec.md", "--yes")

    told = (stage.folder / "told").read_text() if by_tool else stage.prompt(1)
    assert "'B' comes after 'A', which is no earlier part" in told
    assert "Say héllo." in stage.prompt(1)
    assert [task.title for task in stage.run().landed] == ["A", "B", "C"]
    assert "## Acceptance criteria\n\n- 404" in stage.prompt(stage.steps(2)[0].id)


@pytest.mark.parametrize("by_tool", [False, True])
def test_second_invalid_plan_blocks(stage, cli, drafts, by_tool):
    drafts(BACKWARDS, {"title": "T", "parts": [{"title": "A"}]}, PLAN, by_tool=by_tool)

    result = cli("plan", "../spec.md", "--yes")

    assert (result.code, "acceptance criteria" in result.err) == (1, True)
    stage.run()  # By its tool, the agent goes on to offer a third plan in the same turn.
    assert [task.status for task in stage.timon.tasks.list().items] == ["BLOCKED"]


def test_dry_run_starts_nothing_else_and_its_draft_is_accepted_once(stage, cli, drafts):
    drafts(PLAN)
    waiting = stage.add()

    draft = cli.json("plan", "../spec.md", "--dry-run")
    assert (draft["state"], stage.task(waiting).status) == ("ready", "PENDING")
    assert len(stage.timon.tasks.list().items) == 2

    assert len(cli.json("plan", "--from", draft["id"], "--yes")["tasks"]) == 3
    assert "already" in cli("plan", "--from", draft["id"], "--yes").err
    assert stage.runs() == ["research"]


def test_the_agent_that_drafts_creates_no_task(stage, cli, drafts):
    create = f"{sys.executable} -m timon_cli task create --title Now"
    stage.cast("researcher", f"{create} 2> $STAGE/told || echo '{json.dumps(PLAN)}'")

    cli.text("plan", "../spec.md", "--dry-run")

    assert "drafts a plan" in (stage.folder / "told").read_text()
    assert len(stage.timon.tasks.list().items) == 1


def test_nothing_is_spent_where_nobody_can_confirm_or_during_a_pause(stage, cli, drafts):
    drafts(PLAN)
    assert "--yes or --dry-run" in cli("plan", "../spec.md").err
    assert "cannot be read" in cli("plan", "none.md", "--yes").err
    stage.timon.queue.pause()

    assert "timon resume" in cli("plan", "../spec.md", "--yes").err
    assert stage.runs() == []


def test_on_a_terminal_a_person_drops_and_edits(stage, drafts, spawn, tmp_path):
    drafts(PLAN)
    editor = tmp_path / "editor"
    # Its first edit leaves C after a part that is gone. Its second mends that.
    editor.write_text(
        """if grep -q Zed "$1"; then change='s/^  - A$/  - Zed/'\n"""
        """else change='s/title: A$/title: Zed/'; fi; sed -i.old "$change" "$1"\n"""
    )
    ours, theirs = pty.openpty()
    env = os.environ | {"EDITOR": f"sh {editor}"}
    process = spawn("plan", "../spec.md", stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "r+b", buffering=0) as terminal:
        for answer in ("drop 9", "drop 2", "edit", "edit", "yes"):
            news = b""
            while b"drop N]> " not in news.partition(b"\n")[2]:
                news += terminal.read(4096)
            terminal.write(f"{answer}\n".encode())
            shown += news
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            while terminal.read(4096):
                pass

    assert (process.wait(), b"no part '9'" in shown, b"is not taken" in shown) == (0, True, True)
    assert [(stage.task(id).title, stage.task(id).depends_on) for id in (2, 3)] == [
        ("Zed", ()),
        ("C", (2,)),
    ]


def test_tasks_are_created_all_or_none(stage, timon):
    stage.query(
        "CREATE TRIGGER full BEFORE INSERT ON task WHEN new.title = 'C' "
        "BEGIN SELECT json('the disk is full'); END"
    )
    with pytest.raises(StorageFailed):
        timon.plans.create(title="T", parts=PLAN["parts"], project="acme")
    assert timon.tasks.list().items == ()


def test_dropping_a_part_keeps_the_order_of_the_rest():
    parts = [Part(title="A"), Part(title="B"), Part(title="C", after=["A", "B"])]
    parts += [Part(title="D", after=["C", "A"]), Part(title="E", after=["D"])]

    assert [each.after for each in without(parts, ["C", "D"])] == [(), (), ("A", "B")]


def test_plan_is_found_among_other_words():
    assert json_in('Use {braces}. {"title": "a\nb"} That is {all}.') == {"title": "a\nb"}


def test_json_that_a_sentence_quotes_is_not_taken_for_the_plan():
    assert json_in('I read {"name": "x"} first. {"parts": []} {"b": 1}') == {"parts": []}


def test_long_plan_on_one_line_is_read_whole(cli, drafts):
    brief = "Do it well. " * 500
    drafts(PLAN | {"parts": [part(f"Part {n}") | {"description": brief} for n in range(20)]})

    draft = cli.json("plan", "../spec.md", "--dry-run")

    assert [each["description"].strip() for each in draft["parts"]] == [brief.strip()] * 20


def test_answer_that_is_too_long_says_what_it_lacks(stage):
    stage.cast("worker", "seq -w 100000", closes_on_exit=True)
    id = stage.add(type="chore")

    stage.run()

    first, *_, last = stage.task(id).comment.splitlines()
    assert (first, last) == ("[500,000 characters left out]", "100000")
