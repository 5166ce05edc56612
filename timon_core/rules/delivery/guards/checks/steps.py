"""What following one command gives: parts of files that count, and further commands."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, normpath
from typing import Literal, NamedTuple

from timon_core.rules.delivery.guards.change import Files
from timon_core.rules.delivery.guards.selected_tests import Selection

Words = tuple[str, ...]


class Part(NamedTuple):
    """Something that decides what the check runs. It is compared with the base's of that name."""

    name: str  # As a message says it.
    paths: Sequence[str]  # Every file that could have changed it.
    value: object
    may: Literal["grow", "shrink"] | None = None  # For a list: the way that weakens nothing.
    folder: str = ""  # Tells parts of one name apart.


class Run(NamedTuple):
    command: str | Words  # A text for the shell, or one command's words.
    folder: str
    script: str = ""  # The file that holds it, to which `$0` leads.


Steps = Iterator[Part | Run | Selection]


class Site(NamedTuple):
    """The folder in which a command runs: "" at the top, and no slash at its end."""

    files: Files
    base: Files
    folder: str

    def path(self, name: str) -> str:
        path = normpath(join(self.folder, name))
        return "" if path == "." else path

    def at(self, name: str | None) -> "Site":
        return self._replace(folder=self.path(name)) if name else self

    def upward(self, *names: str) -> list[str]:
        """Where a program looks for these files, nearest first."""
        folders = self.folder.split("/") if self.folder else []
        depths = range(len(folders), -1, -1)
        return ["/".join([*folders[:depth], name]) for depth in depths for name in names]

    def nearest(self, *names: str) -> str | None:
        return next((path for path in self.upward(*names) if path in self.files), None)

    def below(self, *names: str, new: bool = False) -> list[str]:
        """A package or module that the change adds runs more tests, never fewer: it is left out."""
        start = f"{self.folder}/" if self.folder else ""
        return [
            path
            for path in self.files
            if path.endswith(names) and path.startswith(start) and basename(path) in names
            if (new or path in self.base) and "node_modules/" not in path
        ]

    def whole(self, path: str) -> Part:
        """A file that counts throughout, apart from its blank lines and comments."""
        lines = (line.strip() for line in self.files[path].splitlines())
        return Part(
            path, [path], [line for line in lines if not re.match(r"$|#(?!!)|//", line)] or [""]
        )


def part_of(path: str, name: str, value: object) -> Part:
    return Part(f"{name} in {path}", [path], value, folder=dirname(path))


def values(arguments: Sequence[str], *options: str) -> list[str]:
    """What was given for these options, as `-e x`, `-ex` or `--env=x`."""
    found = []
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        for option in options:
            if word == option:
                found.append(following)
            elif word.startswith(f"{option}=") or (len(option) == 2 and word.startswith(option)):
                found.append(word.removeprefix(option).removeprefix("="))
    return found


def value(arguments: Sequence[str], *options: str) -> str | None:
    return next(reversed(values(arguments, *options)), None)


def operands(arguments: Sequence[str], *valued: str) -> list[str]:
    """The arguments that are neither options nor the values of the `valued` ones."""
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for last, word in pairs if not word.startswith("-") and last not in valued]
