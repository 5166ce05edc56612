import re
import subprocess

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import TOKENS_IN, TOKENS_OUT, Say, Shell
from tests.kit.server import timon_serve

CHECK = "test -f README.md && ! grep -rq '^<<<<' README.md"


def story(ask):
    """Greet needs a repair, Greet and Count conflict, and Shout depends on Greet."""
    commit = Shell(f"git add -A && git commit -m 'Task {ask.id}, by its agent'")
    if ask.type == "review":
        misspelt = "+helo" in ask.text
        verdict = "changes_requested" if misspelt else "approved"
        diff = re.search(r"`(git show --remerge-diff \w+|git diff main\S+)`", ask.text)[1]
        return [Shell(diff), Shell(CHECK), ask.close(verdict=verdict, comment="Spell it right.")]
    if ask.type == "merge":
        resolve = "printf '# Acme\\n- counting\\n- greeting\\n' > README.md"
        return [Shell(resolve), Shell("git add README.md && git commit --no-edit"), ask.close()]
    if "Repair" in ask.title:
        work = [Shell("echo 'hello, world' > greeting.txt")]
    elif ask.title == "Greet":
        work = [ask.write("greeting.txt", "helo\n"), Shell("echo '- greeting' >> README.md")]
    elif ask.title == "Count":
        work = [Shell("echo '- counting' >> README.md")]
    else:
        work = [Shell("cat greeting.txt > loud.txt")]
    return [*work, Shell(CHECK), commit, ask.close()]


def one_file(ask):
    if ask.type == "review":
        return [ask.close(verdict="approved")]
    return [ask.write("new.txt", "new\n"), ask.close()]


def missions(board):
    return board.timon.missions.list().items


@pytest.mark.usefixtures("used_before", "over_http")
def test_three_tasks_land_through_a_repair_and_a_conflict(cli, board, model, repo):
    model.script = story
    board.configure(check=CHECK)
    greet, count = board.add("Greet"), board.add("Count")
    shout = board.add("Shout", depends_on=[greet])

    summary = board.run()

    assert {(m.backend, m.outcome, m.error, m.refused) for m in missions(board)} == {
        (cli, "completed", None, ())
    }
    assert {task.id for task in summary.landed if task.checked} == {greet, count, shout}
    assert repo.read("loud.txt") == "hello, world\n"
    assert repo.read("README.md") == "# Acme\n- counting\n- greeting\n"
    assert [step.verdict for step in board.steps(greet)[:3]] == [
        "changes_requested",
        None,
        "approved",
    ]
    assert f"call_{greet}_0" in model.heard(board.steps(greet)[1].id), "The repair resumes."
    types = [board.task(m.task_id).type for m in missions(board)]
    assert (types.count("merge"), types.count("review")) == (1, 5)
    assert f"Task {shout}, by its agent" in repo.git("log", "--format=%s")
    assert "Working in a Timon worktree" in model.heard(greet)
    assert len(repo.worktrees()) == 1
    assert repo.refs("refs") == ["refs/heads/main"]
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_codex_codes_and_claude_reviews(board, model, repo):
    model.script = one_file
    board.timon.agents.update("acme.coder", backend="codex")
    board.add()

    (landed,) = board.run().landed

    assert repo.holds(landed.merged_sha)
    assert repo.read("new.txt") == "new\n"
    assert {(ask.type, ask.path) for ask in model.asks} == {
        ("code", "/v1/responses"),
        ("review", "/v1/messages"),
    }


@pytest.mark.needs("bwrap")
@pytest.mark.usefixtures("confined")
@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_confined_agent_edits_commits_and_reaches_the_tools_of_a_server(
    cli, board, model, home, repo, tmp_path
):
    leaks = set()

    def script(ask):
        if ask.type == "review":
            return [ask.close(verdict="approved")]
        leaks.update(files_with_a_token(tmp_path / "user", tmp_path / "temp"))
        commit = Shell("git add -A && git commit -m 'By its agent'")
        return [ask.write("new.txt", "new\n"), Shell("sh look.sh"), commit, ask.close()]

    model.script = script
    repo.commit({"look.sh": f"ls {home} > seen.txt"})
    board.configure(allow=["Bash(sh look.sh)"], check="sh look.sh")
    id = board.add()

    with timon_serve(home) as server:
        wait_for(lambda: board.timon.queue.status().engine_running)
        server.connect().engine.run(until_idle=True)
        board.timon.backends.refresh(cli)

    assert repo.holds(board.task(id).merged_sha)
    assert repo.read("seen.txt").split() == ["bin", "runs", "worktrees"]
    assert "By its agent" in repo.git("log", "--format=%s")
    assert next(each for each in board.timon.backends.list().items if each.name == cli).version
    assert not leaks, "Every mission can read these."


def files_with_a_token(*folders):
    search = ["grep", "-rlE", "timon_[A-Za-z0-9_-]{43}([^A-Za-z0-9_-]|$)", *folders]
    return subprocess.run(search, capture_output=True, text=True).stdout.splitlines()


@pytest.mark.usefixtures("over_http")
def test_reminder_resumes_the_session_and_each_turn_is_booked_once(cli, board, model):
    model.script = lambda ask: [ask.close()] if ask.reminded else [Say("Remember the kiwi.")]
    id = board.add(type="chore")

    board.run()

    assert board.task(id).status == "DONE"
    assert "Remember the kiwi." in model.heard(id)
    assert "the conversation so far" not in model.heard(id)
    turns = board.query("SELECT input_tokens, output_tokens, cost_usd FROM spend")
    assert [turn[:2] for turn in turns] == [
        (TOKENS_IN, TOKENS_OUT),
        (2 * TOKENS_IN, 2 * TOKENS_OUT),
    ]
    first, second = (turn[2] for turn in turns)
    if cli in ("claude", "opencode"):
        assert round(second / first, 3) == 2
    else:
        assert first is second is None


@pytest.mark.usefixtures("over_http")
def test_lost_session_carries_on_from_the_recorded_conversation(cli, board, model):
    model.script = lambda ask: [ask.close()] if ask.reminded else [Say("Remember the kiwi.")]
    board.query(
        "CREATE TRIGGER lose AFTER UPDATE OF turn ON mission WHEN new.turn = 2 BEGIN "
        "UPDATE mission SET session_id = substr(session_id, -6, -99) || '000000'; END"
    )
    id = board.add(type="chore")

    board.run()

    assert (board.task(id).status, board.task(id).failures) == ("DONE", 0)
    assert "[text] Remember the kiwi." in model.heard(id)


@pytest.mark.usefixtures("over_http")
def test_agent_reads_an_attachment(cli, board, model):
    def script(ask):
        return [Shell(f"cat {re.search(r'- (/.*spec.txt)', ask.text)[1]}"), ask.close()]

    model.script = script
    id = board.add(type="chore")
    board.timon.attachments.add(id, name="spec.txt", content=b"Paint it mauve.\n")

    board.run()

    assert "Paint it mauve." in model.heard(id)
