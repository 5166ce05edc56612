"""A project's browser."""

import re

from timon_core.rules.errors import Unavailable, show
from timon_core.rules.lazy import frozen

_GET_NODE = (
    "Install Node.js 22.12 or later with npm, from nodejs.org: a distribution's own package may "
    "be too old."
)


@frozen(kw_only=True)
class Browser:
    """A project's Chromium. `pages` holds the addresses of its tabs, the current one first."""

    project: str
    running: bool
    confined: bool
    pages: tuple[str, ...]


def check_node(version: str | None) -> None:
    """`version` is what node prints. chrome-devtools-mcp ends at once on any other release."""
    lead = "Agents drive the browser through Node.js"
    if version is None:
        raise Unavailable(f"{lead}, and node or npx was not found.", _GET_NODE)
    release = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if not ((20, 19) <= release < (22, 0) or release >= (22, 12)):
        raise Unavailable(f"{lead}, and its version {show(version)} will not do.", _GET_NODE)
