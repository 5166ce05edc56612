"""One-time links into the web app."""

from datetime import datetime, timedelta
from typing import Annotated

from timon_core.rules.lazy import frozen
from timon_core.rules.values import Text

ServerUrl = Annotated[
    str, Text(300, r"https?://[^\s/?#@]+/?", "an address such as https://timon.example.com")
]

LIFE = timedelta(minutes=15)
STAY = timedelta(days=30)  # How long the browser is then signed in.
USUAL_URL = "http://127.0.0.1:3010"


@frozen(kw_only=True)
class SignIn:
    """A link that signs one browser in. `token` is the secret in it."""

    link: str
    token: str
    user: str
    expires_at: datetime
