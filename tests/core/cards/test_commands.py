import subprocess

import pytest

from tests.kit.clock import wait_for
from timon_core import InvalidInput, Unavailable


@pytest.fixture
def tmux(timon, home, stage):
    def tmux(*words):
        return subprocess.check_output(["tmux", "-u", "-S", home / "tmux.sock", *words], text=True)

    yield tmux
    timon.terminals.close("acme")


@pytest.fixture
def on_claude(stage, mission):
    """The script that stands in for the agent counts as Claude from here on."""
    stage.query(f"UPDATE mission SET backend = 'claude' WHERE id = {mission[0]}")


def approve(agent, command):
    return agent.forms.approve(tool_name="Bash", input={"command": command}, seconds=0)


def offered(timon):
    card = timon.cards.list(waiting=True).items[-1]
    return card.id, [choice.name for choice in card.choices]


def test_allow_holds_once_and_for_that_command_alone(timon, agent):
    assert approve(agent, "make deploy").timed_out
    id, choices = offered(timon)
    timon.cards.answer(id, "allow")

    assert choices == ["allow", "paste", "deny"]
    tried = ["make deploy-all", "make deploy", "make deploy"]
    assert [approve(agent, each).behavior for each in tried] == ["deny", "allow", "deny"]


def test_forbidden_command_is_never_put_to_the_user(timon, agent):
    assert "forbidden" in approve(agent, "sh -c 'sudo ls'").message
    assert timon.cards.list().items == ()


def test_paste_is_offered_for_one_plain_line_to_those_who_may_open_a_terminal(stage, agent):
    for command in ("make\nmake", "make\t", "make \x1b[2K"):
        approve(agent, f"{command}x")
        assert offered(stage.timon)[1] == ["allow", "deny"]
    with pytest.raises(InvalidInput, match="invisible"):
        agent.terminals.propose(command="ls \u202egpj")

    stage.timon.users.create("ann", role="member")
    ann = stage.account("ann")
    id = ann.missions.spawn("acme.talker", prompt="Hello").id
    stage.tick_until(lambda: stage.signalled(f"talking-{id}"))
    approve(ann.acting_as((stage.folder / f"token-{id}").read_text().strip()), "make")
    assert offered(ann)[1] == ["allow", "deny"]


def test_proposal_offers_no_allow_on_a_backend_whose_rights_are_fixed(stage, talker, mission):
    mission[1].terminals.propose(command="make deploy", note="It needs your key.")
    id, choices = offered(stage.timon)
    stage.timon.cards.answer(id, "refuse")
    stage.signal("go")
    stage.run()

    assert choices == ["paste", "refuse"]
    assert "Do not run it, or propose it again" in talker.prompt(mission[0], turn=2)


@pytest.mark.usefixtures("on_claude")
def test_allowed_proposal_passes_the_permission_prompt(timon, agent):
    agent.terminals.propose(command="sudo make install")
    assert offered(timon)[1] == ["paste", "refuse"]

    agent.terminals.propose(command="make deploy")
    timon.cards.answer(offered(timon)[0], "allow")

    assert approve(agent, "make deploy").behavior == "allow"


@pytest.mark.needs("tmux")
def test_pasting_types_the_line_at_a_fresh_prompt_without_enter(stage, agent, tmux):
    timon, line = stage.timon, "echo 'é #{pane_id}' > typed;"
    for command in ("echo first > earlier", line):
        timon.cards.answer(agent.terminals.propose(command=command).card_id, "paste")
        wait_for(lambda: command in tmux("capture-pane", "-pJ", "-t", "=acme:"))  # noqa: B023
    assert not (stage.repo.path / "typed").exists()

    tmux("send-keys", "-t", "=acme:", "Enter")

    wait_for(lambda: (stage.repo.path / "typed").exists() and stage.repo.read("typed"))
    assert stage.repo.read("typed") == "é #{pane_id}\n"
    assert not (stage.repo.path / "earlier").exists()
    assert timon.terminals.open("acme").session == tmux("ls", "-F", "#S").strip()


def test_card_stays_open_when_there_is_no_tmux(timon, agent, monkeypatch):
    id = agent.terminals.propose(command="make").card_id

    with monkeypatch.context() as patch:
        patch.setenv("PATH", "/nowhere")
        with pytest.raises(Unavailable, match="install tmux"):
            timon.cards.answer(id, "paste")

    assert timon.cards.get(id).state == "open"
