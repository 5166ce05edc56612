import pytest

from timon_core import Conflict, DependencyCycle, InvalidInput, NotFound, NotMerged
from timon_core.records import NewFile

SPEC = NewFile(name="spec.md", content=b"# Spec")


def test_defaults(stage):
    task = stage.task(stage.add("  Trim me\n"))

    assert (task.title, task.type, task.pipeline, task.priority) == ("Trim me", "code", "full", 3)
    assert (task.status, task.chain_id, task.merged_sha) == ("PENDING", None, None)


def test_project_is_the_one_named_or_the_agents(stage, timon):
    assert timon.tasks.create(title="T", agent="acme.coder").project == "acme"
    with pytest.raises(InvalidInput, match="Use one of acme"):
        timon.tasks.create(title="T")
    with pytest.raises(NotFound, match=r"no project 'acne'\. Use one of acme"):
        timon.tasks.create(title="T", project="acne")


def test_unknown_dependency_creates_nothing(stage, timon):
    with pytest.raises(NotFound, match="#99"):
        stage.add(depends_on=[99])

    assert timon.tasks.list().items == ()


def test_cycle_is_refused_and_named(stage, timon):
    a = stage.add()
    b = stage.add(depends_on=[a])
    c = stage.add(depends_on=[b])

    with pytest.raises(DependencyCycle, match="#1 → #3 → #2 → #1"):
        timon.tasks.update(a, depends_on=[c], title="Changed")
    with pytest.raises(DependencyCycle, match="#1 → #1"):
        timon.tasks.update(a, depends_on=[a])

    assert (stage.task(a).depends_on, stage.task(a).title) == ((), "Add a file")


def test_list_pages_in_board_order(stage, timon):
    low, done, high, plain = (stage.add(priority=p, type="chore") for p in (1, 5, 5, 3))
    timon.tasks.done(done)

    first = timon.tasks.list(limit=3)
    rest = timon.tasks.list(limit=3, cursor=first.next_cursor)

    assert [task.id for task in first.items + rest.items] == [high, plain, low, done]
    assert rest.next_cursor is None


def test_start_time_without_an_offset_is_in_the_users_zone(stage, timon):
    timon.config.set("timezone", "Asia/Tokyo")

    id = stage.add(start_at="2030-01-31 09:00")

    assert stage.task(id).start_at.isoformat() == "2030-01-31T09:00:00+09:00"


def test_done_task_cannot_be_closed_blocked_or_restarted(stage, timon):
    id = stage.add(type="chore")
    timon.tasks.done(id, comment="Did it by hand.")

    for again in ("done", {}), ("block", {"reason": "x"}), ("update", {"status": "PENDING"}):
        with pytest.raises(Conflict, match="already DONE"):
            getattr(timon.tasks, again[0])(id, **again[1])


def test_update_cannot_declare_a_task_done(stage, timon):
    with pytest.raises(InvalidInput, match="timon task done"):
        timon.tasks.update(stage.add(), status="DONE")


def test_nobody_closes_a_merge_that_has_not_landed(stage, timon):
    stage.configure(check="false")
    id = stage.add()
    stage.run()

    with pytest.raises(NotMerged):
        timon.tasks.done(stage.steps(id)[-1].id)


def test_why_follows_a_wait_to_its_cause(stage, timon):
    a = stage.add()
    c = stage.add(depends_on=[stage.add(depends_on=[a])])
    timon.tasks.block(a, reason="No key.")

    why = stage.why(c)

    assert (why.kind, why.needs_person) == ("dependency", True)
    assert why.reason == "It waits for #2. Code task #1: Blocked: No key."
    assert "timon task update 1 --status PENDING" in why.hint


def test_paused_project_starts_nothing_while_others_go_on(stage, timon, tmp_path):
    timon.projects.create("notes", cwd=tmp_path / "user")
    stage.cast("worker", "true", project="notes")
    held, free = stage.add(), stage.add(project="notes", type="chore")
    timon.queue.pause(project="acme")

    summary = stage.run()

    assert [task.id for task in summary.finished] == [free]
    assert [(why.task_id, why.kind) for why in summary.left] == [(held, "paused")]
    timon.queue.resume()
    assert stage.run().landed


def test_role_that_nobody_holds_gets_an_agent_on_the_default_backend(stage, timon):
    timon.backends.add("echo", command="echo Found it.", closes_on_exit=True)
    timon.config.set("default_backend", "echo")
    id = stage.add(type="research", agent="acme.coder")

    stage.run()

    task = stage.task(id)
    assert (task.agent, task.run_by, task.comment) == ("acme.coder", "acme.researcher", "Found it.")
    assert task.run_by_reason == "acme.coder holds the coder role"


def test_type_changes_until_the_task_starts(stage, timon, repo):
    id = stage.add(type="research")

    changed = timon.tasks.update(id, type="code")

    assert (changed.pipeline, changed.run_by) == ("full", "acme.coder")
    (landed,) = stage.run().landed
    assert repo.holds(landed.merged_sha)
    assert timon.tasks.update(id, type="code", title="The same type").title == "The same type"
    with pytest.raises(Conflict, match="its work has begun"):
        timon.tasks.update(id, type="chore")


def test_type_does_not_change_where_the_task_could_not_work_as_that(stage, timon):
    timon.agents.create("loner")
    for fields, type, cause in [
        ({}, "merge", "made for its group"),
        ({"pipeline": "code-group"}, "doc", "in the pipeline code-group"),
        ({"project": None, "agent": "loner", "type": "chore"}, "code", "no project"),
    ]:
        with pytest.raises(Conflict, match=cause):
            timon.tasks.update(stage.add(**fields), type=type)


@pytest.mark.parametrize(
    ("others", "told"),
    [
        ([NewFile(name="fake.pdf", content=b"a")], "'fake.pdf' is not what its name says"),
        ([NewFile(name="../a.txt", content=b"a")], "without its folder"),
        ([{"name": "a.txt"}], "an object with content"),
        ([SPEC] * 20, "^files has 21 items. Give a list of at most 20 items"),
    ],
)
def test_one_refused_file_leaves_nothing_of_the_task(stage, timon, others, told):
    before = stage.events()

    with pytest.raises(InvalidInput, match=told):
        timon.tasks.create(title="T", project="acme", files=[SPEC, *others], idempotency_key="k")

    assert (timon.tasks.list().items, stage.events()) == ((), before)
    assert not stage.query("SELECT id FROM attachment")
    assert timon.tasks.create(title="T", project="acme", idempotency_key="k").attachments == ()


def test_task_that_is_sent_twice_has_its_files_once(stage, timon):
    def create(file):
        return timon.tasks.create(title="T", project="acme", files=[file], idempotency_key="k")

    task = create(SPEC)

    assert create(SPEC) == task == timon.tasks.get(task.id)
    assert [timon.attachments.read(each.id).content for each in task.attachments] == [b"# Spec"]
    with pytest.raises(Conflict, match="a different request"):
        create(NewFile(name="spec.md", content=b"# Other"))
