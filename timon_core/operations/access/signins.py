"""Signing a browser in."""

import secrets

from timon_core.foundation.callers import AccountRow
from timon_core.foundation.operation import write
from timon_core.foundation.session import Area
from timon_core.operations.access.tokens import account_meant, grant_token
from timon_core.rules.access.permissions import OWNER_ID, Token
from timon_core.rules.access.signins import LIFE, STAY, USUAL_URL, ServerUrl, SignIn
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound
from timon_core.rules.values import Line, Name
from timon_core.store.access.signins import SigninRow, digest_of


class Signins(Area):
    """One-time links into the web app."""

    @write("kanban:read", people_only=True)
    def create(self, *, user: Name | None = None, url: ServerUrl | None = None) -> SignIn:
        """Make a link that signs a browser in. It works once, within 15 minutes.

        Args:
            user: The account. By default, your own.
            url: Where browsers reach the server. By default, as in the last link.
        """
        tx = self._tx
        account = account_meant(tx.caller, user)
        # Never another member's address: the secret would be sent there.
        earlier = SigninRow.where(SigninRow.account_id.in_([OWNER_ID, tx.caller.account_id]))
        url = (url or (earlier[-1].url if earlier else USUAL_URL)).rstrip("/")
        SigninRow.delete().where(
            SigninRow.account_id == account.id, SigninRow.expires_at < tx.now
        ).execute()
        secret, expires_at = secrets.token_urlsafe(24), tx.now + LIFE
        SigninRow.create(
            digest=digest_of(secret), account_id=account.id, url=url, expires_at=expires_at
        )
        tx.record("token.offered", f"Sign-in link made for {account.name}")
        link = f"{url}/sign-in?token={secret}"
        return SignIn(link=link, token=secret, user=account.name, expires_at=expires_at)

    @write("kanban:read", people_only=True)
    def redeem(self, *, token: Line) -> Token:
        """Spend a sign-in link, as opening it does, for a token of its account that lasts 30 days.

        Args:
            token: The secret in the link.
        """
        row = SigninRow.first(SigninRow.digest == digest_of(token))
        if row is None or row.used or row.expires_at <= self._tx.now:
            raise NotFound(
                "This sign-in link has been used, has expired or is incomplete.",
                Hint("Make another with {}.", action("signins.create")),
            )
        row.change(used=True)
        account = AccountRow.by_id(row.account_id)
        return grant_token(self._tx, account, label="Web app", expires_at=self._tx.now + STAY)
