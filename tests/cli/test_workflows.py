import re
import shlex
from pathlib import Path

from tests.kit.missions import talking
from tests.kit.workflows import graph, node, publish, say

PAGE = (Path(__file__).parents[2] / "docs/guides/workflows.md").read_text()


def test_example_of_the_docs_lands_a_fix(cli, stage, timon):
    stage.cast("sorter", "timon workflow node done --route bug --output 'A deadlock'")
    timon.agents.update("main", backend="acme.sorter")
    file, commands = re.findall(r"```(?:yaml|sh)\n(.*?)```", PAGE, re.DOTALL)
    Path("triage.yaml").write_text(file)

    said = [cli(*shlex.split(line)[1:]) for line in commands.splitlines()]

    assert [each.code for each in said] == [0, 0, 0, 1, 0, 0, 0], "An approval needs a person."
    assert "--input JSON`. It reads report." in said[1].out
    assert "timon workflow approve 1 ask" in said[3].out
    assert re.search(r"state +done", said[-1].out)
    assert (stage.task(1).title, stage.task(1).merged_sha) == ("Fix: Login hangs", stage.repo.tip())


def test_inbox_has_approvals_and_proposals_with_commands_that_work(cli, timon):
    publish(timon, "start > ask", ask=node("approval", question="Ship it?"))
    timon.workflows.run("flow")
    timon.engine.tick()
    other = graph("start > tell", tell=say("Hello"))
    talking(timon).workflow_proposals.create("flow", definition=other, rationale="Ask less")

    inbox = cli.text("inbox")
    _, reject, see = (each.split() for each in re.findall(r"`timon ([^`]+)`", inbox))

    assert "Ship it?" in inbox
    assert "Node ask: owner has rejected it" in cli.text(*reject)
    difference = cli.text(*see)
    assert "- ask.question: Ship it?" in difference
    assert "+ edge start (done) → tell" in difference
    cli.text(*re.search(r"`timon ([^`]+)`", difference)[1].split())
    assert cli.text("inbox") == "Nothing needs you.\n"


def test_import_in_another_folder_keeps_the_project(cli, acme, timon):
    publish(timon, "start > tell", tell=say("Hello"))
    Path("saved.json").write_text(cli.text("--json", "workflow", "get", "flow"))

    assert "give replace" in cli("workflow", "import", "saved.json").err
    assert cli.json("workflow", "import", "saved.json", "--replace")["project"] is None
    assert cli.json("workflow", "import", "saved.json", "--slug", "copy")["project"] == "acme"
