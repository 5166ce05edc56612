"""Where each account's calendars are."""

import peewee

from timon_core.foundation.rows import Row
from timon_core.rules.automation.agenda import Calendar


class CalendarRow(Row):
    account_id = peewee.IntegerField()
    name = peewee.TextField()
    path = peewee.TextField(null=True)
    host = peewee.TextField(null=True)
    sealed = peewee.TextField(null=True)  # A feed's address.

    def record(self) -> Calendar:
        return Calendar(name=self.name, path=self.path, host=self.host)
