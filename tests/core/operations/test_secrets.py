import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from timon_core import Conflict, Forbidden, InvalidInput, Unavailable
from timon_core.foundation.home import Home
from timon_core.foundation.sealing import seal, unseal

VALUE = 'hunter2-"correct"/horse'


def files_holding(home, text):
    files = (path for path in home.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def log_of(stage, id):
    return "\n".join(entry.text for entry in stage.timon.tasks.log(id).items)


def test_value_is_stored_sealed_and_its_reveal_is_journalled(timon, home):
    timon.secrets.set("DB", value=VALUE, note="Staging")

    assert timon.secrets.reveal("DB").value == VALUE
    assert files_holding(home, "hunter2") == []
    assert stat.S_IMODE((home / "vault.key").stat().st_mode) == 0o600
    latest = timon.secrets.journal(name="DB").items[0]
    assert (latest.kind, latest.actor) == ("secret.revealed", "owner")


def test_new_value_keeps_the_grants_and_the_hosts(stage):
    secrets = stage.timon.secrets
    secrets.set("API", value="first", hosts=["https://API.example.com/"], header="X-Key")
    secrets.grant("API", project="acme")

    rotated = secrets.set("API", value="second")

    assert (rotated.mode, rotated.hosts) == ("broker", ("api.example.com",))
    assert (rotated.header, rotated.projects) == ("X-Key", ("acme",))


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"value": "hunter2\0"}, "NUL"),
        ({"value": "hunter2" * 5000}, "at most 32,000"),
        ({"value": "hunter2\nmore", "hosts": ["a.com"]}, "cannot go in a header"),
        ({"mode": "broker"}, "no host"),
        ({"mode": "inject", "hosts": ["a.com"]}, "Use the mode broker"),
        ({"hosts": ["*.a.com"]}, "not a plain"),
        ({"hosts": ["a.com"], "scheme": "Basic"}, "no username"),
    ],
)
def test_refusal_names_the_cause_and_never_the_value(timon, fields, said):
    with pytest.raises(InvalidInput, match=said) as refusal:
        timon.secrets.set("API", **{"value": VALUE, **fields})

    assert "hunter2" not in str(refusal.value)
    assert timon.secrets.list().items == ()


def test_lost_key_is_named_and_can_be_put_back_beside_a_new_one(timon, home):
    timon.secrets.set("OLD", value=VALUE)
    original = (home / "vault.key").read_text()
    (home / "vault.key").unlink()
    with pytest.raises(Unavailable, match=r"vault\.key cannot be read"):
        timon.secrets.reveal("OLD")
    timon.secrets.set("NEW", value="newer")
    with pytest.raises(Unavailable, match="does not hold"):
        timon.secrets.reveal("OLD")

    with (home / "vault.key").open("a") as file:
        file.write(original)

    assert [timon.secrets.reveal(name).value for name in ("OLD", "NEW")] == [VALUE, "newer"]


def test_first_writers_agree_on_one_key(tmp_path):
    home, texts = Home(tmp_path), list("abcdefgh")
    with ThreadPoolExecutor(8) as threads:
        sealed = list(threads.map(lambda text: seal(home, text), texts))

    assert [unseal(home, each) for each in sealed] == texts


def test_only_a_granted_inject_secret_reaches_the_environment(stage):
    secrets = stage.timon.secrets
    stage.cast("worker", 'env | grep ^S_ | sort > "$STAGE/env"')
    for name in ("S_PROJECT", "S_AGENT", "S_OTHERS", "S_NOBODYS", "S_REVOKED"):
        secrets.set(name, value=name.lower())
    secrets.set("S_BROKERED", value="brokered", hosts=["example.com"])
    for name in ("S_PROJECT", "S_BROKERED", "S_REVOKED"):
        secrets.grant(name, project="acme")
    secrets.grant("S_AGENT", agent="acme.worker")
    secrets.grant("S_OTHERS", agent="acme.coder")
    secrets.revoke("S_REVOKED", project="acme")

    stage.add(type="chore")
    stage.run()

    assert (stage.folder / "env").read_text().split() == ["S_AGENT=s_agent", "S_PROJECT=s_project"]


