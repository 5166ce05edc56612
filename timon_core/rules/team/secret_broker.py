"""Where the broker may send a secret, and the headers of that request."""

import base64
import re
from collections.abc import Mapping
from typing import Annotated, Literal

from attrs import field

from timon_core.rules.access.network_addresses import Origin, origin_named
from timon_core.rules.errors import Forbidden, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team.secrets import FIXED_HEADERS, HEADER_NAME, HEADER_VALUE, Secret, is_basic
from timon_core.rules.values import Text

Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
UrlPath = Annotated[
    str, Text(8000, r"/[^\s#\x00-\x1f\x7f]*", "a path that starts with /, without spaces or '#'")
]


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


def check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if not re.fullmatch(HEADER_NAME, name):
            raise InvalidInput(
                "A header's name has a space, a colon or another character that it cannot have.",
                "Give names such as X-Api-Key, each apart from its value.",
            )
        if not re.fullmatch(HEADER_VALUE, value):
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
    if is_basic(secret):
        return base64.b64encode(f"{secret.username}:{value}".encode()).decode()
    return value


def signed(secret: Secret, value: str, headers: Mapping[str, str]) -> dict[str, str]:
    """The caller's headers, and the credential's."""
    check_headers(headers)
    header = secret.header or "Authorization"
    for name in headers:
        # Many servers read X_Key as X-Key.
        read_as = name.lower().replace("_", "-")
        if read_as == header.lower().replace("_", "-") or FIXED_HEADERS.fullmatch(read_as):
            raise Forbidden(f"The header {show(name)} is not the caller's to set.", "Leave it out.")
    scheme = secret.scheme or ("" if secret.header else "Bearer")
    return {**headers, header: f"{scheme} {credential(secret, value)}".lstrip()}
