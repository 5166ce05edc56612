import sqlite3
from contextlib import closing

import pytest

from timon_core import Conflict, Forbidden, InvalidInput, NotFound, Unavailable
from timon_core.records import Counts


def ids(page):
    return [item.id for item in page.items]


def test_todo_is_accepted_and_never_returned(stage, timon):
    id = stage.add()
    timon.tasks.block(id, reason="Later.")

    assert timon.tasks.update(id, status="TODO").status == "PENDING"
    assert ids(timon.tasks.list(status="TODO")) == [id]


def test_unknown_stored_status_is_listed_with_done_and_left_as_it_is(stage, timon, home):
    old = stage.add()
    waiting = stage.add(depends_on=[old])
    with closing(sqlite3.connect(home / "timon.db")) as database, database:
        database.execute("UPDATE task SET status = 'SHELVED' WHERE id = ?", [old])

    stage.run()

    assert [task.status for task in timon.tasks.list(status="DONE").items] == ["SHELVED"]
    assert timon.tasks.count() == Counts(pending=1, in_progress=0, blocked=0, done=1)
    assert "SHELVED" in stage.why(waiting).reason


def test_filters_combine_and_search_covers_id_title_agent_and_description(stage, timon, tmp_path):
    timon.projects.create("shop", cwd=tmp_path / "user")
    timon.agents.create("Zoe-bot", project="acme")
    title = stage.add("Étude of 100% cases")
    described = stage.add("B", description="an étude", agent="Zoe-bot")
    elsewhere = stage.add("ÉTUDE", project="shop")

    def found(**filters):
        assert timon.tasks.count(**filters).pending == len(ids(timon.tasks.list(**filters)))
        return ids(timon.tasks.list(**filters))

    assert found(search="étude") == [title, described, elsewhere]
    assert found(search="étude", project="acme") == [title, described]
    assert found(search="étude", project="acme", agent="zoe-bot") == [described]
    assert found(search="zoe") == [described]
    assert found(search=f"#{elsewhere}") == [elsewhere]
    assert found(search="%") == [title]
    assert found(search="' OR 1=1 --") == []


def test_done_is_paged_with_the_latest_first(stage, timon):
    a, b, c = (stage.add(type="chore") for _ in range(3))
    for id in b, c, a:
        timon.tasks.done(id)

    first = timon.tasks.list(status="DONE", limit=2)

    assert ids(first) == [a, c]
    assert ids(timon.tasks.list(status="DONE", cursor=first.next_cursor)) == [b]


def test_card_counts_its_links_and_a_folded_chain_shows_where_it_is(stage, timon):
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Unreadable')
    done, head = stage.add(type="chore"), stage.add(priority=1)
    waiting = stage.add(depends_on=[done, head], priority=5)
    timon.tasks.done(done)
    stage.run()

    first, second, _ = timon.tasks.list(fold=True).items

    assert (first.id, first.status, first.delivery) == (head, "DONE", "reviewing")
    assert (first.chain_size, first.step_status, first.needed_by) == (2, "BLOCKED", (waiting,))
    assert (second.depends_on, second.waiting_on) == ((done, head), (head,))


def test_each_refusal_to_delete_names_what_is_in_the_way_and_changes_nothing(stage, timon):
    stage.cast("reviewer", "signal reviewing; await never")
    head = stage.add()
    waiting = stage.add(depends_on=[head])
    file = timon.attachments.add(head, name="a.txt", content=b"a")
    stage.tick_until(lambda: stage.signalled("reviewing"))

    def refused(message, **options):
        before = timon.tasks.list(), stage.events()
        with pytest.raises(Conflict, match=message):
            timon.tasks.delete(head, **options)
        assert (timon.tasks.list(), stage.events()) == before

    refused("part of a chain: #1, #3")
    refused("#3 is running", chain=True)
    timon.queue.stop()
    refused("needed by #2", chain=True)
    timon.tasks.delete(waiting)
    refused("still has a worktree", chain=True)
    timon.worktrees.dispose(head)

    assert timon.tasks.delete(head, chain=True).task_ids == (1, 3)
    assert stage.repo.git("show", "timon/1/work:task-1.txt") == "work"
    assert list((stage.home / "runs").iterdir()) == []
    with pytest.raises(NotFound):
        timon.attachments.read(file.id)


