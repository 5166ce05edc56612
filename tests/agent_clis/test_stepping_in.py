"""A person's review and take-over from the terminal, with the agents confined as by default."""

import re
import subprocess

import pytest

from tests.kit.model import Say, Shell, Tool

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]

# What makes each resume command take one prompt and end, where a person would type.
ONE_PROMPT = {
    "claude": ("claude ", "claude -p Whence "),
    "codex": ("codex resume ", "codex exec resume "),
    "copilot": ("copilot ", "copilot --no-auto-update -p Whence "),
    "opencode": ("opencode -s", "opencode run Whence -s"),
}


def run(board, *words):
    typed = ["timon", "task", *map(str, words)]
    return subprocess.run(
        typed, check=True, capture_output=True, text=True, cwd=board.folder
    ).stdout


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_line_comment_reaches_the_model_and_the_corrected_line_lands(cli, board, model, repo):
    def script(ask):
        if not ask.title.startswith("Repair"):
            return [Shell("printf 'one\\ntoo\\n' > count.txt"), ask.close()]
        reply = {"id": id, "reply_to": 1, "text": "It is spelled right now."}
        return [Shell("sed -i s/too/two/ count.txt"), Tool("kanban_comment", reply), ask.close()]

    model.script = script
    board.timon.agents.update("acme.reviewer", backend="acme.reviewer")
    id = board.add(approval="all")
    board.run()

    assert "too" in run(board, "diff", id)
    run(board, "comment", id, "--text", "Spell it two.", "--file", "count.txt", "--line", 2)
    run(board, "send-back", id)
    board.run()

    assert "> 2  too\n```\n\nSpell it two." in model.asks[-1].text
    assert "It is spelled right now." in run(board, "review", id)
    run(board, "approve", id)
    board.run()
    assert repo.git("show", "main:count.txt") == "one\ntwo"


def test_take_over_gives_a_command_that_resumes_the_stopped_session(cli, board, model, repo):
    def script(ask):
        if "Whence" in ask.text:
            return [Say("Yes.")] * 5
        return [
            Shell("echo half-$((6 * 7)) | tee half.txt"),
            Shell(f"touch {board.folder}/works; until false; do sleep 1; done"),
        ]

    model.script = script
    board.timon.agents.update("acme.reviewer", backend="acme.reviewer")
    id = board.add()
    board.tick_until(lambda: board.signalled("works"))

    taken = board.timon.rounds.take_over(id)

    typed = taken.command.replace(*ONE_PROMPT[cli]) + " Whence" * (cli == "codex")
    subprocess.run(typed, shell=True, check=True, stdin=subprocess.DEVNULL, timeout=200)
    assert any("Whence" in ask.text and "half-42" in ask.text for ask in model.asks)
    modes = re.findall("`sandbox_mode` is `(.*?)`", model.asks[-1].text)
    assert modes[-1:] == ["workspace-write"] * (cli == "codex")
    run(board, "hand-back", id)
    board.run()
    assert repo.git("show", "main:half.txt") == "half-42"
    assert "Whence" not in repo.git("log", "-p", "main")
