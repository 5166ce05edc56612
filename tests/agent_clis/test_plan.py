import json

import pytest

from tests.kit.model import Shell
from timon_cli.main import main

WRITE = {"title": "Write", "description": "Write it.", "acceptance": ["a.txt says a."]}
COPY = {
    "title": "Copy",
    "description": "Copy it.",
    "acceptance": ["Both agree."],
    "after": ["Write"],
}


def story(ask):
    if ask.type == "research":
        plans = ({"title": "Files", "parts": parts} for parts in ([COPY, WRITE], [WRITE, COPY]))
        return [Shell("cat README.md"), *(ask.close(comment=json.dumps(plan)) for plan in plans)]
    if ask.type == "review":
        return [ask.close(verdict="approved")]
    return [Shell("echo a > a.txt" if ask.title == "Write" else "cat a.txt > b.txt"), ask.close()]


@pytest.mark.needs("bwrap")
@pytest.mark.usefixtures("confined")
@pytest.mark.parametrize("cli", ["claude", "codex"], indirect=True)
def test_invalid_plan_is_sent_back_once_and_a_valid_one_runs_in_order(
    cli, board, model, repo, tmp_path
):
    model.script = story
    (spec := tmp_path / "spec.md").write_text("Two files that agree.")

    assert main(["plan", str(spec), "--project", "acme", "--backend", cli, "--yes"]) == 0

    for words in ("Two files that agree.", "# Acme", "no earlier part", "one more try"):
        assert words in model.heard(1)
    assert len(board.events("plan.sent_back")) == 1
    assert [task.title for task in board.run().landed] == ["Write", "Copy"]
    assert (repo.read("b.txt"), "Both agree." in model.heard(3)) == ("a\n", True)
