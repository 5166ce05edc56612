import base64
import os

import attrs
import pytest

from tests.kit.missions import talking
from tests.kit.talk import Talker
from timon_core import Conflict, Forbidden, InvalidInput, NotFound

PNG = b"\x89PNG\r\n\x1a\n and so on"
LATER = "2100-01-01T00:00Z"


def data_url(content):
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"


def tree(timon):
    return {agent.name: agent.reports_to for agent in timon.agents.list().items}


def test_home_starts_with_a_main_agent_that_stays_main_under_any_name(timon, repo):
    timon.projects.create("acme", cwd=repo.path, with_orchestrator=True)
    timon.agents.rename("main", "Ada")

    assert tree(timon) == {"Ada": None, "acme.main": "Ada"}
    assert timon.agents.create("Ada", system_prompt="Anew").role == "orchestrator"
    with pytest.raises(Conflict, match="main agent"):
        timon.agents.delete("Ada")
    for fields in {"project": "acme"}, {"role": "coder"}, {"reports_to": "acme.main"}:
        with pytest.raises(Conflict, match="main agent"):
            timon.agents.create("Ada", **fields)


def test_update_changes_what_is_given_and_create_replaces_all(timon):
    fields = {"model": "opus", "excluded_tools": ["Task"], "memory_scope": "none"}
    first = timon.agents.create("scout", system_prompt="Look.", **fields)

    assert timon.agents.update("scout", model=None) == attrs.evolve(first, model=None)
    again = timon.agents.create("SCOUT")
    assert (again.id, again.system_prompt, again.excluded_tools) == (first.id, "", ())


def test_reporting_line_never_goes_in_a_circle(stage, timon):
    timon.agents.create("a"), timon.agents.create("b", reports_to="a")
    timon.agents.update("acme.coder", reports_to="acme.reviewer")

    with pytest.raises(Conflict, match="a → b → a"):
        timon.agents.update("a", reports_to="b")
    with pytest.raises(Conflict, match="a → a"):
        timon.agents.update("a", reports_to="a")
    with pytest.raises(Conflict, match="circle"):  # The reviewer would report to it by default.
        timon.agents.update("acme.coder", role="orchestrator")
    assert tree(timon)["a"] == "main"


def test_deleted_agent_frees_its_name_and_leaves_its_history(stage, timon):
    talker = Talker(stage)
    timon.agents.update("acme.talker", reports_to="acme.coder")
    timon.agents.create("junior", reports_to="acme.talker")
    timon.roles.set("acme", "chore", "acme.talker")
    timon.identity.put("acme.talker", "SOUL.md", content="Calm.")
    id, task = talker.spawn(), stage.add(agent="acme.talker", start_at=LATER)
    with pytest.raises(Conflict, match="at work"):
        timon.agents.delete("acme.talker")
    stage.tick_until(lambda: timon.missions.get(id).ended_at)
    with pytest.raises(Conflict, match=f"#{task}"):
        timon.agents.delete("acme.talker")
    timon.tasks.update(task, agent=None)

    gone = timon.agents.delete("acme.talker")

    assert "acme.talker" not in str(tree(timon))
    assert tree(timon)["junior"] == "acme.coder"
    assert not any(role.pinned for role in timon.roles.list("acme").items)
    assert talker.said(id)[-1] == ("agent", "answer 1")
    assert timon.agents.create("acme.talker").id != gone.id
    assert stage.query("SELECT * FROM doc") == []
    with pytest.raises(Conflict, match="deleted"):
        timon.missions.send(id, message="Still there?")


def test_agent_works_in_its_folder_until_that_becomes_a_link(stage, timon, repo, tmp_path):
    talker, folder = Talker(stage), repo.path / "web"
    talker.play("pwd -P")
    folder.mkdir()
    timon.agents.update("acme.talker", cwd=folder)
    first = talker.spawn()
    stage.run()
    folder.rmdir()
    folder.symlink_to(tmp_path / "user")
    second = talker.spawn()
    stage.run()

    assert talker.said(first)[-1] == ("agent", str(folder))
    assert "has become a link" in timon.missions.get(second).error
    with pytest.raises(InvalidInput, match="no folder"):
        timon.agents.update("acme.talker", cwd=repo.path / "nowhere")


