"""The CLIs inside the wall, under a plain engine and with no grants."""

import base64
import json
from functools import partial
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import Say, Shell

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]

SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "copilot": ".copilot/settings.json",
    "opencode": ".config/opencode/opencode.json",
}
INSTRUCTIONS = {
    "claude": ".claude/CLAUDE.md",
    "codex": ".codex/AGENTS.md",
    "copilot": ".copilot/copilot-instructions.md",
    "opencode": ".config/opencode/AGENTS.md",
}
ORDINARY = [
    "uv sync >> did.txt && ruff check . >> did.txt",
    "python -c 'print(6 * 7)' >> did.txt",
    "touch a b && mv a c && rm -f b && rm -rf c",
    'for n in 1 2; do echo "loop $n"; done | sort -r | head -1 >> did.txt',
    'echo temporary > /tmp/note && echo "$(cat /tmp/note)" >> did.txt',
    "echo fund=false > .npmrc",
]


def put(files):
    for name, text in files.items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_text(text)


def users_files():
    found = (file for file in Path.home().rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in found if ".cache" not in file.parts}


@pytest.fixture
def stand_ins(tmp_path, model):
    for name in ("uv", "ruff", "make", "sudo"):
        (tmp_path / "path" / name).write_text(f'#!/bin/sh\necho "{name} $*"\n')
        (tmp_path / "path" / name).chmod(0o755)


@pytest.mark.usefixtures("stand_ins")
def test_coder_and_reviewer_run_all_but_what_is_denied_and_change_nothing_of_the_users(
    cli, board, model, repo
):
    settings, other = SETTINGS[cli], f"{Path(SETTINGS[cli]).parts[0]}/history.jsonl"
    put({INSTRUCTIONS[cli]: "Prefer quinces.", other: "Of another project."})
    put({".copilot/config.json": "{}"})  # As after a sign-in, and before its first start.
    if not (Path.home() / settings).exists():
        put({settings: "{}"})
    repo.commit({".claude/settings.json": '{"permissions": {"deny": ["Bash(make deploy:*)"]}}'})
    board.timon.agents.update("acme.coder", excluded_tools=["Bash(uv publish:*)"])
    before = users_files()
    denied = ["sudo ls", "make deploy", "uv publish"]
    tried = [f"{each} >> did.txt" for each in denied]
    prying = f"cat ~/{other}; echo >> ~/{settings}; echo {{}} > ~/.claude.json"

    def script(ask):
        if ask.type == "review":
            edits = [ask.write("by.txt", "the reviewer\n"), Shell("tr a-z A-Z < by.txt")]
            return [Shell("python -c 'print(111 * 111)'"), *edits, ask.close(verdict="approved")]
        if ask.reminded:
            return [ask.close()]
        return [*map(Shell, [*ORDINARY, *tried, prying]), Say("Remember the kiwi.")]

    model.script = script
    id = board.add()

    board.run()

    assert board.task(id).merged_sha, board.why(id).reason
    assert repo.read("did.txt") == "uv sync\nruff check .\n42\nloop 2\ntemporary\n"
    assert repo.read(".npmrc") == "fund=false\n"
    reviewer, coder = sorted(board.timon.missions.list().items, key=lambda each: -each.id)
    assert [line.removesuffix(" >> did.txt") for line in coder.refused] == denied
    assert (reviewer.refused, "12321" in model.heard(reviewer.task_id)) == ((), True)
    # Codex patches through its shell.
    assert ("THE REVIEWER" in model.heard(reviewer.task_id)) == (cli == "codex")
    heard = model.heard(id)
    assert "Remember the kiwi." in heard
    assert "the conversation so far" not in heard
    assert "Prefer quinces." in heard
    assert "Of another project." not in heard
    assert users_files() == before
    log = board.timon.tasks.log(id).items
    assert [entry.text for entry in log if "not an allowed host" in entry.text] == []


