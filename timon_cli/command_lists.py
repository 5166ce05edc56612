"""Finding one's way: the lists of commands, and the nearest one to a slip."""

from timon_cli.commands import COMMANDS, PROGRAMS, with_plugins
from timon_cli.errors import UsageError
from timon_cli.parser import nearest
from timon_core import Timon
from timon_core.rules.errors import show

_ABOUT = "Timon runs coding agents from a Kanban and lands their work."
_EVERYWHERE = """\
`timon` alone shows how things stand, and `timon --version` the release.
Every command takes --help, and --json for scripts.
`timon --help --all` lists them all, with a line about each."""
_SYNONYMS = (
    ("delete", "remove", "rm", "revoke"),
    ("create", "add", "put", "new"),
    ("get", "show", "info", "status"),
    ("list", "ls"),
    ("update", "edit", "put"),
)


def overview(group: str) -> str:
    """The help of a group of commands. The empty group holds them all."""
    if not group:
        return _front_page()
    rows = {word: summary(f"{group} {word}") for word in words_after(group)}
    return f"usage: timon {group} COMMAND ...\n\n{_table(rows)}"


def everything(group: str) -> str:
    """A line for each command, however deep, to read or to search."""
    names = sorted({*PROGRAMS, *with_plugins()})
    return _table({name: summary(name) for name in names if name.startswith(f"{group} ".lstrip())})


def _front_page() -> str:
    from textwrap import fill

    from timon_cli.command_groups import EVERYDAY, GROUPS

    known = words_after("")
    everyday = {name: text for name, text in EVERYDAY.items() if name.split()[0] in known}
    groups = {name: words.split() for name, words in GROUPS.items()}
    own = {name.split()[0] for name in (*PROGRAMS, *COMMANDS)}
    groups["Plugins"] = [word for word in known if word not in own]
    width = max(map(len, [*everyday, *groups]))
    others = "\n".join(
        fill(
            ", ".join(words),
            width=80,
            initial_indent=f"  {name:{width}}  ",
            subsequent_indent=" " * (width + 4),
            break_on_hyphens=False,
        )
        for name, words in groups.items()
        if words
    )
    parts = f"Everyday commands:\n{_table(everyday)}", f"More commands:\n{others}"
    return "\n\n".join(["usage: timon COMMAND ...", _ABOUT, *parts, _EVERYWHERE])


def _table(rows: dict[str, str]) -> str:
    width = max(map(len, rows))
    return "\n".join(f"  {name:{width}}  {text}" for name, text in rows.items())


def unknown(group: str, rest: list[str]) -> UsageError:
    prefix = f"timon {group}".strip()
    choices = f"Use one of {', '.join(words_after(group))}. See `{prefix} --help`."
    if not rest:
        return UsageError(f"`{prefix}` needs a command.", choices)
    message = f"`{prefix}` has no command {show(rest[0])}."
    alike = next((words for words in _SYNONYMS if rest[0] in words), ())
    meant = next((word for word in alike if word in words_after(group)), None)
    if word := meant or nearest(rest[0], words_after(group)):
        return UsageError(message, f"Did you mean `{prefix} {word}`?")
    if name := next((name for name in COMMANDS if name.endswith(f" {rest[0]}") and not group), ""):
        return UsageError(message, f"Did you mean `timon {name}`?")
    return UsageError(message, choices)


def words_after(group: str) -> list[str]:
    start = group.split()
    names = (name.split() for name in (*PROGRAMS, *with_plugins()))
    following = (words[len(start)] for words in names if words[:-1][: len(start)] == start)
    return list(dict.fromkeys(following))


def summary(name: str) -> str:
    if name in PROGRAMS:
        return PROGRAMS[name].summary
    if target := COMMANDS.get(name) or with_plugins().get(name):
        return Timon.operation(target).summary
    return ", ".join(words_after(name))
