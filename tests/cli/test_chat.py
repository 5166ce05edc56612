import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
import termios

import pytest

from tests.kit.billing import cast_live, writing, written
from tests.kit.clock import wait_for
from tests.kit.server import timon_serve
from tests.kit.talk import Talker
from timon_cli.mission_feed import Feed, rest_of
from timon_core.rules.values import clip

COLOUR = {
    "question": "Which colour?",
    "choices": [{"label": "Red"}, {"label": "Blue", "done_by": "user"}],
}
ASK = f"timon ask question --questions {shlex.quote(json.dumps(COLOUR))}"


@pytest.fixture
def talker(stage):
    return Talker(stage)


class Screen:
    """A command on a terminal of its own."""

    def __init__(self, spawn, *words):
        self._ours, theirs = pty.openpty()
        self.process = spawn(
            *words,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | {"NO_COLOR": "1", "TERM": "xterm"},
        )
        os.close(theirs)
        os.set_blocking(self._ours, False)
        self._unread = b""

    def expect(self, text):
        def is_there():
            with contextlib.suppress(OSError):
                self._unread += os.read(self._ours, 1 << 16)
            return text.encode() in self._unread

        wait_for(is_there)
        end = self._unread.index(text.encode()) + len(text.encode())
        passed, self._unread = self._unread[:end], self._unread[end:]
        return passed.decode()

    def type(self, text):
        unsent = text.encode()
        while unsent:  # A terminal takes only so much while its echo is not read.
            self.expect("")
            with contextlib.suppress(BlockingIOError):
                unsent = unsent[os.write(self._ours, unsent) :]

    def echoes(self):
        return termios.tcgetattr(self._ours)[3] & termios.ECHO


@pytest.mark.parametrize("where", ["alone", "on a server"])
def test_chat_takes_turns_and_answers_a_form(talker, spawn, home, where):
    talker.play(f'echo "answer $TURN"; if [ $TURN = 2 ]; then {ASK} --json; fi')

    with contextlib.ExitStack() as stack:
        env = dict(os.environ)
        if where == "on a server":
            server = stack.enter_context(timon_serve(home))
            env |= {"TIMON_URL": server.url, "TIMON_TOKEN": server.token, "TIMON_HOME": "/dev/null"}
        chat = spawn("chat", "acme.talker", stdin=subprocess.PIPE, env=env)
        out, err = chat.communicate("\ufeffHello\r\nAsk me\n2: but dark\nThanks")

    assert chat.returncode == 0, err
    shown = ["answer 1", "answer 2", "2. [You] Blue", '"Blue", "text": "but dark"', "answer 3"]
    assert [out.count(each) for each in shown] == [1] * 5
    assert sorted(shown, key=out.index) == shown
    assert talker.said(1)[0] == ("person", "Hello")
    assert "timon chat --mission 1" in err


def test_chat_streams_a_turn_and_can_be_left_and_taken_up(stage, talker, spawn):
    talker.play('echo "begun $TURN"; await go; echo "done $TURN"')
    screen = Screen(spawn, "chat", "acme.talker")
    screen.expect("> ")
    screen.type("Hello\n")
    screen.expect("begun 1")
    screen.type("One more\nthing\n")
    screen.expect("once its turn has ended")
    screen.type("\x04")
    assert screen.process.wait() == 0

    screen = Screen(spawn, "chat", "--mission", 1)
    screen.expect("Hello")
    stage.signal("go")
    screen.expect("done 2")

    assert "One more\nthing" in talker.prompt(1, turn=2)


def test_line_can_be_edited_and_recalled_and_a_long_one_arrives_whole(talker, spawn):
    left, up, long = "\x1b[D", "\x1b[A", "wörd " * 1000 + "end"
    screen = Screen(spawn, "chat", "acme.talker")
    screen.expect("> ")
    screen.type("/help")
    screen.expect("> /help")
    screen.type("\r")
    screen.expect("/help is no command")

    for turn, keys in enumerate([f"Helo{left}l", f"{up} again", long], 1):
        screen.type(f"{keys}\r")
        screen.expect(f"answer {turn}")
        screen.expect("> ")
    screen.type("\x04")

    assert screen.process.wait() == 0
    assert [text for who, text in talker.said(1) if who == "person"] == [
        "Hello",
        "Hello again",
        long,
    ]
    assert screen.echoes()


def test_number_that_is_no_choice_is_sent_only_when_given_again(stage, talker, spawn):
    _, agent = talker.at_work()
    id = agent.forms.question(questions=[COLOUR, COLOUR | {"question": "And?"}], seconds=0).card_id

    _, err = spawn("inbox", id, stdin=subprocess.PIPE).communicate("3\n2\n7\n7\n")

    answers = stage.timon.cards.get(id).answer["answers"]
    assert [(each["choice"], each["text"]) for each in answers] == [("Blue", ""), (None, "7")]
    assert "There is no choice 3" in err


