"""Who a browser is. Its cookie holds an ordinary token, so a worker remembers nothing."""

from hashlib import sha256
from pathlib import Path

from falcon import Request, Response

from timon_core import Forbidden, Timon, TimonError, Unauthenticated
from timon_core.rules.access.signins import STAY

_CURE = "Run `timon sign-in link` where Timon is installed, and open the link that it prints."


class Cookie:
    """The sign-in cookie of one home."""

    def __init__(self, owner: Timon, home: Path) -> None:
        self._owner = owner
        self._mark = sha256(bytes(home)).hexdigest()[:8]

    def admit(self, req: Request) -> Timon:
        """The handle of the account that the browser is signed in to."""
        if req.method != "GET":
            _check_own_script(req)
        timon = self._owner.acting_as(self._held(req)[1])
        try:
            timon.users.me()
        except Unauthenticated:
            raise Unauthenticated("This browser is not signed in.", _CURE) from None
        return timon

    def sign_in(self, req: Request, resp: Response) -> None:
        try:
            token = self._owner.signins.redeem(token=req.get_param("token") or "none")
        except TimonError as spent:
            try:
                self.admit(req)  # The link may be opened twice in one browser.
            except Unauthenticated:
                raise spent from None
        else:
            self._keep(req, resp, f"{token.id}.{token.token}", int(STAY.total_seconds()))

    def sign_out(self, req: Request, resp: Response) -> None:
        id = self._held(req)[0]
        req.context.timon.call("tokens.revoke", {"id": int(id) if id.isdecimal() else id})
        self._keep(req, resp, "", 0)
        resp.media = {"result": None}

    def _name(self, req: Request) -> str:
        """Cookies ignore ports. A proxy may hide the port, and containers may share a path."""
        return f"timon_{req.port}_{self._mark}"

    def _held(self, req: Request) -> tuple[str, str]:
        id, _, secret = req.cookies.get(self._name(req), "").partition(".")
        return id, secret

    def _keep(self, req: Request, resp: Response, value: str, seconds: int) -> None:
        name, secure = self._name(req), req.forwarded_scheme == "https"
        resp.set_cookie(
            name, value, max_age=seconds, path="/", secure=secure, http_only=True, same_site="Lax"
        )


def theme(req: Request) -> str:
    chosen = req.cookies.get("timon_theme", "")
    return chosen if chosen in ("light", "dark") else ""


def _check_own_script(req: Request) -> None:
    """Another origin can add a header only after a preflight, which is never granted."""
    site = req.get_header("Sec-Fetch-Site", default="same-origin")
    if req.get_header("Timon-Web") is None or site != "same-origin":
        raise Forbidden(
            "The request did not come from one of Timon's own pages.",
            "Programs call /api with a token from `timon token create`.",
        )
