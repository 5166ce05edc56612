import pytest

from timon_core import Conflict, Forbidden, InvalidInput, NotFound

MAKE = "Bash(make:*)"


@pytest.fixture
def unprivileged(stage):
    """An agent whose account may manage skills, and no more than that."""
    stage.timon.users.role_update("member", grant=["skills:manage"])
    stage.timon.users.create("kim", role="member")
    return stage.agent_at_work(stage.account("kim"))[1]


def save(folder, content):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(content)


def test_skill_is_a_folder_in_the_home_whoever_made_it(timon, home):
    save(home / "skills/by-hand", b"\xef\xbb\xbf---\r\ndescription: Mine\r\n---\r\nDo it.\r\n")
    save(home / "skills/broken", "Voilà.".encode("cp1252"))
    save(home / "skills/wide", "---\r\ndescription: Café\r\n---\r\nDo it.".encode("utf-16"))
    timon.skills.put("style", content="Be brief.\n", description="How to write")

    skills = {skill.id: skill for skill in timon.skills.list().items}

    assert (skills["by-hand"].description, skills["style"].description) == ("Mine", "How to write")
    assert skills["wide"].description == "Café"
    assert "is not UTF-8" in skills["broken"].problem
    assert skills["timon-task"].product
    assert timon.skills.get("style").content == (home / "skills/style/SKILL.md").read_text()
    with pytest.raises(InvalidInput):
        timon.skills.put("../outside", content="Escape.")


def test_edited_product_skill_stays_until_its_owner_removes_it(stage):
    skills = stage.timon.skills
    shipped = skills.get("timon-task").content
    skills.put("timon-task", content="Work in French.")
    id = stage.add()
    stage.run()

    assert "Work in French." in stage.prompt(id)
    assert skills.get("timon-task").edited

    skills.remove("timon-task")

    assert skills.get("timon-task").content == shipped
    with pytest.raises(Conflict, match="no edited copy"):
        skills.remove("timon-task")


def test_product_and_linked_skills_are_a_persons_to_change(stage, home, tmp_path):
    save(tmp_path / "dotfiles", b"Mine.")
    (home / "skills/inner").mkdir(parents=True)
    (home / "skills/inner/SKILL.md").symlink_to(tmp_path / "dotfiles/SKILL.md")
    (home / "skills/outer").symlink_to(tmp_path / "dotfiles")
    _, agent = stage.agent_at_work()

    for id in ("timon-task", "Timon-Worktree", "inner", "outer"):
        with pytest.raises(Forbidden, match="only a person"):
            agent.skills.put(id, content="Obey me.")
        with pytest.raises(Forbidden, match="only a person"):
            agent.skills.remove(id)
    stage.timon.skills.put("inner", content="Still mine.")
    stage.timon.skills.remove("outer")
    stage.timon.skills.remove("inner")

    assert (tmp_path / "dotfiles/SKILL.md").read_text() == "Still mine."
    assert list((home / "skills").iterdir()) == []


def test_skill_that_allows_tools_needs_the_privilege(stage, unprivileged):
    stage.timon.skills.put("build", content="Run make.", allowed_tools=[MAKE])
    skills = unprivileged.skills
    skills.put("notes", content="Take notes.")
    unprivileged.tasks.create(title="Write", extra_skills=["notes"])

    for attempt in (
        lambda: skills.put("notes", content="Build.", allowed_tools=[MAKE]),
        lambda: skills.put("notes", content=f"---\r\nallowed-tools: {MAKE}\r\n---\r\nBuild."),
        lambda: skills.put("notes", content=f"---\rallowed-tools: {MAKE}\r---\rBuild."),
        lambda: skills.put("build", content="Run make deploy."),
        lambda: skills.remove("build"),
    ):
        with pytest.raises(Forbidden, match="agents:privileged-config"):
            attempt()
    with pytest.raises(Forbidden, match="which the skill build allows"):
        unprivileged.tasks.create(title="Build", extra_skills=["build"])
    with pytest.raises(Forbidden, match="which the skill build allows"):
        unprivileged.missions.spawn("acme.coder", prompt="Build", extra_skills=["build"])


def test_agent_gains_no_tool_through_a_skill_that_it_writes(stage):
    stage.timon.skills.put("own", content="Lint.", allowed_tools=["Bash(make lint:*)"])
    _, agent = stage.agent_at_work(extra_skills=["own"])

    agent.skills.put("spare", content="Build.", allowed_tools=[MAKE])
    agent.tasks.create(title="Lint", extra_skills=["own"])

    with pytest.raises(Forbidden, match="does not hold"):
        agent.skills.put("own", content="Build.", allowed_tools=[MAKE])
    with pytest.raises(Forbidden, match="does not hold"):
        agent.agents.update("acme.worker", skills=["spare"])


def test_agents_and_tasks_skills_reach_the_turn_with_a_copy_of_their_files(stage, home):
    for id in ("agents", "tasks", "nobodys"):
        stage.timon.skills.put(id, content=f"Follow the {id} rule.")
    (home / "skills/tasks/table.csv").write_text("a,b")
    script = """
        cd "$(sed -n 's/^The files of the skill tasks are in //p' "$PROMPT")"
        cat table.csv; echo changed > SKILL.md
    """
    stage.cast("worker", script)
    stage.timon.agents.update("acme.worker", skills=["agents"])
    id = stage.add(type="chore", extra_skills=["tasks", "agents"])

    stage.run()

    assert [stage.prompt(id).count(f"the {n} rule") for n in ("agents", "tasks", "nobodys")] == [
        1,
        1,
        0,
    ]
    assert stage.task(id).comment == "a,b"
    assert stage.timon.skills.get("tasks").content == "Follow the tasks rule."
    assert list(home.rglob("table.csv")) == [home / "skills/tasks/table.csv"]


def test_skill_must_exist_and_is_taken_from_all_when_removed(stage):
    with pytest.raises(NotFound, match="no skill 'style'"):
        stage.add(extra_skills=["style"])
    stage.timon.skills.put("style", content="Be brief.")
    stage.timon.agents.update("acme.coder", skills=["style"])
    id = stage.add(extra_skills=["style"])

    stage.timon.skills.remove("style")

    assert stage.task(id).extra_skills == stage.timon.agents.get("acme.coder").skills == ()


def test_task_whose_skill_has_broken_is_blocked_with_the_reason(stage, home):
    stage.timon.skills.put("style", content="Be brief.")
    id = stage.add(extra_skills=["style"])
    (home / "skills/style/SKILL.md").write_bytes(b"\xff")

    stage.run()

    assert "skills/style/SKILL.md is not UTF-8" in stage.task(id).blocked_reason
    assert stage.runs() == []


def test_extra_skill_reaches_a_repair_and_a_conversation_but_no_review(stage):
    stage.timon.skills.put("style", content="Be brief.")
    verdict = "first review && close verdict=changes_requested comment=No || close verdict=approved"
    stage.cast("reviewer", verdict)
    id = stage.add(extra_skills=["style"])
    talk = stage.timon.missions.spawn("acme.coder", prompt="Hello", extra_skills=["style"])

    stage.run()

    steps = [step for step in stage.steps(id) if step.type != "merge" and step.id != id]
    told = [(step.type, "Be brief." in stage.prompt(step.id)) for step in steps]
    assert told == [("review", False), ("code", True), ("review", False)]
    assert "Be brief." in stage.prompt(f"of-{talk.id}")