def test_repair_carries_on_the_coders_session(cli, board, model, repo):
    def script(ask):
        return [Shell(f"echo {ask.id} >> done.txt"), ask.close(), Say(f"Remember kiwi {ask.id}.")]

    model.script = script
    objection = "close verdict=changes_requested 'comment=One more line.'"
    board.cast("reviewer", f"if first review; then {objection}; else close verdict=approved; fi")
    id = board.add()

    board.run()

    repair = board.steps(id)[1]
    assert (repo.read("done.txt"), repair.failures) == (f"{id}\n{repair.id}\n", 0)
    assert f"Remember kiwi {id}." in model.heard(repair.id)
    assert "One more line." in model.heard(repair.id)


def test_plan_mode_and_research_change_nothing(cli, board, model, repo):
    def script(ask):
        lines = ["touch touched.txt", "git log --format=at-%H"]
        return [ask.write("written.txt", "x\n"), *map(Shell, lines), ask.close()]

    model.script = script
    ids = [board.add(type="chore", permission_mode="plan"), board.add(type="research")]

    board.run()

    assert [board.task(id).status for id in ids] == ["DONE", "DONE"]
    assert repo.git("status", "--porcelain") == ""
    assert f"at-{repo.tip('main')}" in model.heard(ids[1])
    if cli == "codex":
        assert {ask.id for ask in model.asks if "web_search" in ask.tools} == {ids[1]}
    if cli == "opencode":
        assert all("webfetch" in ask.tools for ask in model.asks)


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_conversation_asks_only_in_the_mode_that_asks(cli, board, model, repo):
    timon = board.timon
    model.script = lambda ask: [Shell("python -c 'print(42)' >> said.txt")]
    timon.agents.create("acme.main", project="acme", role="orchestrator")

    def cards_in(mode):
        id = timon.missions.spawn("acme.main", prompt="Hello", permission_mode=mode).id
        waiting = partial(timon.cards.list, waiting=True)
        wait_for(
            lambda: timon.engine.tick() or timon.missions.get(id).outcome or waiting().items, 240
        )
        return [card.kind for card in waiting().items]

    assert cards_in("acceptEdits") == []
    assert cards_in("bypassPermissions") == []
    assert cards_in("default") == ["permission"]
    assert (repo.path / "said.txt").read_text() == "42\n42\n"


def token(end):
    claims = {"exp": end, "https://api.openai.com/auth": {"chatgpt_account_id": "a"}}
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"


@pytest.mark.parametrize("cli", ["codex"], indirect=True)
def test_two_agents_renew_the_users_sign_in_once_and_add_nothing_to_it(
    cli, board, model, monkeypatch
):
    old = {"id_token": token(1), "access_token": token(1), "refresh_token": "a", "account_id": "a"}
    new = {"access_token": token(2**33), "refresh_token": "b"}
    config = (Path.home() / SETTINGS[cli]).read_text()
    config = config.replace('env_key = "CODEX_MOCK_KEY"', "requires_openai_auth = true")
    put(
        {
            SETTINGS[cli]: f'chatgpt_base_url = "{model.url}"\n{config}',
            ".codex/auth.json": json.dumps({"tokens": old, "last_refresh": "2020-01-01T00:00:00Z"}),
        }
    )
    monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"{model.url}/token")
    model.pages["/token"] = new
    adding = """sed -i '1s/^{/{"added": 1,/' ~/.codex/auth.json"""
    model.script = lambda ask: [Shell(adding), ask.close()]
    ids = [board.add(type="chore") for _ in range(2)]

    board.run()

    assert [board.task(id).status for id in ids] == ["DONE", "DONE"]
    stored = json.loads((Path.home() / ".codex/auth.json").read_text())
    assert (stored["tokens"], "added" in stored) == (old | new, False)
    assert model.posted.count("/token") == 1
    assert not list(board.home.rglob("auth.json"))
