"""The request of an HTTP node. A value that is put in stays one value, and never picks the host."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from timon_core.rules.access.network_addresses import origin_of
from timon_core.rules.automation import templates
from timon_core.rules.automation.workflows.runs import check_output
from timon_core.rules.automation.workflows.validation import ROOTS
from timon_core.rules.errors import InvalidInput, show

LONGEST_ANSWER = 50_000  # Characters.
MOST_ATTEMPTS = 3

_BLANK: dict[str, object] = {root: {} for root in ROOTS}
_CREDENTIALS = ("authorization", "proxy-authorization", "cookie", "x-api-key", "private-token")


def split(url: str) -> tuple[str, str]:
    """Its origin, and its path with the query."""
    parts = re.fullmatch(r"([^/]*//[^/?#]*)([^#]*).*", url.strip())
    origin, path = parts.groups() if parts else (url, "")
    if "{{" in origin:
        raise InvalidInput(
            f"The host of {show(url)} is not written out.", "Keep places to the path and the query."
        )
    origin_of(origin + templates.render(path, _BLANK, lenient=True))
    return origin_of(origin).url, path if path.startswith("/") else f"/{path}"


def fill_path(path: str, values: Mapping[str, object]) -> str:
    filled = templates.render(path, values, write=lambda v: quote(templates.as_text(v), safe=""))
    if {".", ".."} & {*filled.partition("?")[0].split("/")}:
        raise InvalidInput(f"The path {show(filled)} has a step of dots.", "Give another value.")
    return filled


def headers_of(lines: Sequence[str], *, with_body: bool) -> dict[str, str]:
    headers = {"content-type": "application/json"} if with_body else {}
    for number, line in enumerate(lines, 1):
        if not (parts := re.fullmatch(r"([A-Za-z0-9-]+): *([ -~]+)", line.strip())):
            raise InvalidInput(f"Header {number} is not a header.", "Write Name: value, in ASCII.")
        if parts[1].lower() in _CREDENTIALS:
            raise InvalidInput(
                f"The header {parts[1]} would show its secret to all who read the workflow.",
                "Keep it in the vault in broker mode, and give its name as the identity.",
            )
        headers[parts[1].lower()] = parts[2]
    return headers


def fill_body(body: str, headers: Mapping[str, str], values: Mapping[str, object]) -> str:
    def write(value: object) -> str:
        text = templates.as_text(value)
        if "json" in headers["content-type"]:
            return json.dumps(text, ensure_ascii=False)[1:-1]
        return quote(text, safe="") if "form-urlencoded" in headers["content-type"] else text

    return templates.render(body, values, write=write, lenient=True)


def check_body(body: str, headers: Mapping[str, str]) -> None:
    """A place outside a string would let a value add fields of its own."""
    if "json" in headers["content-type"]:
        try:
            json.loads(templates.render(body, _BLANK, write=lambda _: "x", lenient=True))
        except (ValueError, RecursionError) as error:
            raise InvalidInput(
                f"The body is not JSON: {error}.",
                'Keep places inside strings, as in {"text": "{{input.name}}"}, '
                "or add another Content-Type to the headers.",
            ) from None


def output_of(status: int, text: str) -> dict[str, Any]:
    """The body is an object where the answer is one, so that a path can lead into it."""
    text = templates.as_text(text[:LONGEST_ANSWER])
    try:
        body = json.loads(text)
        check_output("answer", body)
    except (ValueError, RecursionError, InvalidInput):
        body = text
    return {"status": status, "body": body}
