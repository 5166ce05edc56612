"""Which requests a preview's link lets through, and what it changes in the answers.

Cookies ignore ports, so each preview has a host name of its own. Browsers take any name under
`localhost` for this machine, and for a site apart from all others. The name is also the secret.

The keeper imports this file, so it uses the standard library alone.
"""

import hmac
import re
from collections.abc import Sequence

_OF_THE_CONNECTION = ("connection", "keep-alive")


def host_of(secret: str, port: int) -> str:
    return f"{secret}.localhost:{port}"


def refusal(head: Sequence[str], host: str) -> str | None:
    """Why a request does not reach the app. `head` is its first line and its headers."""
    fields = dict(map(_field, head[1:]))
    if not hmac.compare_digest(fields.get("host", "").lower().encode(), host.encode()):
        return "This is not a preview's link. `timon task preview ID` gives one."
    # The name may leak, as in the Origin of a request for a font. Others may only link to it.
    site, own = fields.get("sec-fetch-site"), f"http://{host}"
    is_foreign = site not in (None, "none") and fields.get("sec-fetch-dest") != "document"
    if site != "same-origin" and (is_foreign or fields.get("origin", own) != own):
        return "A page of another site may not use this preview."
    return None


def for_the_app(head: Sequence[str]) -> list[str]:
    """One request to a connection, so that each is judged."""
    is_upgrade = "upgrade" in dict(map(_field, head[1:]))
    return [*_end_to_end(head), f"Connection: {'Upgrade' if is_upgrade else 'close'}"]


def for_the_browser(head: Sequence[str], host: str, app_port: int) -> list[str]:
    """An app that redirects to its own port on localhost means the link."""
    if is_interim(head):
        return [*head]
    itself = rf"(?i)^location:\s*http://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):{app_port}\b"
    lines = [re.sub(itself, f"Location: http://{host}", line) for line in _end_to_end(head)]
    # Of several policies the last counts, so the app's own wins.
    return [lines[0], "Referrer-Policy: same-origin", *lines[1:], "Connection: close"]


def is_interim(head: Sequence[str]) -> bool:
    return re.match(r"\S+ 1", head[0]) is not None


def is_followed_by_another(head: Sequence[str]) -> bool:
    """Whether a second head comes, as after 100 Continue. After 101, HTTP is over."""
    return is_interim(head) and not re.match(r"\S+ 101", head[0])


def _end_to_end(head: Sequence[str]) -> list[str]:
    return [head[0], *(line for line in head[1:] if _field(line)[0] not in _OF_THE_CONNECTION)]


def _field(line: str) -> tuple[str, str]:
    name, _, value = line.partition(":")
    return name.strip().lower(), value.strip()
