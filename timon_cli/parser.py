"""argparse, made to raise errors like any other of Timon's."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

from timon_cli.errors import UsageError
from timon_core.rules.errors import show

Options = dict[str, Any]

_BARE = "bare_word"


class Parser(argparse.ArgumentParser):
    """Reads one command. An option that was not typed is left out, so the core's default holds."""

    def __init__(self, name: str, description: str) -> None:
        super().__init__(
            prog=f"timon {name}",
            description=description,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
            add_help=False,
            epilog="--json prints the result as JSON, and nothing else.",
        )
        self._values: dict[str, Sequence[str]] = {}
        self._either_way: str | None = None

    def add_word_or_flag(self, name: str, doc: str) -> None:
        """A required value, which may be typed bare or after its flag."""
        self._either_way = name
        self.add_argument(_BARE, nargs="?", metavar=name.upper(), help=f"{doc} Required.")
        self.add_argument(f"--{name}", help=f"The same as a flag, in place of {name.upper()}.")

    def suggest(self, name: str, values: Sequence[str]) -> None:
        """Values to complete. Unlike with `choices`, it is for the core to refuse others."""
        self._values[name] = values

    def words_after(self, typed: list[str], start: str) -> list[str]:
        """What may follow the words typed, for a shell to complete."""
        flags = self._option_string_actions
        if typed and (flag := flags.get(typed[-1])) and flag.nargs != 0:
            return list(flag.choices or self._values.get(flag.dest, ()))
        if start.startswith("-"):
            return [*flags, "--json", "--help"]
        bare = self._get_positional_actions()[len(typed) :][:1]
        return [word for each in bare for word in each.choices or self._values.get(each.dest, ())]

    def explained(self) -> Iterator[tuple[str, str]]:
        """Each argument and its help, in Markdown. argparse's own layout varies by release."""
        for each in self._actions:
            choices = "|".join(each.choices or ())
            value = "" if each.nargs == 0 else each.metavar or choices or each.dest.upper()
            words = f"{', '.join(each.option_strings)} {value}".strip()
            yield f"`{words}`{', required' * _is_required(each)}", (each.help or "") % vars(each)

    def read(self, words: list[str]) -> Options:
        options, unknown = self.parse_known_args(self._attach_values(words))
        if unknown and unknown[0][:1].isalpha():
            raise UsageError(
                f"`{self.prog}`: it does not take {show(unknown[0])}.",
                f"Put quotes round text that has spaces, or see `{self.prog} --help`.",
            )
        given, name = vars(options), self._either_way
        if unknown:
            lacks = name and not given.keys() & {name, _BARE}
            cure = f" A {name} that starts with a dash goes last, after --." if lacks else ""
            self.error(f"it does not take {show(unknown[0])}", unknown[0].partition("=")[0], cure)
        if name:
            given[name] = self._given_once(name, given.pop(_BARE, None), given.get(name))
        return given

    def error(self, message: str, word: str = "", cure: str = "") -> NoReturn:
        flag = word.startswith("-") and nearest(word, self._option_string_actions)
        hint = f"Did you mean {flag}?" if flag else f"See `{self.prog} --help`."
        raise UsageError(f"`{self.prog}`: {message}.", hint + cure)

    def _given_once(self, name: str, bare: str | None, flagged: str | None) -> str:
        if bare is not None and flagged is not None:
            raise UsageError(
                f"`{self.prog}`: it has two {name}s, {show(bare)} and --{name} {show(flagged)}.",
                "Give one of them, with quotes round it if it has spaces.",
            )
        if (value := flagged if bare is None else bare) is None:
            raise UsageError(
                f"`{self.prog}`: it needs a {name}.",
                f"Give one in quotes, or see `{self.prog} --help`.",
            )
        return value

    def _attach_values(self, words: list[str]) -> list[str]:
        """argparse would take the value in `--title "-v is broken"` for a flag."""
        flags = self._option_string_actions
        attached: list[str] = []
        for word in words:
            before = flags.get(attached[-1]) if attached else None
            if before and before.nargs != 0 and word not in flags and word != "--":
                attached[-1] += f"={word}"
            else:
                attached.append(word)
        return attached


def _is_required(argument: argparse.Action) -> bool:
    return argument.required and argument.nargs != "*"


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:100].lower(), list(known), n=1, cutoff=0.7)), None)
