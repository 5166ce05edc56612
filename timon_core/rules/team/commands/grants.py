"""Which commands an agent may run when nobody is there to ask."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from timon_core.rules.lazy import frozen
from timon_core.rules.team.commands import forbidden, shell_syntax
from timon_core.rules.team.commands.shell_syntax import Words

_READING = """
    cd pwd ls cat head tail wc grep rg find sort uniq cut tr diff cmp stat file du which
    basename dirname echo printf test true false date sleep
""".split()  # noqa: SIM905
_GIT_READING = """
    status diff log show blame grep shortlog describe ls-files ls-tree cat-file rev-parse rev-list
    merge-base
""".split()  # noqa: SIM905
# No push, and no stash, which every worktree shares.
_GIT_EDITING = """
    add rm mv commit restore checkout switch branch merge rebase cherry-pick revert reset apply
""".split()  # noqa: SIM905
_TIMON = """
    task worktree project-todo series mission spawn message notify memory docs
""".split()  # noqa: SIM905
_FOR_EDITING = ("mkdir", "touch", "npm run", "npx tsc")
# How each package manager runs a project's own tools and scripts.
_RUNS_WITH = {
    **{name: (f"{name} run",) for name in ("uv", "poetry", "pdm", "hatch", "pipenv", "pixi")},
    **{name: (f"{name} run", f"{name} test") for name in ("npm", "pnpm", "yarn", "bun")},
    "npx": ("npm run", "npm test"),
    "bundle": ("bundle exec",),
}

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|ruby|perl|php|lua|pwsh|powershell|[gm]?awk|eval|source|\.)"
    r"[\d.]*"
)
_RUNNERS = """
    npx,npm,pnpm,pnpx,yarn,bun,bunx,uv,uvx,pipx,poetry,npm exec,pnpm exec,pnpm dlx,yarn dlx,bun x
    ,uv run,pipx run,poetry run,bundle exec
"""
_BARE_RUNNERS = {tuple(runner.split()) for runner in _RUNNERS.split(",")}
# With these, a command that only reads would write, or run another.
_NOT_READING = {"find": r"-(exec|execdir|ok|okdir|delete|fprint.*|fls)", "rg": r"--pre(=.*)?"}
_REDIRECTS_PROGRAMS = re.compile(r"PATH|BASH_ENV|LD_.*|GIT_(?!EDITOR$|PAGER$).*")


@frozen
class Rule:
    """A command's first words, in which `*` is any text. Unless it is `exact`, more may follow."""

    words: Words
    exact: bool = False

    @classmethod
    def of(cls, grant: str) -> "Rule":
        """From `Bash(npm test:*)`, or `Bash(npm test)` for that command alone."""
        text = grant.removeprefix("Bash(").removesuffix(")")
        command = re.sub(r"(^|[: ])\*$", "", text)
        return cls(next(iter(shell_syntax.parse(command).commands), ()), exact=command == text)

    def __str__(self) -> str:
        return f"Bash({self.text}{'' if self.exact else ':*'})" if self.words else "Bash(*)"

    @property
    def text(self) -> str:
        return " ".join(word if re.fullmatch(r"\S+", word) else f"'{word}'" for word in self.words)

    @property
    def pattern(self) -> str:
        return self.text if self.exact else f"{self.text} *".lstrip()

    def covers(self, command: Words) -> bool:
        if any("*" in word for word in self.words):
            pattern, line = re.sub(r"[?[]", r"[\g<0>]", " ".join(self.words)), " ".join(command)
            return fnmatchcase(f"{line} ", f"{pattern} {'' if self.exact else '*'}")
        return self.words == (command if self.exact else command[: len(self.words)])

    @property
    def opens_everything(self) -> bool:
        """A shell, an interpreter, a bare package runner, or more of git or timon than is usual."""
        program, *rest = self.words or ("sh",)
        program = posixpath.basename(program)
        if "*" in program:
            return True
        if program in ("git", "timon"):
            usual = _TIMON if program == "timon" else _GIT_READING + _GIT_EDITING
            return not rest or rest[0] not in usual
        operands = (program, *(word for word in rest if not word.startswith("-")))
        return _runs_anything(program) or any(
            operands[: len(runner)] == runner
            and (len(operands) == len(runner) or _runs_anything(operands[len(runner)]))
            for runner in _BARE_RUNNERS
        )


def _runs_anything(program: str) -> bool:
    return program in (*forbidden.SHELLS, *forbidden.WRAPPERS) or bool(
        _INTERPRETER.fullmatch(program)
    )