def test_identity_docs_and_exclusions_reach_the_next_turn(stage, timon):
    talker = Talker(stage)
    talker.play('echo "$TIMON_EXCLUDED_TOOLS"')
    timon.agents.update("acme.talker", excluded_tools=["Task", "Bash(git push:*)"])
    timon.identity.put("acme.talker", "SOUL.md", content="Speak like a pirate.")
    id = talker.spawn()
    stage.run()
    timon.identity.put("acme.talker", "soul.md", content="Speak plainly.")
    timon.missions.send(id, message="Again")
    stage.run()

    assert "# Your SOUL.md\n\nSpeak like a pirate." in talker.prompt(id, turn=1)
    assert "Speak plainly." in talker.prompt(id, turn=2)
    assert "pirate" not in talker.prompt(id, turn=2)
    assert talker.said(id)[-1] == ("agent", "Task\nBash(git push:*)")


def test_agent_reaches_its_own_docs_and_those_below_it(stage, timon):
    timon.projects.update("acme", with_orchestrator=True)
    chief = talking(timon, "acme.main")

    for name in "acme.main", "acme.coder":
        assert chief.identity.put(name, "SOUL.md", content="Calm.").agent == name
    assert talking(timon).identity.get("acme.coder", "SOUL.md").content == "Calm."
    with pytest.raises(Forbidden, match="does not report"):
        chief.identity.list("main")
    with pytest.raises(Forbidden, match="does not report"):
        talking(timon, "acme.coder").identity.remove("acme.main", "SOUL.md")


def test_identity_docs_have_bounds(timon):
    for number in range(10):
        timon.identity.put("main", f"{number}.md", content="x" * 20_000)

    assert timon.identity.put("main", "0.md", content="Replaced")
    with pytest.raises(Conflict, match="10 identity docs"):
        timon.identity.put("main", "SOUL.md", content="x")
    with pytest.raises(InvalidInput, match="20,001"):
        timon.identity.put("main", "0.md", content="x" * 20_001)
    with pytest.raises(InvalidInput):
        timon.identity.put("main", "../SOUL.md", content="x")


def test_picture_comes_only_from_the_callers_own_folder(stage, timon, repo, tmp_path):
    (repo.path / "me.jpg").write_bytes(PNG)
    (tmp_path / "private.png").write_bytes(PNG)
    (repo.path / "link.png").symlink_to(tmp_path / "private.png")
    os.mkfifo(repo.path / "pipe.png")
    agent = talking(timon, "acme.coder")

    first = agent.avatars.set("main", file="me.jpg").icon_url

    assert timon.avatars.read("main").media_type == "image/png"
    assert agent.avatars.set("main", data_url=data_url(PNG)).icon_url not in (first, None)
    for file in "link.png", "../private.png", str(tmp_path / "private.png"):
        with pytest.raises(Forbidden, match="outside"):
            agent.avatars.set("main", file=file)
    with pytest.raises(InvalidInput, match="no readable file"):
        agent.avatars.set("main", file="pipe.png")
    assert agent.avatars.set("main", clear=True).icon_url is None
    with pytest.raises(NotFound):
        timon.avatars.read("main")


def test_refused_picture_leaves_the_old_one(timon):
    timon.avatars.set("main", data_url=data_url(PNG))

    for fields, problem in [
        ({"data_url": data_url(PNG + bytes(2 << 20))}, "2 MB"),
        ({"data_url": data_url(b"<svg/>")}, "not a PNG"),
        ({"data_url": "https://example.com/me.png"}, "base64"),
        ({"data_url": data_url(PNG), "clear": True}, "exactly one"),
        ({}, "exactly one"),
    ]:
        with pytest.raises(InvalidInput, match=problem):
            timon.avatars.set("main", **fields)
    assert timon.avatars.read("main").content == PNG
