"""A forge's REST API, used politely: conditional requests, paging, and no retry of its own."""

import hashlib
import json
import re
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx2

from timon_core.host.delivery.git import network
from timon_core.rules.forges import failures
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused
from timon_core.rules.forges.locations import Place
from timon_core.rules.team.redaction import Scrubber
from timon_core.rules.values import clip

MOST_PAGES = 50
_SILENCE = 20  # Seconds,
_WHOLE = 120  # and for a reply that keeps coming.
_LARGEST = 32 << 20  # Bytes.
_LOG_KEPT = 1 << 20
_BY_ITSELF = "Timon asks again by itself."


class Client:
    """Raises `ForgeFailed` or `ForgeRefused`. Nothing that it gives or raises holds the token.

    `cache` is a folder for the replies that have an ETag, so that a new process starts warm.
    `now` is the forge's own time at its latest reply.
    """

    def __init__(self, place: Place, api: str, token: str, source: str, cache: Path) -> None:
        self._place, self._api, self._source, self._cache = place, api, source, cache
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            message = f"The token from {source} is empty, or has a character that no token has."
            raise ForgeFailed("token", message, f"Copy it again. {_BY_ITSELF}")
        self._scrub = Scrubber([token])
        self.now = datetime.now(UTC)
        self._http = httpx2.Client(
            headers={"authorization": f"Bearer {token}", "user-agent": "timon"},
            timeout=_SILENCE,
            trust_env=api.startswith("https:"),  # A proxy would read a plain request's token.
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: str | int) -> Any:
        return self._get(path, query)["body"]

    def find(self, path: str, **query: str | int) -> Any:
        """As `get`, but None for what does not exist."""
        try:
            return self.get(path, **query)
        except ForgeRefused as refusal:
            if refusal.status in (404, 410):
                return None
            raise

    def pages(self, path: str, under: str | None = None, /, **query: str | int) -> list[Any]:
        """A whole list, or none: a part could hide a failed job. `under` is its key in a reply."""
        return self._pages(path, under, query, is_counted=True)

    def uncounted_pages(
        self, path: str, under: str | None = None, /, **query: str | int
    ) -> list[Any]:
        """As `pages`, for a list whose replies do not say rightly whether there is more."""
        return self._pages(path, under, query, is_counted=False)

    def send(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        """A whole address as `path` is for an API beside this one, on the same host."""
        return self._json(self._exchange(method, path, json=body)[1])

    def tail(self, path: str) -> str:
        """The end of a text that may be huge, such as a log."""
        # The cut may go through the token, of which the scrubber would not know the rest.
        return self._exchange("GET", path, keep=2 * _LOG_KEPT)[1][-_LOG_KEPT:]

    def _pages(
        self, path: str, under: str | None, query: dict[str, str | int], *, is_counted: bool
    ) -> list[Any]:
        items: list[Any] = []
        last = None
        for page in range(1, MOST_PAGES + 1):
            reply = self._get(path, query | {"page": page})
            found = (reply["body"][under] if under else reply["body"]) or []
            if not found or found == last:  # Some lists come whole, whichever page is asked for.
                return items
            items, last = items + found, found
            # A full last page keeps its ETag when another page comes after it.
            is_full = reply.get("cached") and len(found) == query.get("per_page")
            if is_counted and not (reply["more"] or is_full or len(items) < reply["total"]):
                return items
        said = f"{path} has more than {MOST_PAGES} pages."
        raise ForgeRefused(0, said, f"On {self._place.host}, {said}", "Timon reads no more.")

    def _get(self, path: str, query: dict[str, str | int]) -> dict[str, Any]:
        file = self._cache / hashlib.sha256(ascii((self._api, path, query)).encode()).hexdigest()
        try:
            known: dict[str, Any] | None = json.loads(file.read_text())
        except (FileNotFoundError, ValueError):  # A crash may have cut it short.
            known = None
        headers = {"if-none-match": known["etag"]} if known else {}
        response, text = self._exchange("GET", path, params=query, headers=headers)
        if known and response.status_code == 304:
            file.touch()
            return known | {"cached": True}
        reply = {
            "body": self._json(text),
            "etag": response.headers.get("etag"),
            "more": "next" in response.links,
            "total": int(response.headers.get("x-total-count", 0)),
        }
        if reply["etag"]:
            self._cache.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(reply))
        return reply

    def _exchange(
        self, method: str, path: str, keep: int | None = None, **request: Any
    ) -> tuple[httpx2.Response, str]:
        url = self._api + path if path.startswith("/") else path
        deadline, content = time.monotonic() + _WHOLE, bytearray()
        network.check_wanted()
        try:
            # The client keeps the token from another host. A write would be redirected as a read.
            with self._http.stream(method, url, follow_redirects=method == "GET", **request) as got:
                for piece in got.iter_bytes():
                    content += piece
                    del content[: -(keep or len(content))]
                    if len(content) > _LARGEST or time.monotonic() > deadline:
                        raise self._outage("its reply does not end")
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._outage(str(error) or type(error).__name__) from None
        self.now = failures.http_time(got.headers.get("date", "")) or datetime.now(UTC)
        text = self._scrub(content.decode(errors="replace"))
        if not (got.is_success or got.status_code == 304):
            raise self._error(f"{method} {path}", got, text)
        return got, text

    def _json(self, text: str) -> Any:
        try:
            return json.loads(text or "null")
        except ValueError:
            raise self._outage("its reply is not JSON") from None

    def _outage(
        self, cause: str, seconds: float = 0, kind: type[ForgeFailed] = ForgeFailed
    ) -> ForgeFailed:
        message = f"{self._place.name} at {self._place.url} does not answer: {self._scrub(cause)}."
        hint = f"Check the network and --forge-url. {_BY_ITSELF}"
        return kind("outage", message, hint, seconds)

    def _error(self, what: str, response: httpx2.Response, text: str) -> Exception:
        place, status, headers = self._place, response.status_code, response.headers
        said = clip(_explanation(text) or response.reason_phrase, 500).rstrip(".")
        seconds = failures.seconds_asked(headers, self.now)
        if failures.is_rate_limit(status, headers, said):
            message = f"The token has met the rate limit of {place.name} at {place.url}."
            return ForgeFailed("rate_limit", message, _BY_ITSELF, seconds)
        if status == 401:
            message = f"{place.name} at {place.url} refuses the token from {self._source}: {said}."
            return ForgeFailed("token", message, f"It may have expired: renew it. {_BY_ITSELF}")
        if status >= 500:
            return self._outage(f"{status} {response.reason_phrase}", seconds, failures.ServerError)
        hint = f"Check --forge-url, --forge-repo and the rights of the token from {self._source}."
        return ForgeRefused(
            status, said, f"{place.name} answers {what} with {status}: {said}.", hint
        )


def _explanation(text: str) -> str:
    try:
        body = json.loads(text)
        parts = [body.get(key) for key in ("message", "error", "error_description", "errors")]
    except (ValueError, AttributeError):
        return ""
    return " ".join(" ".join(str(part) for part in parts if part).split())
