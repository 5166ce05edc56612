"""A secret, and which of its settings go together."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from attrs import field

from timon_core.rules.errors import InvalidInput
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Text

HEADER_NAME = r"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
HEADER_VALUE = r"([!-~]([ -~]*[!-~])?)?"
VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"

Mode = Literal["inject", "broker"]
SecretName = Annotated[str, Text(100, VARIABLE, "a name like GITHUB_TOKEN: letters, digits, '_'")]
SecretValue = Annotated[
    str, Text(32_000, r"\s*\S[\s\S]{2,}\S\s*", "text of at least 4 characters", concealed=True)
]
Host = Annotated[str, Text(300, r"\S+", "a host such as api.github.com")]
Hosts = Annotated[Sequence[Host], AtMost(50)]
HeaderName = Annotated[str, Text(100, HEADER_NAME, "a header's name, such as X-Api-Key")]
Scheme = Annotated[str, Text(50, HEADER_NAME, "one word, such as Bearer")]
Username = Annotated[str, Text(200, r"[!-9;-~]+", "a name in ASCII, without spaces or ':'")]

# These would send the credential elsewhere, or bring it back in pieces that cannot be scrubbed.
FIXED_HEADERS = re.compile(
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
    if not re.fullmatch(HEADER_VALUE, value):
        raise InvalidInput(
            f"The value of {name} cannot go in a header.", "Give one line of ASCII text."
        )
    if is_basic(secret) and not secret.username:
        raise InvalidInput(f"{name} has the scheme Basic and no username.", "Give a username.")
    if FIXED_HEADERS.fullmatch((secret.header or "").lower()):
        raise InvalidInput(f"{secret.header} cannot carry a credential.", "Name another header.")


def is_basic(secret: Secret) -> bool:
    return (secret.scheme or "").lower() == "basic"
