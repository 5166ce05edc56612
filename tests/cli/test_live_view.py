import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.kit import billing
from tests.kit.screen import screen
from tests.kit.server import timon_serve
from timon_cli.live_view import drawing
from timon_cli.live_view.rows import Glance, Row
from timon_cli.terminal import Styled

NOW = datetime(2030, 1, 1, tzinfo=UTC)
SLOW = "await go; echo work > work.txt"
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
in_tmux = pytest.mark.needs("tmux")


@pytest.fixture
def terminal(stage):
    with screen() as opened:
        yield opened


def drawn(title="Add paging", *, count=1, width=100, height=24, colour=False, **more):
    since = NOW - timedelta(seconds=75)
    row = Row(7, title, Styled("coding", "cyan"), "acme.coder has it.", "$0.42", True, since)
    glance = Glance(NOW, [row] * count, count, [Styled(f"{count} working")])
    sizes = {"width": width, "height": height}
    return drawing.lines(glance, now=NOW, notes=[], colour=colour, **sizes, **more)


@pytest.mark.parametrize(
    ("width", "row"),
    [
        (79, "#7 Add paging coding 1:15 $0.42 acme.coder has it."),
        (45, "#7 Add paging coding 1:15 $0.42"),
        (32, "#7 Add paging coding 1:15"),
        (25, "#7 Add paging coding"),
        (12, "#7 Add p…"),
    ],
)
def test_columns_give_way_to_the_title(width, row):
    assert drawn(width=width)[1].split()[1:] == row.split()


def test_chains_that_do_not_fit_are_counted():
    assert drawn(count=500)[-2:] == ["  and 492 more", "500 working"]
    assert drawn(count=500, height=5) == ["500 working"]


@settings(max_examples=60)
@given(st.text(), st.integers(1, 200), st.integers(2, 60))
def test_any_title_fits_any_terminal(title, width, height):
    lines = drawn(title, count=30, width=width, height=height)

    assert len(lines) < height
    assert max(map(cell_len, lines)) <= width
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", "".join(lines))


def test_markup_and_escape_sequences_stay_text():
    row = drawn("[red]a[/b] :x: \x1b]0;t\x07\x1b[2J\nb", colour=True)[1]

    assert r"[red]a[/b] :x: \x1b]0;t\x07\x1b[2J b" in row
    assert "\x1b" not in COLOUR.sub("", row)


def test_a_terminal_without_unicode_gets_ascii():
    assert "".join(drawn("Long " * 40, unicode=False)).isascii()


@pytest.mark.parametrize(
    ("seconds", "text"), [(-1, "0:00"), (61, "1:01"), (3661, "1:01:01"), (3 * 86400, "3 days")]
)
def test_times_read_like_a_clock(seconds, text):
    assert drawing.clock(timedelta(seconds=seconds)) == text


@pytest.mark.parametrize(
    ("flags", "variables", "redraws", "has_colour"),
    [
        ([], {"TERM": "xterm", "NO_COLOR": "1"}, True, False),
        ([], {"TERM": "dumb"}, False, False),
        (["--plain"], {"TERM": "xterm"}, False, True),
    ],
)
def test_what_a_terminal_is_sent(stage, on_terminal, flags, variables, redraws, has_colour):
    stage.cast("worker", "true")
    stage.add(type="chore")

    printed = on_terminal("run", "--until-idle", *flags, **variables)

    assert ("\x1b" in COLOUR.sub("", printed)) == redraws
    assert bool(COLOUR.search(printed)) == has_colour
    assert ("#1 started" in printed) != redraws


def test_a_run_in_a_pipe_does_not_load_rich():
    code = "import sys, timon_cli.main as m; m.main(['run', '--until-idle']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert ("timon_cli.progress" in loaded, "rich" in loaded) == (True, False)


@in_tmux
def test_a_chain_is_followed_to_its_landing_and_only_the_summary_stays(stage, terminal):
    billing.cast_billed_coder(stage, read=10, written=5, cost=0.42)
    stage.cast("reviewer", "await go; close verdict=approved")
    stage.add("Add [bold]paging")
    terminal.type("timon run --until-idle; echo code=$?")

    row = r"#1  Add \[bold\]paging  reviewing  0:\d\d  \$0\.42.*acme.reviewer has it"
    terminal.until(lambda text: re.search(row, text) and re.search(r"\$0\.42.* this run", text))
    stage.signal("go")

    ended = terminal.showing("code=0")
    assert "#1 landed on main" in ended
    assert re.search(r"Landed\n  #1 .*Add \[bold\]paging", ended)
    assert not re.search("STAGE|working|reviewing", ended)


@in_tmux
def test_resizing_leaves_no_copy_and_ctrl_c_restores_the_terminal(stage, terminal):
    stage.cast("coder", SLOW)
    stage.add("A title that is long enough to wrap")
    for _ in range(20):
        stage.add("Later", depends_on=[1])
    # Below a view at its top, tmux keeps the empty rows and wraps the view into its history.
    terminal.type("seq 30; stty -g; timon run")
    terminal.showing("coding", "and 10 more", "1 working, 20 waiting")

    terminal.press("Enter")
    terminal.resize(56, 30)
    narrow = terminal.until(lambda text: "NOW" not in text and "20 waiting" in text)
    assert narrow.count("STAGE") == narrow.count("1 working") == 1
    terminal.resize(100, 12)
    short = terminal.showing("and 19 more", "NOW")
    assert short.count("STAGE") == short.count("1 working") == 1

    terminal.press("C-c")
    terminal.showing("Agents and checks go on")
    terminal.type("echo code=$?; stty -g; echo end$?")
    ended = terminal.showing("code=130", "end0")
    before, after = re.findall(r"(?:[0-9a-f]+:){20,}[0-9a-f]+", ended.replace("\n$", " "))
    assert before == after
    assert "Still running" in ended
    assert "STAGE" not in ended


@in_tmux
def test_ctrl_z_gives_the_shell_its_terminal_until_fg(stage, terminal):
    stage.cast("coder", SLOW)
    stage.add()
    terminal.type("timon run")
    terminal.showing("coding")

    terminal.press("C-z")
    assert "STAGE" not in terminal.showing("Stopped")
    terminal.type("bg")
    stage.signal("go")
    assert "working" not in terminal.showing("$ bg", "landed on main").partition("Stopped")[2]
    terminal.type("fg")

    terminal.showing("0 working, 1 landed")


@in_tmux
@pytest.mark.parametrize("over_http", [False, True])
def test_it_follows_the_engine_of_a_server(stage, home, terminal, over_http):
    stage.cast("coder", SLOW)
    stage.add("Add paging")
    with timon_serve(home) as server:
        there = f"TIMON_HOME=/nowhere TIMON_URL={server.url} TIMON_TOKEN={server.token}"
        terminal.type(f"{there * over_http} timon run")

        terminal.until(lambda text: re.search(r"#1  Add paging  coding  0:\d\d", text))
        stage.signal("go")

        terminal.showing("follows its progress", "#1 landed on main", "0 working", "1 landed,")