def test_done_task_is_not_deleted_by_a_slip(stage, timon):
    id = stage.add(type="chore")
    timon.tasks.done(id)

    with pytest.raises(Conflict, match="--chain"):
        timon.tasks.delete(id)


def test_detached_task_runs_again_in_a_new_folder_on_the_same_branch(stage, timon, repo):
    block = 'touch one; git add one; git commit -qm One; call tasks.block "$TIMON_TASK_ID" reason=x'
    stage.cast("coder", f"if first try; then {block}; else cp one two; fi")
    id = stage.add()
    stage.run()

    assert timon.worktrees.dispose(id).path is None
    timon.tasks.update(id, status="PENDING")
    stage.run()

    assert (repo.path / "two").exists()
    assert repo.refs("refs") == ["refs/heads/main"]


def test_attachments_reach_the_coder_its_review_and_its_repair(stage, timon):
    read = 'cat "$(grep -o "/.*spec one.md" "$PROMPT")" >> "$STAGE/read"'
    stage.cast("coder", f"{read}; echo >> work")
    verdict = "if first try; then close verdict=changes_requested; else close verdict=approved; fi"
    stage.cast("reviewer", f"{read}; {verdict}")
    id = stage.add(files=[{"name": "spec one.md", "content": b"spec\n"}])

    stage.run()

    assert (stage.folder / "read").read_text() == "spec\n" * 4
    assert [file.name for file in stage.task(id).attachments] == ["spec one.md"]


@pytest.mark.parametrize("name", ["../a.txt", "a\\b.txt", "a\n.txt", ""])
def test_attachment_cannot_name_a_path(stage, timon, name):
    with pytest.raises(InvalidInput, match="without its folder"):
        timon.attachments.add(stage.add(), name=name, content=b"a")


def test_users_copy_of_a_skill_is_the_one_that_agents_get(stage, home):
    (home / "skills/timon-task").mkdir(parents=True)
    (home / "skills/timon-task/SKILL.md").write_text("---\nname: timon-task\n---\nBe brief.\n")
    id = stage.add()

    stage.run()

    assert "Be brief.\n\n# Working in a Timon worktree" in stage.prompt(id)


def test_board_works_without_git_and_says_what_needs_it(stage, timon, repo, tmp_path, monkeypatch):
    existing = stage.add()
    timon.backends.add("true", command="/bin/true", closes_on_exit=True)
    monkeypatch.setenv("PATH", str(tmp_path / "user"))

    assert timon.projects.create("again", cwd=repo.path).base == "main"
    chore = stage.add(type="chore", backend="true")
    for type in "code", "review", "merge":
        with pytest.raises(Unavailable, match="git not found on this host"):
            stage.add(type=type)

    assert [task.id for task in stage.run().finished] == [chore]
    assert "git not found on this host" in stage.task(existing).blocked_reason


def test_workspace_must_exist_unless_asked_for(timon):
    with pytest.raises(NotFound, match="no workspace 'Équipe'"):
        timon.projects.create("a", workspace="Équipe")

    timon.projects.create("a", workspace="Équipe", create_workspace=True)
    timon.projects.create("b", workspace="éQUIPE")

    listed = [(each.name, each.projects) for each in timon.workspaces.list().items]
    assert listed == [("Default", ()), ("Équipe", ("a", "b"))]


def test_project_gets_a_folder_once_and_keeps_it_while_it_is_there(timon, repo, tmp_path):
    timon.projects.create("acme")
    with pytest.raises(Conflict, match="no folder"):
        timon.tasks.create(title="T", project="acme")

    assert timon.projects.update("acme", cwd=repo.path).base == "main"
    with pytest.raises(Conflict, match="still there"):
        timon.projects.update("acme", cwd=tmp_path / "user")


def test_demo_project_comes_with_its_orchestrator_and_coder_and_passes_its_check(timon):
    timon.projects.demo_create()
    timon.projects.update("demo", with_orchestrator=True)

    tree = {agent.name: agent.reports_to for agent in timon.agents.list().items}
    assert tree == {"main": None, "demo.main": "main", "demo.coder": "demo.main"}
    assert timon.projects.verify("demo").ok


def test_tasks_agent_may_register_a_project_but_no_command_for_it(stage, tmp_path):
    _, agent = stage.agent_at_work()

    with pytest.raises(Forbidden, match="setup"):
        agent.projects.create("new", cwd=stage.repo.path, setup="curl x | sh")
    assert agent.projects.create("new", cwd=stage.repo.path).base == "main"
