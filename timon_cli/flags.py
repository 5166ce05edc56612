"""An operation's parameters as flags and bare words, and what was typed as its arguments."""

import argparse
import json
import os
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import attrs

from timon_cli.commands import BARE_WORD, ONE_PROJECT, SHORT_FLAGS
from timon_cli.current_project import lists_projects, project_parameter
from timon_cli.errors import UsageError
from timon_cli.files import read_attachments, read_text
from timon_cli.parser import Options, Parser
from timon_cli.secret_input import read_pairs, read_value
from timon_core import InvalidInput
from timon_core.foundation.json_values import is_concealed
from timon_core.foundation.operation import Operation, Parameter
from timon_core.rules.board.attachments import NewFile, NewFiles
from timon_core.rules.errors import show
from timon_core.rules.values import Folder, Id, Pairs, Prose

_LONG_TEXT: int = get_args(Prose)[1].longest
_PLACEHOLDERS = (
    (Id, "ID"),
    (Folder, "DIR"),
    (NewFile, "FILE"),
    (datetime, "TIME"),
    (Pairs, "NAME[=VALUE]"),
)


def add_flags(parser: Parser, operation: Operation) -> None:
    from_folder = project_parameter(operation)
    for parameter in operation.parameters.values():
        if get_origin(hint := _item(parameter.hint)) is Literal:
            parser.suggest(parameter.name, get_args(hint))
        if parameter.positional:
            _add_word(parser, parameter, optional=parameter is from_folder)
        elif parameter.name == BARE_WORD.get(operation.name):
            parser.add_word_or_flag(parameter.name, _help(parameter))
        elif parameter is from_folder:
            _add_project(parser, parameter, operation)
        else:
            _add_flag(parser, parameter)
    if fields := _clearable(operation):
        doc = f"Empty a field: {', '.join(fields)}. Repeatable."
        parser.add_argument("--clear", action="append", metavar="FIELD", help=doc)
        parser.suggest("clear", fields)
    if can_be_followed(operation):
        parser.add_argument("--follow", action="store_true", help="Go on until no more can come.")


def can_be_followed(operation: Operation) -> bool:
    return "follow_cursor" in getattr(operation.result, "__annotations__", ())


def _add_word(parser: Parser, parameter: Parameter, *, optional: bool) -> None:
    doc = _help(parameter) + " By default, the one that holds the current folder." * optional
    shape: Options = {}
    if _is_list(parameter.hint):
        shape["nargs"] = "+" if parameter.required else "*"
    elif optional or not parameter.required:
        shape["nargs"] = "?"
    parser.add_argument(parameter.name, metavar=parameter.name.upper(), help=doc, **shape)


def _add_project(parser: Parser, parameter: Parameter, operation: Operation) -> None:
    either = parser.add_mutually_exclusive_group()
    doc = f"{_help(parameter)} In a project's folder, that project."
    either.add_argument("--project", metavar="SLUG", help=doc)
    if operation.name in ONE_PROJECT:
        return
    either.add_argument(
        "--all-projects" if lists_projects(operation) else "--no-project",
        dest="anywhere",
        action="store_true",
        help="Take no project from the current folder.",
    )


def _add_flag(parser: Parser, parameter: Parameter) -> None:
    flag, doc = _flag(parameter.name), _help(parameter)
    if parameter.hint is bool:
        switch = argparse.BooleanOptionalAction
        parser.add_argument(flag, action=switch, required=parameter.required, help=doc)
    elif is_concealed(parameter.hint):
        if not parameter.required:
            doc = f"Read the {parameter.name} from standard input."
            parser.add_argument(f"{flag}-stdin", action="store_true", help=doc)
    elif _is_long_text(parameter):
        either = parser.add_mutually_exclusive_group(required=parameter.required)
        either.add_argument(flag, metavar="TEXT", help=doc)
        either.add_argument(
            f"{flag}-file", metavar="FILE", help="The same from a file; - is stdin."
        )
    else:
        short = SHORT_FLAGS.get(parameter.name)
        parser.add_argument(
            *([_flag(short), flag] if short else [flag]),
            dest=parameter.name,
            action="append" if _is_list(parameter.hint) or parameter.hint == Pairs else "store",
            metavar=_placeholder(parameter),
            required=parameter.required,
            help=doc,
        )


