"""Cards about a command: one that a backend asks leave for, and one that an agent proposes."""

import json
from typing import Annotated, Literal

from timon_core.rules.cards.cards import CardStatus, Choice, Json, Settled
from timon_core.rules.cards.who_may_ask import refusal_to_ask
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import TRUST_OF, Trust
from timon_core.rules.team.commands.forbidden import forbidden_in
from timon_core.rules.values import Text

# A terminal drops what it is sent past 4,096 bytes, until its shell starts to read.
_LONGEST_LINE = 4000
CommandLine = Annotated[str, Text(_LONGEST_LINE, r"\s*\S[^\r\n]*\s*", "a command on one line")]

ALLOW = Choice("allow", "Allow")
PASTE = Choice("paste", "Paste into a terminal")
DENY = Choice("deny", "Deny")
REFUSE = Choice("refuse", "Refuse")

SETTLED = {
    "allow": Settled("The user allows it, once. Run it now, exactly as it is."),
    "paste": Settled("The user runs it in their own terminal. Do not run it. You get no output."),
    "deny": Settled("The user does not allow it. Take another way, or say what you need."),
    "refuse": Settled("The user refuses it. Do not run it, or propose it again."),
}


@frozen(kw_only=True)
class Ruling:
    """The answer to a permission prompt, in the words that Claude Code reads."""

    behavior: Literal["allow", "deny"]
    message: str
    timed_out: bool = False


@frozen(kw_only=True)
class Terminal:
    """A tmux session. `command` attaches to it, on the machine that holds the home."""

    project: str | None
    socket: str
    session: str
    command: str


def ruling(status: CardStatus) -> Ruling:
    behavior: Literal["allow", "deny"] = "allow" if status.choice == "allow" else "deny"
    return Ruling(behavior=behavior, message=status.message, timed_out=status.timed_out)


def refusal_at_once(command: str | None, *, driven: bool) -> Ruling | None:
    if command and (found := forbidden_in(command)):
        return Ruling(behavior="deny", message=f"`{' '.join(found)}` is forbidden to every agent.")
    refusal = refusal_to_ask(driven=driven)
    return Ruling(behavior="deny", message=refusal) if refusal else None


def command_of(tool: str, arguments: Json) -> str | None:
    command = arguments.get("command")
    return command.strip() if tool == "Bash" and isinstance(command, str) else None


def headline(tool: str, arguments: Json) -> str:
    target = arguments.get("file_path") or arguments.get("url") or json.dumps(arguments)
    return command_of(tool, arguments) or f"{tool} {target}"


def can_be_typed(command: str | None) -> bool:
    """A tab or an escape would act at once, and an invisible character would hide something."""
    return bool(command and command.isprintable() and len(command.encode()) <= _LONGEST_LINE)


def check_line(command: str) -> None:
    if not can_be_typed(command):
        raise InvalidInput(
            f"{show(command)} cannot be typed into a terminal as it is.",
            f"Give at most {_LONGEST_LINE:,} bytes, with no tab or other invisible character.",
        )


def prompts(backend: str, *, driven: bool) -> bool:
    """Only Claude asks while it runs. The others' rights are fixed when they start."""
    return driven and backend == "claude"


def could_run(command: str, *, backend: str, mode: str, driven: bool) -> bool:
    asks = prompts(backend, driven=driven) and TRUST_OF[mode] > Trust.READ
    return asks and forbidden_in(command) is None
