"""From the words typed to the one command that they name."""

import importlib
from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from timon_cli import calls, command_lists
from timon_cli.commands import COMMANDS, OWN_WORDS, PROGRAMS, with_plugins
from timon_cli.flags import add_flags
from timon_cli.parser import Parser
from timon_cli.terminal import say, say_json
from timon_core import Timon

_HELP = {"-h", "--help"}


class Command(NamedTuple):
    parser: Parser
    execute: Callable[..., int]


def prepare(words: list[str], *, as_json: bool) -> Callable[[], int]:
    """Import and parse all that the command needs, and nothing else. Nothing acts yet."""
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    if words == ["--version"]:
        return partial(_version, as_json=as_json)
    name, rest = split(words or ["status"])
    wants_help = not _HELP.isdisjoint(takewhile("--".__ne__, rest))

    command = command_named(name)
    if command is None:
        if wants_help and set(rest) - _HELP == {"--all"}:
            return partial(_print, command_lists.everything(name))
        if rest and rest[0] in _HELP:
            return partial(_print, command_lists.overview(name))
        raise command_lists.unknown(name, rest)
    if wants_help:
        return partial(_print, command.parser.format_help())
    return partial(command.execute, command.parser.read(rest), as_json=as_json)


def command_named(name: str) -> Command | None:
    if name in PROGRAMS or name in OWN_WORDS:
        module = OWN_WORDS.get(name) or PROGRAMS[name].module
        program = importlib.import_module(f"timon_cli.{module}")
        parser = Parser(name, command_lists.summary(name))
        program.add_flags(parser)
        return Command(parser, program.execute)
    if target := COMMANDS.get(name) or with_plugins().get(name):
        operation = Timon.operation(target)
        parser = Parser(name, operation.description)
        add_flags(parser, operation)
        return Command(parser, partial(calls.execute, name, operation))
    return None


def split(words: list[str]) -> tuple[str, list[str]]:
    """The longest command or group of commands that the words start with, and the rest."""
    name, rest = split_by(words, COMMANDS)
    return (name, rest) if name in COMMANDS or name in PROGRAMS else split_by(words, with_plugins())


def split_by(words: list[str], commands: Iterable[str]) -> tuple[str, list[str]]:
    names = [f"{name} " for name in (*commands, *PROGRAMS)]
    taken = 0
    while taken < len(words):
        start = " ".join(words[: taken + 1]) + " "
        if not any(name.startswith(start) for name in names):
            break
        taken += 1
    return " ".join(words[:taken]), words[taken:]


def _print(text: str) -> int:
    say(text.rstrip())
    return 0


def _version(*, as_json: bool) -> int:
    from importlib.metadata import version

    if as_json:
        say_json({"version": version("timon")})
    else:
        say(f"timon {version('timon')}")
    return 0
