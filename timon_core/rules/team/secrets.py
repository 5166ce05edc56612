"""Secrets, and what may be done under one's identity."""

import base64
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Literal

from attrs import field

from timon_core.rules.access.network_addresses import Origin, origin_named
from timon_core.rules.errors import Forbidden, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Text

_HEADER_NAME = r"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
_HEADER_VALUE = r"([!-~]([ -~]*[!-~])?)?"
VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"

Mode = Literal["inject", "broker"]
Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
SecretName = Annotated[str, Text(100, VARIABLE, "a name like GITHUB_TOKEN: letters, digits, '_'")]
SecretValue = Annotated[
    str, Text(32_000, r"\s*\S[\s\S]{2,}\S\s*", "text of at least 4 characters", concealed=True)
]
Host = Annotated[str, Text(300, r"\S+", "a host such as api.github.com")]
Hosts = Annotated[Sequence[Host], AtMost(50)]
HeaderName = Annotated[str, Text(100, _HEADER_NAME, "a header's name, such as X-Api-Key")]
Scheme = Annotated[str, Text(50, _HEADER_NAME, "one word, such as Bearer")]
Username = Annotated[str, Text(200, r"[!-9;-~]+", "a name in ASCII, without spaces or ':'")]
UrlPath = Annotated[
    str, Text(8000, r"/[^\s#\x00-\x1f\x7f]*", "a path that starts with /, without spaces or '#'")
]

# These would send the credential elsewhere, or bring it back in pieces that cannot be scrubbed.
_FIXED_HEADERS = re.compile(
    r"host|forwarded|x-forwarded-.*|x-host|proxy-.*|connection|upgrade|te|content-length"
    r"|transfer-encoding|accept-encoding|accept-charset|range|x-(http-)?method(-override)?"
)


@frozen(kw_only=True)
class Secret:
    """A secret, without its value. It reaches only the `projects` and `agents` it is granted to.

    In `inject` mode it is a variable in their environment. In `broker` mode Timon sends it for
    them, to its `hosts` alone, and hands it to their git only if `git` is set.
    """

    name: str
    mode: Mode
    hosts: tuple[str, ...]
    header: str | None
    scheme: str | None
    username: str | None
    git: bool
    note: str | None
    projects: tuple[str, ...]
    agents: tuple[str, ...]
    updated_at: datetime


@frozen(kw_only=True)
class Revealed:
    """A secret's value."""

    name: str
    value: str = field(repr=False)


@frozen(kw_only=True)
class Reply:
    """What a service answered, with the secret scrubbed. A `truncated` body is only the start."""

    status: int
    body: str
    host: str
    truncated: bool


@frozen(kw_only=True)
class GitCredential:
    """What git signs in with."""

    username: str
    password: str = field(repr=False)


def check_secret(secret: Secret, value: str) -> None:
    name = secret.name
    if secret.mode == "inject":
        if name.startswith("TIMON_") or name in ("PATH", "HOME", "PWD"):
            raise InvalidInput(f"Timon sets the variable {name} itself.", "Choose another name.")
        if secret.hosts or secret.header or secret.scheme or secret.username or secret.git:
            raise InvalidInput(
                f"{name} would be injected, so no host, header or git setting could bind it.",
                "Use the mode broker, or leave those out and clear them.",
            )
        return
    if not secret.hosts:
        raise InvalidInput(
            f"{name} is in broker mode, and has no host to go to.",
            "Give its hosts, such as api.github.com.",
        )
    if not re.fullmatch(_HEADER_VALUE, value):
        raise InvalidInput(
            f"The value of {name} cannot go in a header.", "Give one line of ASCII text."
        )
    if _is_basic(secret) and not secret.username:
        raise InvalidInput(f"{name} has the scheme Basic and no username.", "Give a username.")
    if _FIXED_HEADERS.fullmatch((secret.header or "").lower()):
        raise InvalidInput(f"{secret.header} cannot carry a credential.", "Name another header.")


def check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if not re.fullmatch(_HEADER_NAME, name):
            raise InvalidInput(
                "A header's name has a space, a colon or another character that it cannot have.",
                "Give names such as X-Api-Key, each apart from its value.",
            )
        if not re.fullmatch(_HEADER_VALUE, value):
            raise InvalidInput(
                f"The value of the header {show(name)} cannot be sent.",
                "Give one line of ASCII text, with no space at either end.",
            )


def destination(secret: Secret, host: str | None) -> Origin:
    if secret.mode != "broker":
        raise Forbidden(
            f"{secret.name} is not in broker mode.",
            "It is a variable in the environment of the agents that it is granted to.",
        )
    for allowed in map(origin_named, secret.hosts):
        if host is None or host.lower() == allowed.authority or origin_named(host) == allowed:
            return allowed
    raise Forbidden(
        f"{secret.name} may not be sent to {show(host)}.", f"Use {some(secret.hosts, 50)}."
    )


def credential(secret: Secret, value: str) -> str:
    """The value as it travels."""
    if _is_basic(secret):
        return base64.b64encode(f"{secret.username}:{value}".encode()).decode()
    return value


def signed(secret: Secret, value: str, headers: Mapping[str, str]) -> dict[str, str]:
    """The caller's headers, and the credential's."""
    check_headers(headers)
    header = secret.header or "Authorization"
    for name in headers:
        # Many servers read X_Key as X-Key.
        read_as = name.lower().replace("_", "-")
        if read_as == header.lower().replace("_", "-") or _FIXED_HEADERS.fullmatch(read_as):
            raise Forbidden(f"The header {show(name)} is not the caller's to set.", "Leave it out.")
    scheme = secret.scheme or ("" if secret.header else "Bearer")
    return {**headers, header: f"{scheme} {credential(secret, value)}".lstrip()}


def _is_basic(secret: Secret) -> bool:
    return (secret.scheme or "").lower() == "basic"