def test_printed_secret_and_token_are_kept_nowhere(stage, home):
    stage.timon.secrets.set("DB", value=VALUE)
    stage.timon.secrets.grant("DB", project="acme")
    script = """
        echo "$TIMON_TOKEN" > "$STAGE/token"
        echo "out $DB $TIMON_TOKEN"; echo "err $DB" >&2
        timon project-todo add --title "Use $DB" --idempotency-key once > /dev/null
        signal printed; await seen
    """
    stage.cast("worker", script)
    id = stage.add(type="chore")
    stage.tick_until(lambda: stage.signalled("printed"))
    stage.timon.secrets.delete("DB")

    assert "out *** ***" in log_of(stage, id)

    stage.signal("seen")
    stage.run()

    assert stage.task(id).comment == "out *** ***"
    assert f"err {'*' * len(VALUE)}" in log_of(stage, id)
    assert stage.timon.ideas.list().items[0].title == "Use ***"
    assert files_holding(home, "hunter2") == []
    assert files_holding(home, (stage.folder / "token").read_text().strip()) == []
    assert list((home / "handouts").iterdir()) == []


def test_crash_and_stop_leave_no_secret_behind(stage, home):
    stage.timon.secrets.set("DB", value=VALUE)
    stage.timon.secrets.grant("DB", project="acme")
    stage.cast("worker", 'echo "bad $DB" >&2; first crash && exit 1; signal again; await never')
    stage.add(type="chore")
    stage.tick_until(lambda: stage.signalled("again"))

    stage.timon.queue.stop()

    assert any("bad ***" in (mission.error or "") for mission in stage.timon.missions.list().items)
    assert files_holding(home, "hunter2") == []


def test_agent_creates_a_secret_and_can_do_nothing_else_with_it(stage):
    _, agent = stage.agent_at_work()

    made = agent.secrets.create("DB", note="For staging")
    own = agent.secrets.create("KEY", value=VALUE)

    assert (made.projects, made.agents) == ((), ())
    assert made.note == (
        "Created by acme.worker (mission 1); the value is generated by Timon. For staging"
    )
    assert own.note.endswith("the value is its own.")
    assert len(stage.timon.secrets.reveal("DB").value) == 43
    assert agent.ideas.add(title=f"It is {VALUE}").title == "It is ***"
    with pytest.raises(Conflict):
        agent.secrets.create("DB", value="mine now")
    for attempt in (
        agent.secrets.list,
        agent.secrets.journal,
        lambda: agent.secrets.reveal("DB"),
        lambda: agent.secrets.delete("DB"),
        lambda: agent.secrets.set("DB", value="mine now"),
        lambda: agent.secrets.update("DB", git=True),
        lambda: agent.secrets.grant("DB", project="acme"),
    ):
        with pytest.raises(Forbidden, match="Only a person"):
            attempt()


@pytest.mark.parametrize(
    ("role", "command"),
    [
        ("admin", "secret create TAKEN --value-stdin"),
        ("admin", "secret create 'no name' --value-stdin"),
        ("admin", "secret set TAKEN"),
        ("member", "secret create FREE --value-stdin"),
        ("member", "mcp-server put docs --url https://docs.example --header X-Key"),
    ],
)
def test_value_given_in_a_refused_call_is_kept_nowhere(stage, timon, home, role, command):
    timon.secrets.create("TAKEN")
    timon.users.create("ada", role=role)
    stage.cast("worker", f"echo 'I try hunter2-abc'; ! echo hunter2-abc | timon {command}")
    id = stage.account("ada").tasks.create(title="Store it", project="acme", type="chore").id

    stage.run()

    assert "error: " in log_of(stage, id)
    assert stage.task(id).comment == "I try ***"
    assert files_holding(home, "hunter2") == []
