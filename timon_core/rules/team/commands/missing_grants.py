"""From a command that an agent was refused to the grant that would allow it."""

import re
from collections.abc import Sequence
from typing import Literal

from attrs import Factory

from timon_core.rules.actions import FROM_HINT, Action, Hint, action
from timon_core.rules.lazy import frozen
from timon_core.rules.team.commands import shell_syntax
from timon_core.rules.team.commands.forbidden import forbidden_in
from timon_core.rules.team.commands.grants import Rule, commands_of, everyday, only_reads
from timon_core.rules.team.commands.repository_grants import FILE, Permissions
from timon_core.rules.team.commands.shell_syntax import Words


@frozen(kw_only=True)
class Refusal:
    """A command that an agent was refused. `grant` would allow it, where any would."""

    command: str
    grant: str | None = None
    hint: str
    actions: tuple[Action, ...] = FROM_HINT


@frozen
class Holder:
    """The project or agent that a grant goes to."""

    kind: Literal["project", "agent"]
    name: str
    grants: Sequence[str]
    check: str | None = None
    setup: str | None = None
    repository: Permissions = Factory(Permissions)

    def granting(self, grants: list[str]) -> Action:
        """The call replaces its list."""
        if self.kind == "project":
            return action("projects.update", "Allow it", slug=self.name, allow=grants)
        return action("agents.update", "Allow it", name=self.name, allowed_tools=grants)


def refusal(
    line: str, backend: str, holder: Holder, *, excluded: Sequence[str] = (), free: bool = False
) -> Refusal:
    """`excluded` are the agent's excluded tools. A `free` agent needed no grant."""
    if forbidden_in(line):
        return Refusal(command=line, hint="No agent may run this.")
    parts = shell_syntax.parse(line).commands
    denials = {
        "The agent's --excluded-tools": excluded,
        f"{FILE} on the base": holder.repository.deny,
    }
    for source, tools in denials.items():
        for rule in commands_of(tools):
            if any(map(rule.covers, parts)):
                return Refusal(command=line, hint=f"{source} has {rule}, which no grant overrides.")
    if free:
        hint = "It needed no grant. A rule of its CLI, or of your settings for it, kept this out."
        return Refusal(command=line, hint=hint)
    held = everyday(may_edit=True, check=holder.check, setup=holder.setup)
    held += commands_of(holder.grants)
    held += [
        rule
        for rule in commands_of(holder.repository.allow)
        if not _is_beyond_granting(rule, backend)
    ]
    commands = (each for each in parts if not only_reads(each))
    lacking = [_narrowest(each) for each in commands if not any(r.covers(each) for r in held)]
    if not lacking:
        hint = "No grant is missing now. Its mode, its task's type or a path may have kept it out."
        return Refusal(command=line, hint=hint)
    if any(_is_beyond_granting(rule, backend) for rule in lacking):
        hint = "This cannot be granted. Put it in a script of the project's, and grant that."
        return Refusal(command=line, hint=hint)
    wanted = dict.fromkeys([*holder.grants, *map(str, lacking)])
    hint = Hint("To allow it, run {}.", holder.granting([*wanted]))
    return Refusal(command=line, grant=str(lacking[0]), hint=hint)


def _is_beyond_granting(rule: Rule, backend: str) -> bool:
    unwritable = len(rule.text) > 400 or re.search(r"[()`\r\n]", rule.text) is not None
    return unwritable or (backend == "copilot" and rule.opens_everything)


def _narrowest(command: Words) -> Rule:
    """The program with its subcommand: `cargo test`, `uv run pytest`, `python -m pytest`."""
    size = 1
    while size < min(len(command), 3):
        is_subcommand = size == 1 and re.fullmatch(r"[a-z][\w:-]*", command[1])
        if not is_subcommand and not Rule(command[:size]).opens_everything:
            break
        size += 1
    return Rule(command[:size])
