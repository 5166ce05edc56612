"""`timon task diff`."""

import re

import pytest

from timon_cli.layout import length


@pytest.fixture
def id(stage, repo):
    repo.commit({"a.py": "import os\nold = 1\n"})
    stage.cast("coder", r"printf 'import os\ntoo = 2\n' > a.py; seq 1200 > long; echo It counts.")
    id = stage.add("Count", description="Count to two.", approval="all")
    stage.run()
    return id


def test_comments_lie_under_their_lines_and_only_what_is_new_shows_later(cli, stage, timon, id):
    timon.reviews.comment(id, text="Spell it two.", file="a.py", line=2)
    before = timon.worktrees.diff(id).before
    timon.reviews.comment(id, text="Was it used?", file="a.py", line=2, commit=before)

    shown = cli.text("task", "diff", id)

    order = (
        r"Count to two.*It counts.*2 files.*2   - old = 1.*it used.*  2 \+ too = 2.*Spell it two"
    )
    assert re.search(order, shown, re.DOTALL)
    assert (f"timon task diff {id} --file=long" in shown, "+ 1200" in shown) == (True, False)
    assert "\x1b" not in shown
    assert "1200 + 1200" in cli.text("task", "diff", id, "--file=long")

    stage.cast("coder", r"printf 'import os\ntwo = 2\n' > a.py")
    timon.rounds.send_back(id)
    stage.run()
    shown = cli.text("task", "diff", id, "--since-last-look")
    order = r"1 file changed since.*- too = 2.*\+ two = 2.*Outdated.*> 2  too = 2.*Spell it two"
    assert re.search(order, shown, re.DOTALL)


def test_part_of_the_diff_or_its_json_is_no_look(cli, stage, id):
    cli.text("task", "diff", id, "--file=a.py")

    assert cli.json("task", "diff", id) == cli.json("worktree", "diff", id)
    assert cli.text("worktree", "diff", id).startswith("diff --git a/a.py b/a.py\n")
    assert stage.query("SELECT count(*) FROM look") == [(0,)]


def test_terminal_gets_colours_and_columns_that_code_cannot_steer(stage, on_terminal):
    (stage.folder / "code").write_text(f"if x:\n\ty = '\x1b[2J\x1b[8m{'漢' * 30}end'\n")
    stage.cast("coder", 'cp "$STAGE/code" a.py')
    id = stage.add(approval="all")
    stage.run()

    shown = on_terminal("task", "diff", id, "--side-by-side", "--file=a.py", TERM="xterm")

    assert "\x1b[35mif\x1b[0m" in shown
    assert not re.search(r"\x1b\[(2J|8m)", shown)
    rows = [row for row in re.sub(r"\x1b\[\d+m", "", shown).splitlines() if "│" in row]
    assert ({row.index("│") for row in rows}, max(map(length, rows)) <= 60) == ({29}, True)
    assert "".join(rows).count("漢") == 30


def test_attempts_that_are_not_yet_picked_come_one_after_the_other(cli, stage):
    stage.cast("coder", 'echo "by $TIMON_TASK_ID" > answer')
    id = stage.add(attempts=2, approval="all")
    stage.run()

    shown = cli.text("task", "diff", id)

    order = r"Attempt 1: unchecked.*\+ by 2.*Attempt 2: unchecked.*\+ by 3.*timon task pick 1"
    assert re.search(order, shown, re.DOTALL)


def test_agent_reads_a_diff_too(cli, stage, id, monkeypatch):
    stage.agent_at_work()
    monkeypatch.setenv("TIMON_TOKEN", (stage.folder / "token").read_text().strip())

    assert "+ too = 2" in cli.text("task", "diff", id)