def _placeholder(parameter: Parameter) -> str:
    hint = _item(parameter.hint)
    for known, word in _PLACEHOLDERS:
        if hint == known:
            return word
    if _is_object(hint):
        return "JSON"
    return "N" if _bare(hint) is int else parameter.name.rpartition("_")[2].upper()


def _help(parameter: Parameter) -> str:
    parts = [parameter.doc]
    if get_origin(hint := _item(parameter.hint)) is Literal:
        parts += [f"One of {', '.join(get_args(hint))}."]
    if parameter.default:
        parts += [f"Default: {parameter.default}."]
    if _is_list(parameter.hint) and not parameter.positional:
        parts += ["Repeatable."]
    if parameter.hint == Pairs:
        parts += ["Repeatable. A bare name takes its value from a line of standard input."]
    return " ".join(parts).replace("%", "%%")


def arguments_from(options: Options, operation: Operation) -> dict[str, Any]:
    """What does not look like its type goes on as text, for the core to refuse in its own words."""
    arguments: dict[str, Any] = {}
    for name, parameter in operation.parameters.items():
        if _is_long_text(parameter) and f"{name}_file" in options:
            arguments[name] = read_text(options[f"{name}_file"], _LONG_TEXT)
        elif is_concealed(parameter.hint) and (parameter.required or f"{name}_stdin" in options):
            arguments[name] = read_value(name.capitalize())
        elif name in options and parameter.hint == Pairs:
            arguments[name] = read_pairs(options[name])
        elif name in options and parameter.hint == NewFiles:
            arguments[name] = read_attachments(options[name])
        elif name in options and _is_list(parameter.hint):
            arguments[name] = [_value(word, _item(parameter.hint)) for word in options[name]]
        elif name in options:
            arguments[name] = _value(options[name], parameter.hint)
    for field in options.get("clear", ()):
        name = field.replace("-", "_")
        if name not in operation.parameters:
            name = next((full for full, short in SHORT_FLAGS.items() if short == name), name)
        if name not in (fields := _clearable(operation)):
            raise UsageError(
                f"{show(field)} cannot be cleared.", f"Use one of {', '.join(fields)}."
            )
        if arguments.get(name) is not None:
            raise UsageError(f"{name} is both set and cleared.", "Leave one of the two out.")
        arguments[name] = None
    return arguments


def _value(word: Any, hint: Any) -> Any:
    if _bare(hint) is int:
        digits = word.strip().removeprefix("#" if hint == Id else "")
        return int(digits) if re.fullmatch(r"-?[0-9]{1,30}", digits) else word
    if _is_object(hint):
        try:
            return json.loads(word)
        except (ValueError, RecursionError) as error:
            cure = "Give a JSON object, in single quotes for the shell."
            raise InvalidInput(f"{show(word)} is not JSON: {error}.", cure) from None
    if hint == Folder and word.strip():
        if os.environ.get("TIMON_URL") and Path(word).is_absolute():
            return word  # It is the server's, where this machine's links mean nothing.
        try:
            return str(Path(word).expanduser().resolve())
        except (OSError, RuntimeError):  # The current folder is gone, or links go in a circle.
            return word
    return word


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _clearable(operation: Operation) -> list[str]:
    return [name for name, parameter in operation.parameters.items() if parameter.clearable]


def _bare(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def _is_list(hint: Any) -> bool:
    return get_origin(_bare(hint)) is Sequence


def _is_object(hint: Any) -> bool:
    return hint == dict[str, Any] or attrs.has(hint)


def _item(hint: Any) -> Any:
    return get_args(_bare(hint))[0] if _is_list(hint) else hint


def _is_long_text(parameter: Parameter) -> bool:
    return any(getattr(limit, "longest", 0) >= _LONG_TEXT for limit in get_args(parameter.hint))
