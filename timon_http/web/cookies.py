"""Who a browser is. Its cookie holds an ordinary token, so a worker remembers nothing."""

from falcon import Request, Response

from timon_core import Forbidden, Timon, TimonError, Unauthenticated

_LIFE = 30 * 24 * 3600  # Seconds.
_CURE = "Run `timon sign-in link` where Timon is installed, and open the link that it prints."


def admit(owner: Timon, req: Request) -> Timon:
    """The handle of the account that the browser is signed in to."""
    if req.method != "GET":
        _check_own_script(req)
    timon = owner.acting_as(_held(req)[1])
    try:
        timon.users.me()
    except Unauthenticated:
        raise Unauthenticated("This browser is not signed in.", _CURE) from None
    return timon


def sign_in(owner: Timon, req: Request, resp: Response) -> None:
    try:
        token = owner.signins.redeem(token=req.get_param("token") or "none")
    except TimonError as spent:
        try:
            admit(owner, req)  # The link may be opened twice in one browser.
        except Unauthenticated:
            raise spent from None
    else:
        _keep(req, resp, f"{token.id}.{token.token}", _LIFE)


def sign_out(req: Request, resp: Response) -> None:
    id = _held(req)[0]
    req.context.timon.call("tokens.revoke", {"id": int(id) if id.isdecimal() else id})
    _keep(req, resp, "", 0)
    resp.media = {"result": None}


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


def _name(req: Request) -> str:
    """Cookies ignore ports, and one machine may run two servers."""
    return f"timon_{req.port}"


def _held(req: Request) -> tuple[str, str]:
    id, _, secret = req.cookies.get(_name(req), "").partition(".")
    return id, secret


def _keep(req: Request, resp: Response, value: str, seconds: int) -> None:
    secure = req.forwarded_scheme == "https"
    resp.set_cookie(
        _name(req), value, max_age=seconds, path="/", secure=secure, http_only=True, same_site="Lax"
    )
