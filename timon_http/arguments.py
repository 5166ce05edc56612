"""A request's path, query, body and headers as an operation's arguments."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from falcon import Request

from timon_core import Forbidden, InvalidInput
from timon_core.foundation.operation import Operation
from timon_core.foundation.schema import Schema, schema_of
from timon_core.rules.board.attachments import NewFiles
from timon_core.rules.errors import show
from timon_core.rules.values import Folder

BODY_LIMIT = 21 * 2**20  # Bytes. The largest attachment fits, as base64.
FILES_LIMIT = 155 * 2**20  # So do all the files of a new task, beside the rest.


class TooLarge(InvalidInput):
    """The body is past the limit."""


class NotJson(InvalidInput):
    """The body cannot be parsed."""


def arguments_of(req: Request, operation: Operation, fields: Mapping[str, str]) -> dict[str, Any]:
    arguments = read_json(req, operation)
    if not isinstance(arguments, dict):
        raise InvalidInput(
            f"The body {show(arguments)} is not a JSON object.",
            'Send the arguments by name, as in {"title": "Add --version"}.',
        )
    texts: list[tuple[str, str | list[str]]] = [*fields.items(), *req.params.items()]
    if (key := req.get_header("Idempotency-Key")) and "idempotency_key" in operation.parameters:
        texts += [("idempotency_key", key)]
    for name, text in texts:
        parameter = operation.parameters.get(name)
        value = typed(text, schema_of(parameter.hint)) if parameter else text
        if arguments.setdefault(name, value) != value:
            raise InvalidInput(
                f"{show(name)} is given twice: as {show(value)} and as {show(arguments[name])}.",
                "Leave one of the two out.",
            )
    return arguments


def check_folders(operation: Operation, arguments: Mapping[str, Any]) -> None:
    """A relative path would be read from the server's folder, which the caller never meant."""
    for name, parameter in operation.parameters.items():
        path = arguments.get(name)
        if parameter.hint == Folder and isinstance(path, str) and path.strip() and path[0] != "/":
            raise InvalidInput(
                f"The {name} {show(path)} is not an absolute path.",
                "Give the folder's whole path on the server, starting with /.",
            )


def body_within(req: Request, limit: int) -> bytes | None:
    declared = req.content_length or 0  # A chunked body declares nothing.
    if declared > limit or len(body := req.stream.read(declared or limit + 1)) > limit:
        return None
    return bytes(body)


def _limit(req: Request, operation: Operation | None) -> int:
    """Only a caller who may store that many files can make the server hold them."""
    large = (req.content_length or 0) > BODY_LIMIT or req.get_header("Transfer-Encoding")
    if large and operation and any(p.hint == NewFiles for p in operation.parameters.values()):
        with contextlib.suppress(Forbidden):
            if operation.permission in req.context.timon.users.me().permissions:
                return FILES_LIMIT
    return BODY_LIMIT


def read_json(req: Request, operation: Operation | None = None) -> object:
    """The body, whatever its Content-Type says: `curl -d` calls everything a form."""
    if (body := body_within(req, limit := _limit(req, operation))) is None:
        raise TooLarge(
            f"The body is larger than {limit // 2**20} MiB.",
            "Send less: an attachment may have 15 MB, and a task's files 100 MB together. "
            "A long text can go in a project's file.",
        )
    try:
        return json.loads(body or b"{}")
    except ValueError as error:
        raise NotJson(f"The body is not JSON: {error}.", "Send a JSON object in UTF-8.") from None
    except RecursionError:
        raise NotJson("The body is nested too deeply.", "Send a flatter JSON object.") from None


def typed(text: str | list[str], schema: Schema) -> object:
    """What does not look like its type goes on as it is, for the core to refuse."""
    match schema.get("type"), text:
        case "array", _:
            items = text if isinstance(text, list) else [text]
            return [typed(item, schema["items"]) for item in items]
        case "integer", str(digits) if re.fullmatch(r"-?[0-9]{1,30}", digits):
            return int(digits)
        case "boolean", str(word):
            return {"true": True, "false": False}.get(word.lower(), word)
    return text