READING = tuple(Rule((program,)) for program in _READING)
FORBIDDEN = (
    *(Rule(words) for words in forbidden.PREFIXES),
    *(Rule(words, exact=True) for words in forbidden.WIPES),
)


def commands_of(grants: Iterable[str]) -> list[Rule]:
    """Leaves out what names another tool, such as `WebFetch`."""
    return [Rule.of(grant) for grant in grants if grant.startswith("Bash(")]


def everyday(
    *, may_edit: bool, check: str | None, setup: str | None = None, read_only: bool = False
) -> list[Rule]:
    """What any task needs beyond reading: git, the board, and each part of the project's check.

    Unless its role is `read_only`, also each part of the set-up, and the runners of both.
    """
    git = _GIT_READING + _GIT_EDITING * may_edit
    rules = [Rule(("git", verb)) for verb in git] + [Rule(("timon", noun)) for noun in _TIMON]
    rules += [Rule(tuple(command.split())) for command in _FOR_EDITING * may_edit]
    scripts = filter(None, [check] if read_only else [check, setup])
    for command in (each for script in scripts for each in shell_syntax.parse(script).commands):
        # `python -m pytest` may take more arguments. A bare `python` may not.
        bare = Rule(command).opens_everything and all(word[:1] == "-" for word in command[1:])
        rules.append(Rule(command, exact=bare))
        if not read_only:
            rules += [Rule(tuple(runner.split())) for runner in _RUNS_WITH.get(command[0], ())]
    return [*dict.fromkeys(rules)]


@frozen(kw_only=True)
class Policy:
    """Judges a line of shell for a CLI whose own flags cannot. With no `rules`, all is allowed."""

    rules: tuple[Rule, ...] | None
    folders: tuple[str, ...] = ()  # It may read in these. It works in the first.
    may_write: bool = False
    excluded: tuple[Rule, ...] = ()

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Policy":
        """From the JSON of its fields."""
        rules: dict[str, Any] = {
            key: tuple(Rule(tuple(rule["words"]), rule["exact"]) for rule in stored[key])
            for key in ("rules", "excluded")
            if stored[key] is not None
        }
        return cls(**stored | rules)

    def objection(self, line: str) -> str | None:
        if found := forbidden.forbidden_in(line):
            return f"`{' '.join(found)}` is forbidden to every agent."
        script = shell_syntax.parse(line)
        for command in script.commands:
            if any(rule.covers(command) for rule in self.excluded):
                return f"`{' '.join(command)}` is excluded for this agent."
        if self.rules is None:
            return None
        if not script.understood:
            return "That line of shell could not be read. Write it more simply."
        for name in filter(_REDIRECTS_PROGRAMS.fullmatch, script.assigned):
            return f"Setting {name} is not allowed."
        for file in script.written:
            if file != "/dev/null" and not (self.may_write and self._holds(file, self.folders[:1])):
                return f"Writing to {file} is not allowed."
        named = list(script.read)
        rules = [Rule(_without_pager_flag(rule.words), rule.exact) for rule in self.rules]
        for command in map(_without_pager_flag, script.commands):
            if only_reads(command) or command[0] in _FOR_EDITING:
                named += _paths_of(command)
            if not only_reads(command) and not any(rule.covers(command) for rule in rules):
                return f"`{' '.join(command)}` is not among the commands that you may run."
        for path in named:
            if path != "/dev/null" and not self._holds(path, self.folders):
                return f"{path} is outside your folder."
        return None

    def _holds(self, path: str, folders: Sequence[str]) -> bool:
        if path.startswith(("~", "$HOME", "${HOME")):
            return False
        full = posixpath.normpath(posixpath.join(self.folders[0], path))
        return any(f"{full}/".startswith(f"{folder}/") for folder in folders)


def _without_pager_flag(command: Words) -> Words:
    """Copilot's own prompt tells its model always to write `git --no-pager`."""
    return ("git", *command[2:]) if command[:2] == ("git", "--no-pager") else command


def only_reads(command: Words) -> bool:
    if command[:2] == ("sed", "-n"):
        return len(command) > 2 and re.fullmatch(r"[\d,$]+p", command[2]) is not None
    risky = _NOT_READING.get(command[0])
    return command[0] in _READING and not (risky and any(re.fullmatch(risky, w) for w in command))


def _paths_of(command: Words) -> list[str]:
    operands = [word for word in command[1:] if not word.startswith("-")]
    if command[0] in ("echo", "printf", "tr", "cut"):
        return []
    return operands[1:] if command[0] in ("grep", "rg") else operands