def test_returns_are_shown_as_cards_and_the_trace_follows_the_tasks(stage, talker, cli, spawn):
    id, agent = talker.at_work()
    agent.tasks.create(title="Add a file")
    stage.timon.tasks.block(agent.tasks.create(title="Stuck").id, reason="No key")
    stage.signal("go")
    stage.run()

    out, _ = spawn("chat", "--mission", id, stdin=subprocess.PIPE).communicate("")

    assert f"#1 Add a file (code by acme.coder): done, merged as {stage.repo.tip()[:10]}\n" in out
    assert "#2 Stuck (code): blocked\n  No key\n" in out
    assert re.search(r"(?m)^[-\d]+ [:\d]+ +2 +1 +run +acme.coder", cli.text("trace", "get", id))


def test_inbox_has_a_held_pair_until_its_command_is_run(stage, talker, cli):
    stage.timon.config.set("wake_pair_max_messages", 1)
    _, agent = talker.at_work()
    for text in "Well?", "And now?":
        agent.messages.send("acme.coder", text=text, kind="request")

    inbox = cli.text("inbox")
    cli.text(*re.search(r"`timon ([^`]+)`", inbox)[1].split())

    assert "acme.talker wrote: And now?" in inbox
    assert cli.text("inbox") == "Nothing needs you.\n"


def test_wait_says_when_no_engine_would_answer(talker, cli):
    assert "No engine is running" in cli("mission", "wait", talker.spawn(), "--seconds", 0).err


def test_chat_says_why_nobody_answers(stage, spawn):
    stage.timon.config.set("host.binaries.claude", "/no/claude")

    chat = spawn("chat", stdin=subprocess.PIPE)
    _, err = chat.communicate("Hello\n")

    assert chat.returncode == 1
    assert "npm install" in err
    assert stage.timon.missions.get(1).agent == "main"


def test_inbox_lists_what_waits_and_takes_a_plan(stage, talker, cli, spawn):
    _, agent = talker.at_work()
    parts = [{"title": "Easy\x1b[2J", "group": "simple"}, {"title": "Other"}]
    id = agent.forms.plan(title="Version 2", parts=parts, seconds=0).card_id
    stage.timon.tasks.block(stage.add("Stuck"), reason="No key")
    stage.timon.presets.save("Low cost", models=["reviewer=acme.coder"])

    listed = cli.text("inbox")
    typed = ["3", "Low cost", "", "coder=nothing", "", "full", "", "", "coder=acme.reviewer", ""]
    out, err = spawn("inbox", id, stdin=subprocess.PIPE).communicate("\n".join(typed) + "\n")

    assert all(each in listed for each in ("Version 2", "Stuck", "No key"))
    assert all(each in out for each in ("Other workstreams", "inherits the general", r"\x1b[2J"))
    assert "no backend 'nothing'" in err
    models = stage.timon.cards.get(id).answer["models"]
    assert [(each["group"], each["role"], each["backend"]) for each in models] == [
        (None, "reviewer", "acme.coder"),
        ("simple", "coder", "acme.reviewer"),
    ]
    assert cli.json("inbox")["items"] == []


@pytest.mark.needs("tmux")
def test_terminal_attaches_in_the_projects_folder(stage, spawn):
    screen = Screen(spawn, "terminal", "acme")
    try:
        screen.expect("[acme]")
        screen.type("touch here; exit\n")

        assert screen.process.wait() == 0
        assert (stage.repo.path / "here").exists()
    finally:
        stage.timon.terminals.close("acme")


IN_PIECES = (
    f"{writing('The cache is co')}await more\n{writing('ld at the sta')}await go\n"
    + written("The cache is cold at the start.")
)


def test_terminal_gets_words_as_they_are_written_and_each_once(stage, talker, spawn):
    cast_live(stage, "acme.talker", IN_PIECES)
    screen = Screen(spawn, "chat", "acme.talker")
    screen.expect("> ")
    screen.type("Why?\n")

    screen.expect("The cache is")
    stage.signal("more")
    assert screen.expect("at the") == " cold at the"
    screen.type("/cards\n")
    assert screen.expect("> ").startswith("\r\n")  # The prompt is not written over the words.
    screen.expect("is open.")
    stage.signal("go")

    rest = screen.expect("> ")
    assert "\nstart.\r\n" in rest
    assert "cache" not in rest


def test_pipe_gets_a_streamed_text_whole(stage, talker, capsys):
    cast_live(stage, "acme.talker", IN_PIECES)
    id = talker.spawn()
    feed = Feed(stage.timon, talker.missions.get(id), lambda: None)

    stage.tick_until(lambda: talker.missions.log(id).partial == "The cache is")
    feed.catch_up()
    assert "cache" not in capsys.readouterr().out
    stage.signal("more")
    stage.signal("go")
    stage.run()
    feed.catch_up()

    assert capsys.readouterr().out == "\nacme.talker\nThe cache is cold at the start.\n"


@pytest.mark.parametrize("shown", [10, 1000, 2000, 4000])
def test_no_word_of_a_clipped_text_is_printed_twice(shown):
    words = [f"<{number}>" for number in range(5000)]
    begun, whole = " ".join(words[:shown]), clip(" ".join(words), 20_000)

    printed = (begun + rest_of(whole, begun)).split()

    assert len(printed) == len(set(printed))
    assert printed[-2000:] == words[-2000:]


def test_text_that_is_not_the_one_begun_is_printed_whole():
    assert rest_of("The tests pass.", "The cache is") == "\nThe tests pass."
