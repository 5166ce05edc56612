"""Under which names a server answers, and from which web pages."""

import re
from collections.abc import Callable

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Forbidden, InvalidInput, show

_ENTRY = re.compile(r"\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*(:[0-9]{1,5})?")
_PORT = re.compile(r"\.?(:[0-9]{1,5})?$")
# A foreign page can point a name of its own at this machine, but not one of these.
_NOT_REBOUND = re.compile(r"localhost|[0-9]{1,3}(\.[0-9]{1,3}){3}|\[[0-9a-f:.]+\]")


def read_hosts(text: str, *, called: str) -> str:
    """The setting's value. An address copied from a browser stands for its host."""
    words = filter(None, re.split(r"[\s,]+", text.lower()))
    entries = [re.sub(r"^https?://|/$", "", word) for word in words]
    for entry in entries or [text]:
        if not _ENTRY.fullmatch(entry):
            raise InvalidInput(
                f"{show(entry)} is not a valid host in {called}.",
                "Give names such as timon.example.com or *.example.com, with commas between.",
            )
    return ",".join(dict.fromkeys(entries))


def check_request(host: str, origin: str | None, allowed: Callable[[], str]) -> None:
    """`host` and `origin` are the headers. Most requests pass without `allowed` being asked."""
    host = host.lower()
    if not _NOT_REBOUND.fullmatch(name := _PORT.sub("", host)):
        listed = allowed()
        names = [_PORT.sub("", entry) for entry in listed.split(",")]
        if "*" not in names and not _covers(names, name):
            raise _refusal(f"This server does not answer to the host {show(host)}.", name, listed)
    # The port counts here: another program's page on this machine is foreign too.
    if origin is not None and (site := origin.lower().partition("://")[2]) != host:
        listed = allowed()
        if not _covers(listed.split(","), site):
            raise _refusal(f"A page from {show(origin)} may not call this server.", site, listed)


def _covers(entries: list[str], name: str) -> bool:
    return any(name.endswith(each[1:]) if each[:2] == "*." else name == each for each in entries)


def _refusal(message: str, entry: str, listed: str) -> Forbidden:
    """The caller is not known yet, so the hint does not repeat the list."""
    name = entry if _ENTRY.fullmatch(entry) and "*" not in entry else "NAME"
    if listed == "localhost":
        return Forbidden(
            message,
            Hint("If it is yours, run {}.", action("config.set", key="allowed_hosts", value=name)),
        )
    return Forbidden(message, f"If it is yours, add {name} to the setting allowed_hosts.")
