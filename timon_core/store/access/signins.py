"""Links into the web app. Only a digest of each secret is stored."""

import hashlib
from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField


class SigninRow(Row):
    digest = peewee.TextField()
    account_id = peewee.IntegerField()
    url = peewee.TextField()
    expires_at = TimeField[datetime]()
    used = peewee.BooleanField(default=False)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
