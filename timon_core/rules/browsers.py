"""A project's browser."""

from attrs import frozen


@frozen(kw_only=True)
class Browser:
    """A project's Chromium. `pages` holds the addresses of its tabs, the current one first."""

    project: str
    running: bool
    confined: bool
    pages: tuple[str, ...]
