import pytest

from timon_core import Forbidden, InvalidInput, NotFound, Timon, Unauthenticated


def test_token_acts_for_its_account_until_it_is_revoked(stage, timon, home):
    timon.users.create("dev")
    token = timon.tokens.create(user="dev")
    dev = timon.acting_as(token.token)

    dev.tasks.create(title="Mine", project="acme")

    assert stage.events("task.created")[0].actor == "dev"
    assert [each.token for each in dev.tokens.list().items] == [None]
    assert all(token.token.encode() not in file.read_bytes() for file in home.glob("timon.db*"))
    timon.tokens.revoke(token.id)
    with pytest.raises(Unauthenticated):
        dev.tasks.list()


def test_member_cannot_make_or_revoke_the_owners_token(timon):
    timon.users.create("dev")
    dev = timon.acting_as(timon.tokens.create(user="dev").token)

    with pytest.raises(Forbidden):
        dev.tokens.create(user="owner")
    with pytest.raises(Forbidden):
        dev.tokens.revoke(timon.tokens.create().id)


def test_mission_that_drops_its_token_is_not_served_as_the_owner(monkeypatch):
    monkeypatch.setenv("TIMON_MISSION_ID", "1")

    with pytest.raises(Unauthenticated):
        Timon.from_environment()


def test_mission_sees_only_its_own_project(stage, timon, tmp_path):
    timon.projects.create("other", cwd=str(tmp_path / "user"))
    hidden = stage.add(project="other", start_at="2100-01-01T00:00Z")
    stage.cast("worker", 'echo "$TIMON_TOKEN" > "$STAGE/token"; signal up; await go')
    own = stage.add(type="chore")
    stage.tick_until(lambda: stage.signalled("up"))
    agent = timon.acting_as((stage.folder / "token").read_text().strip())

    assert [task.id for task in agent.tasks.list().items] == [own]
    assert {event.task_id for event in agent.events.list().items} == {own}
    assert [project.slug for project in agent.projects.list().items] == ["acme"]
    with pytest.raises(Forbidden):
        agent.tasks.get(hidden)
    with pytest.raises(Forbidden):
        agent.tasks.create(title="There", project="other")


def test_variable_wins_over_the_stored_setting_and_that_over_the_default(timon, monkeypatch):
    def in_force():
        setting = timon.config.get("max_running")
        return setting.value, setting.source

    assert in_force() == (4, "default")
    timon.config.set("max_running", "2")
    assert in_force() == (2, "stored")
    monkeypatch.setenv("TIMON_MAX_RUNNING", "9")
    assert in_force() == (9, "environment")
    monkeypatch.setenv("TIMON_MAX_RUNNING", "many")
    with pytest.raises(InvalidInput, match="'many' is not a valid TIMON_MAX_RUNNING"):
        in_force()


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        ("max_runing", 1, NotFound),
        ("max_running", 0, InvalidInput),
        ("timezone", "Mars/Olympus", InvalidInput),
        ("default_backend", "nope", NotFound),
    ],
)
def test_bad_setting_is_refused(timon, key, value, error):
    with pytest.raises(error):
        timon.config.set(key, value)


def test_wait_gives_what_came_after_the_cursor(stage, timon):
    cursor = timon.events.wait(seconds=0).next_cursor
    id = stage.add()

    page = timon.events.wait(cursor=cursor, seconds=60)

    assert [(event.kind, event.task_id) for event in page.items] == [("task.created", id)]
    assert timon.events.wait(cursor=page.next_cursor, seconds=0).items == ()
