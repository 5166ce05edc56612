import re

from timon_cli.command_groups import EVERYDAY, GROUPS
from timon_cli.commands import COMMANDS, PROGRAMS

NAMES = [*COMMANDS, *PROGRAMS]
FIRST_WORDS = {name.split()[0] for name in NAMES}


def test_help_fits_one_screen_with_the_everyday_commands_first(cli):
    lines = cli.text("--help").splitlines()

    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    everyday = lines[lines.index("Everyday commands:") : lines.index("More commands:")]
    assert {"task create", "run", "status"} <= {line[:13].strip() for line in everyday}


def test_every_command_has_one_place_in_the_help(cli):
    grouped = " ".join(GROUPS.values()).split()
    placed = [*grouped, *(name for name in EVERYDAY if name in FIRST_WORDS)]

    assert sorted(placed) == sorted(FIRST_WORDS), "Give it a place in command_groups.py."
    assert set(re.findall(r"[\w-]+", cli.text("--help"))) >= FIRST_WORDS


def test_all_gives_a_line_for_each_command(cli):
    def listed(*words):
        return [line.split("  ")[1] for line in cli.text(*words).splitlines()]

    assert listed("--help", "--all") == listed("help", "--all") == sorted(NAMES)
    assert listed("budget", "--help", "--all") == sorted(n for n in NAMES if n[:7] == "budget ")
