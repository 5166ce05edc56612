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


def test_project_with_members_is_hidden_from_other_accounts_and_their_missions(
    stage, timon, tmp_path
):
    timon.users.create("inside"), timon.users.create("outside")
    timon.projects.create("secret", cwd=tmp_path / "user", members=["inside"])
    hidden = stage.add(project="secret", start_at="2100-01-01T00:00Z")
    idea = timon.ideas.add(title="Hidden", project="secret")
    file = timon.attachments.add(hidden, name="a.txt", content=b"a")
    inside, outside = stage.account("inside"), stage.account("outside")
    own, mission = stage.agent_at_work(creator=outside)

    assert inside.ideas.get(idea.id) == idea
    assert inside.attachments.read(file.id).content == b"a"
    assert [why.task_id for why in outside.queue.status().waiting] == []
    with pytest.raises(Forbidden):
        outside.queue.stop()
    for stranger in outside, mission:
        assert [task.id for task in stranger.tasks.list().items] == [own]
        assert [row.task_id for row in stranger.queue.report().items] == [own]
        assert [project.slug for project in stranger.projects.list().items] == ["acme"]
        assert "secret" not in {event.project for event in stranger.events.list().items}
        assert stranger.ideas.list().items == ()
        with pytest.raises(Forbidden):
            stranger.tasks.get(hidden)
        with pytest.raises(Forbidden):
            stranger.attachments.read(file.id)
        with pytest.raises(NotFound):
            stranger.ideas.get(idea.id)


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


@pytest.mark.parametrize("scope", [{"series": "launch"}, {}])
def test_member_is_not_offered_to_resume_what_reaches_a_private_project(stage, timon, scope):
    ada = stage.account(timon.users.create("ada", role="member").name)
    timon.projects.create("hr", members=["owner"])
    stage.add(project="hr", type="chore", series="launch")
    id = stage.add(series="launch")
    timon.queue.pause(**scope)

    with pytest.raises(Forbidden):
        ada.queue.resume(**scope)
    for why in ada.tasks.why(id), ada.queue.status().waiting[0], ada.board.chain(id).items[0].why:
        assert (why.kind, why.actions) == ("paused", ())
        assert "Ask an admin" in why.hint
    assert [each.arguments for each in timon.tasks.why(id).actions] == [scope]

    timon.queue.resume()
    timon.queue.pause(project="acme")
    (resume,) = ada.tasks.why(id).actions
    assert ada.call(resume.operation, resume.arguments).paused_projects == ()


def test_names_of_a_private_projects_workspace_and_series_are_private(stage, timon):
    timon.users.role_create("lead", like="member", grant=["projects:manage"])
    ada = stage.account(timon.users.create("ada", role="lead").name)
    timon.projects.create("hr", members=["owner"], workspace="Layoffs", create_workspace=True)
    timon.projects.create("site", workspace="Shop", create_workspace=True)
    timon.series.role_set(series="layoffs-q3", backend="claude")
    stage.add(project="hr", type="chore", series="layoffs-q3")
    stage.add(series="basket")
    for series in "layoffs-q3", "basket":
        timon.queue.pause(series=series)

    def seen_by(caller):
        with pytest.raises(NotFound) as slip:
            caller.projects.create("new", workspace="Shpo")
        told = caller.workspaces.list(), caller.queue.status(), caller.events.list(), slip.value
        return [str(each).lower() for each in told]

    assert all("layoffs" in each for each in seen_by(timon))
    assert not any("layoffs" in each for each in seen_by(ada))
    assert all("shop" in each or "basket" in each for each in seen_by(ada))
