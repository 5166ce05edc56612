"""Commands that no agent may run, in any mode. This prevents slips; it is no security boundary."""

import posixpath
import re

from timon_core.rules.team.commands import shell_syntax
from timon_core.rules.team.commands.shell_syntax import Words

PREFIXES: tuple[Words, ...] = (
    ("sudo",),
    ("shutdown",),
    ("reboot",),
    ("mkfs",),
    ("systemctl",),
    ("timon", "service"),
    ("timon", "update"),
    ("timon", "daemon"),
    ("timon", "app", "restart"),
)
# For the CLIs that can only match text.
WIPES: tuple[Words, ...] = tuple(
    ("rm", flags, target) for flags in ("-rf", "-fr", "-r") for target in ("/", "~", "~/")
)
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "csh", "tcsh")
# These run the command that follows their own arguments.
WRAPPERS = ("env", "command", "exec", "nohup", "nice", "time", "timeout", "xargs", "setsid")

_WRAPPER_ARGUMENT = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?", re.DOTALL)
_RECURSIVE = re.compile(r"-(?=\w*[rR])\w+|--recursive")
_DEEPEST = 8


def forbidden_in(line: str, depth: int = 0) -> Words | None:
    """The first forbidden command of a line of shell, also behind a path, a wrapper or `sh -c`."""
    for command in shell_syntax.parse(line).commands:
        program, *rest = _unwrapped(command)
        if _is_forbidden(program, rest):
            return command
        if program in (*SHELLS, "eval") and depth < _DEEPEST:
            inner = " ".join(word for word in rest if not word.startswith("-"))
            if found := forbidden_in(inner, depth + 1):
                return found
    return None


def _unwrapped(command: Words) -> Words:
    start = 0
    if command[:2] != ("command", "-v"):
        while start < len(command) and (
            posixpath.basename(command[start]) in WRAPPERS
            or (start and _WRAPPER_ARGUMENT.fullmatch(command[start]))
        ):
            start += 1
    program, *rest = command[start:] or ("",)
    return (posixpath.basename(program), *rest)


def _is_forbidden(program: str, arguments: list[str]) -> bool:
    operands = [word for word in arguments if not word.startswith("-")]
    if program == "rm":
        recursive = any(map(_RECURSIVE.fullmatch, arguments))
        return recursive and any(map(_is_root_or_home, operands))
    words = (program.partition(".")[0], *operands)  # Also mkfs.ext4.
    return any(words[: len(prefix)] == prefix for prefix in PREFIXES)


def _is_root_or_home(path: str) -> bool:
    return re.fullmatch(r"(/|~|\$HOME|\$\{HOME\})(/|\.)*\*?", path) is not None
