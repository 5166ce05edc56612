"""Deleting a project, a chain or a conversation, and correcting where things belong."""

import pytest

from tests.kit.repository import Repo
from tests.kit.talk import Talker
from timon_core import Conflict, Forbidden, NotFound


def everything_in(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


def test_project_goes_once_its_work_has_landed_and_its_repository_stays(stage, timon, repo, home):
    stage.configure(check="true")
    Talker(stage).spawn()
    timon.ideas.add(title="Later", project="acme")
    id = stage.add(approval="all")
    stage.run()
    with pytest.raises(Conflict, match="work that has not landed: #1"):
        timon.projects.delete("acme")
    timon.tasks.approve(id)
    stage.run()
    before = everything_in(repo)

    timon.projects.delete("acme")

    assert everything_in(repo) == before
    assert timon.projects.list().items == timon.tasks.list().items == timon.ideas.list().items == ()
    assert [each.name for each in timon.agents.list().items] == ["main"]
    assert stage.query("PRAGMA foreign_key_check") == []
    assert not any((home / name).exists() for name in ("gates/acme", "runs/1"))
    assert timon.projects.create("acme", cwd=str(repo.path)).base == "main"
    stage.cast("coder", "touch again")
    stage.cast("reviewer", "close verdict=approved")
    again = stage.add()
    stage.run()
    assert repo.holds(stage.task(again).merged_sha)


def test_project_is_kept_for_its_automation_and_for_what_waits_on_it(stage, timon):
    timon.projects.create("notes")
    timon.rounds.cancel(needed := stage.add())
    waiting = timon.tasks.create(title="B", project="notes", type="chore").id
    stage.query(f"INSERT INTO dependency (task_id, needs_id) VALUES ({waiting}, {needed})")
    timon.pipelines.create(
        name="p", project="acme", definition={"steps": [{"id": "a", "title": "A"}]}
    )

    with pytest.raises(Conflict, match="another project depend"):
        timon.projects.delete("acme")
    timon.tasks.delete(waiting)
    with pytest.raises(Conflict, match="the pipeline p"):
        timon.projects.delete("acme")

    assert stage.task(needed).status == "CANCELLED"


def test_private_projects_events_do_not_become_public(timon):
    timon.users.create("sam")
    sam = timon.acting_as(timon.tokens.create(user="sam").token)
    timon.projects.create("hidden", members=[timon.users.me().name])
    timon.ideas.add(title="The takeover", project="hidden")

    timon.projects.delete("hidden")

    assert not [each for each in sam.events.list().items if each.kind.startswith(("idea", "proj"))]
    assert "project.deleted" in [each.kind for each in timon.audit.list().items]


def test_folder_is_corrected_until_work_has_begun_in_it(stage, timon, repo, tmp_path):
    right = Repo.create(tmp_path / "right")
    id = stage.add()

    assert timon.projects.update("acme", cwd=str(right.path)).cwd == str(right.path)
    stage.run()

    assert right.holds(stage.task(id).merged_sha)
    with pytest.raises(Conflict, match="work has begun"):
        timon.projects.update("acme", cwd=str(repo.path))


def test_discarded_chain_leaves_its_work_in_a_ref(stage, timon, repo):
    id = stage.add(approval="all")
    stage.run()
    commit, waiting = repo.tip(stage.task(id).branch), stage.add(depends_on=[id])

    with pytest.raises(Conflict, match=f"needed by #{waiting}"):
        timon.rounds.discard(id)
    assert stage.task(id).delivery == "awaiting_approval"
    timon.rounds.discard(waiting)
    (ref,) = timon.rounds.discard(id).rescued

    assert timon.tasks.list().items == ()
    assert repo.holds(commit, ref)


def test_deleted_conversation_leaves_its_spend_and_none_of_its_words(stage, timon, home):
    talker = Talker(stage)
    id, agent = talker.at_work(files=[{"name": "a.txt", "content": b"Private"}])
    task = agent.tasks.create(title="Later", project="acme", start_at="2999-01-01T00:00Z").id
    with pytest.raises(Conflict, match="still at work"):
        timon.missions.delete(id)
    stage.signal("go")
    timon.engine.run(until_idle=True, max_wait=1)
    with pytest.raises(Conflict, match=f"waits to hear of #{task}"):
        timon.missions.delete(id)
    timon.rounds.cancel(task)

    timon.missions.delete(id)
    stage.run()

    with pytest.raises(NotFound):
        timon.missions.get(id)
    assert timon.history.search("Hello").items == ()
    assert list((home / "runs/conversations").iterdir()) == []
    assert len(stage.query("SELECT * FROM spend")) == 1


def test_agent_moves_to_another_project_once_nothing_counts_on_it(stage, timon):
    timon.projects.create("notes")
    timon.agents.create("scout", project="acme")
    task = stage.add(agent="scout")

    with pytest.raises(Conflict, match=f"still assigned to #{task}"):
        timon.agents.update("scout", project="notes")
    timon.tasks.delete(task)
    with pytest.raises(Forbidden):
        stage.agent_at_work()[1].agents.update("scout", project=None)
    timon.agents.update("scout", project="notes", permission_mode="plan")

    assert timon.agents.get("scout").project == "notes"
    said = timon.audit.list(kind="agent.updated").items[0].message
    assert "project" in said
    assert "permission_mode from 'acceptEdits' to 'plan'" in said


def test_fork_keeps_the_files_of_a_conversation_that_is_deleted(stage, timon):
    talker = Talker(stage)
    talker.play("""sed -n 's/^- //p' "$PROMPT" | grep uploads- | xargs cat""")
    id = talker.spawn(files=[{"name": "a.txt", "content": b"From a file"}])
    stage.run()

    fork = timon.missions.fork(id, prompt="Again").id
    timon.missions.delete(id)
    stage.run()

    assert talker.said(fork)[-1] == ("agent", "From a file")
