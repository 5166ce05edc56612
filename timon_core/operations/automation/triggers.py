"""Triggers."""

from typing import Any

import attrs

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import EventRow, last_event_id
from timon_core.operations.automation import (
    trigger_events,
    trigger_fields,
    trigger_firing,
    trigger_upkeep,
)
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import trigger_limits, webhooks
from timon_core.rules.automation import triggers as rules
from timon_core.rules.automation.conditions import Conditions
from timon_core.rules.automation.ownership import Cron, IdOrName
from timon_core.rules.automation.triggers import (
    Action,
    EventKind,
    Firing,
    PerHour,
    Rehearsal,
    Scheme,
    SigningSecret,
    Trigger,
    TriggerEvent,
    Url,
)
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.board.tasks import Priority
from timon_core.rules.changes import updated
from timon_core.rules.errors import Conflict, NotFound, TimonError, show
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Label,
    Limit,
    Line,
    Name,
    Page,
    Pairs,
    Prose,
    Slug,
    Unset,
    given,
)
from timon_core.store.automation.triggers import FiringRow, TriggerRow, visible_triggers
from timon_core.store.team.projects import in_project


class Triggers(Area):
    """An action on a schedule, on an event, or when a signed webhook comes."""

    @write("kanban:change", project=in_project)
    def create(
        self,
        *,
        name: Name,
        action: Action,
        cron: Cron | None = None,
        timezone: Label | None = None,
        event: EventKind | None = None,
        webhook: Scheme | None = None,
        secret: SigningSecret | None = None,
        filter: Conditions = (),
        title: Line | None = None,
        text: Prose = "",
        project: Slug | None = None,
        agent: Name | None = None,
        task_type: TaskType | None = None,
        priority: Priority | None = None,
        workflow: Slug | None = None,
        url: Url | None = None,
        per_hour: PerHour = 60,
        enabled: bool = True,
    ) -> Trigger:
        """Set up a trigger, with one of cron, event and webhook as its source.

        One that an agent makes is off until a person switches it on.

        Args:
            name: The trigger's name, which is part of its webhook's address.
            action: What it does. A webhook is a signed POST to the url, and a sync has the
                project's forge asked now.
            cron: Fire on this schedule: five fields, or a word such as @daily.
            timezone: The cron's zone, such as Europe/Paris. By default, the setting's.
            event: Fire on this event of Timon's.
            webhook: Fire on a delivery that is signed in this way.
            secret: What its sender signs with. By default Timon makes one, and shows it once.
            filter: Conditions that must all hold, such as payload.action=opened or event=issues.
            title: The title of what it makes, with places such as {{payload.issue.title}}.
            text: The brief, description or message, with such places too.
            project: Where it acts, and whose events it hears.
            agent: Who runs its tasks. By default, the holder of the role.
            task_type: Their type. By default code, or chore where there is no project.
            priority: Their priority, from 1 (someday) to 5 (urgent).
            workflow: The published workflow that it runs. The payload is the run's input.
            url: Where its webhook goes.
            per_hour: The most times that it fires in an hour.
            enabled: Whether it starts switched on.
        """
        tx = self._tx
        shape = given(cron=cron, timezone=timezone, event=event, webhook=webhook, secret=secret)
        shape |= given(action=action, title=title, text=text, workflow=workflow, url=url)
        shape |= given(project=project, agent=agent, task_type=task_type, priority=priority)
        shape |= given(filter=filter, per_hour=per_hour)
        columns, made = trigger_fields.columns_of(self._session.home, tx, name, shape)
        on = enabled and not tx.caller.is_mission
        return self._settled(
            trigger_upkeep.set_up(tx, "trigger", name, enabled=on, **columns), made
        )

    @write("kanban:change", project=in_project)
    def update(
        self,
        id: IdOrName,
        *,
        name: Name | Unset = UNSET,
        action: Action | Unset = UNSET,
        cron: Cron | Unset = UNSET,
        timezone: Label | Unset = UNSET,
        event: EventKind | Unset = UNSET,
        secret: SigningSecret | None = None,
        filter: Conditions | Unset | None = UNSET,
        title: Line | Unset | None = UNSET,
        text: Prose | Unset = UNSET,
        project: Slug | Unset | None = UNSET,
        agent: Name | Unset | None = UNSET,
        task_type: TaskType | Unset | None = UNSET,
        priority: Priority | Unset | None = UNSET,
        workflow: Slug | Unset | None = UNSET,
        url: Url | Unset | None = UNSET,
        per_hour: PerHour | Unset = UNSET,
    ) -> Trigger:
        """Change the given fields of a trigger. Its kind of source, secrets and history stay.

        One that an agent changes is off until a person switches it on.

        Args:
            id: The trigger's id or name.
            name: Its new name, which is part of its webhook's address.
            action: What it does. The fields that only its former action takes are dropped.
            cron: Its schedule: five fields, or a word such as @daily.
            timezone: The cron's zone, such as Europe/Paris.
            event: The event of Timon's that it fires on.
            secret: A new secret for its sender to sign with.
            filter: Conditions that must all hold, in place of those that it has.
            title: The title of what it makes, with places such as {{payload.issue.title}}.
            text: The brief, description or message, with such places too.
            project: Where it acts, and whose events it hears.
            agent: Who runs its tasks. Without one, the holder of the role.
            task_type: Their type. Without one, code, or chore where there is no project.
            priority: Their priority, from 1 (someday) to 5 (urgent).
            workflow: The published workflow that it runs.
            url: Where its webhook goes, also one that it has yet to send.
            per_hour: The most times that it fires in an hour.
        """
        tx, home, row = (
            self._tx,
            self._session.home,
            trigger_upkeep.visible(self._tx, "trigger", id),
        )
        rules.check_editor(tx.caller, row.account_id, row.name)
        changes = given(cron=cron, timezone=timezone, event=event, secret=secret or UNSET)
        changes |= given(action=action, title=title, text=text, workflow=workflow, url=url)
        changes |= given(project=project, agent=agent, task_type=task_type, priority=priority)
        changes |= given(filter=filter or (), per_hour=per_hour)
        before = row.trigger(tx.now)
        secrets = trigger_upkeep.secrets_of(home, row) if row.sealed else {}
        if name is not UNSET:
            trigger_upkeep.check_name("trigger", name, but=row.id)
            row.change(name=name)
        shape = rules.reshaped(before, secrets, changes)
        columns, made = trigger_fields.columns_of(
            home, tx, row.name, shape, secrets.get("signing_secret")
        )
        row.change(**columns, problem=None)
        if (row.cron, row.timezone) != (before.cron, before.timezone) or row.event:
            trigger_upkeep.wind(tx, row)  # Events that waited for its rate are looked at again.
        if row.event != before.event:
            row.change(after_event=last_event_id())
        if row.action != "webhook":
            unsent = FiringRow.trigger_id == row.id, FiringRow.outcome == "sending"
            dropped = {"outcome": "failed", "detail": "Its action was changed before it was sent."}
            FiringRow.update(**dropped, retry_at=None, request=None).where(*unsent).execute()
        trigger_upkeep.take_on(tx, row, rewritten=text is not UNSET)
        if tx.caller.is_mission:
            trigger_upkeep.switch(tx, row, False)
        trigger_upkeep.announce(
            tx,
            row,
            "updated",
            updated(
                before,
                row.trigger(tx.now),
                {"secret": changes.get("secret"), "url": changes.get("url")},
            ),
        )
        return self._settled(row, made, "changed")

    @read("kanban:read", project=in_project)
    def list(
        self, *, project: Slug | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[Trigger]:
        """List triggers.

        Args:
            project: Only those of this project.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        return page_of(
            TriggerRow,
            TriggerRow.noun == "trigger",
            *visible_triggers(self._tx.caller, project),
            limit=limit,
            cursor=cursor,
            records=lambda rows: [row.trigger(self._tx.now) for row in rows],
        )

    @read("kanban:read")
    def get(self, id: IdOrName) -> Trigger:
        """Show a trigger.

        Args:
            id: The trigger's id or name.
        """
        return trigger_upkeep.visible(self._tx, "trigger", id).trigger(self._tx.now)

    @read("kanban:read")
    def history(
        self, id: IdOrName, *, limit: Limit = 50, cursor: Cursor | None = None
    ) -> Page[Firing]:
        """List what a trigger has done, and what it has yet to send, newest first.

        Args:
            id: The trigger's id or name.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        return page_of(
            FiringRow,
            FiringRow.trigger_id == trigger_upkeep.visible(self._tx, "trigger", id).id,
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(FiringRow.record, rows),
            backwards=True,
        )

    @write("kanban:change")
    def test(
        self, id: IdOrName, *, payload: dict[str, Any] | None = None, event: Label | None = None
    ) -> Rehearsal:
        """Show what a trigger would do if it were on, and do nothing.

        Args:
            id: The trigger's id or name.
            payload: What comes in. By default, the latest event that it would have heard.
            event: The sender's name for the delivery, such as issues.
        """
        row = trigger_upkeep.own(self._tx, "trigger", id)
        cause = self._sample(row)
        if payload is not None:
            cause = TriggerEvent(event=cause.event, payload=payload)
        cause = attrs.evolve(cause, event=event or cause.event)
        title = text = None
        if passed := trigger_firing.passed_over(row, cause):
            detail = passed[1]
        elif until := trigger_firing.held_until(row, self._tx.now):
            detail = trigger_limits.rate_limited(row.per_hour, until).message
        else:
            try:
                with trigger_firing.undone(self._session):
                    trigger_firing.act(self._session, row, cause)
                detail = rules.deed_of(row.trigger(self._tx.now))
                title, text = ("", "") if row.workflow_id else trigger_firing.words_of(row, cause)
            except TimonError as error:
                detail = str(error)
        fires = title is not None
        return Rehearsal(
            fires=fires,
            detail=detail,
            title=title or None,
            text=text or None,
            payload=cause.payload,
        )

    @write("kanban:change", people_only=True)
    def enable(self, id: IdOrName) -> Trigger:
        """Switch a trigger on. What happened while it was off is not made up for.

        Args:
            id: The trigger's id or name.
        """
        return self._switch(id, "enabled")

    @write("kanban:change")
    def disable(self, id: IdOrName) -> Trigger:
        """Switch a trigger off. What it has yet to send waits.

        Args:
            id: The trigger's id or name.
        """
        return self._switch(id, "disabled")

    @write("kanban:change")
    def remove(self, id: IdOrName) -> Trigger:
        """Delete a trigger, with its history and what it has yet to send. Its tasks stay.

        Args:
            id: The trigger's id or name.
        """
        row = trigger_upkeep.own(self._tx, "trigger", id)
        row.delete_instance()
        trigger_upkeep.announce(self._tx, row, "removed")
        return row.trigger(self._tx.now)

    @staged("kanban:read", people_only=True)
    def receive(self, name: Name, *, headers: Pairs, body: bytes) -> Firing:
        """Take a webhook's delivery, as /api/hooks/NAME does. Its signature is what allows it.

        Args:
            name: The trigger's name.
            headers: The request's headers.
            body: The request's body, byte for byte. As text, it is base64.
        """
        with self._session.reading() as tx:  # A stranger never takes the write lock.
            row = _listening(TriggerRow.name == name, name)
            secret = trigger_upkeep.secrets_of(self._session.home, row)["secret"]
        scheme: Any = row.webhook
        cause = webhooks.verify(scheme, secret, headers, body, tx.now)
        with self._session.writing() as tx:
            row = _listening(TriggerRow.id == row.id, name)
            if not row.enabled:
                raise Conflict(
                    f"The {row.label} is off.", Hint("Run {}.", action("triggers.enable", id=name))
                )
            until = (
                None
                if trigger_firing.passed_over(row, cause)
                else trigger_firing.held_until(row, tx.now)
            )
            if until:
                trigger_upkeep.report(
                    tx, row, f"It refuses deliveries beyond {row.per_hour} an hour."
                )
            else:
                fired = trigger_firing.fire(self._session, tx, row, cause)
        if until:
            raise trigger_limits.rate_limited(row.per_hour, until)
        if fired.outcome == "failed":  # So that the sender shows it, and can deliver it again.
            raise Conflict(
                f"The {row.label} failed.", Hint("See {}.", action("triggers.history", id=name))
            )
        return fired

    def _settled(self, row: TriggerRow, made: dict[str, str], deed: str = "set up") -> Trigger:
        tx = self._tx
        if row.cron or not row.workflow_id:  # A workflow may need what only a delivery brings.
            # Or a refusal would come only when it fires.
            with trigger_firing.undone(self._session):
                trigger_firing.act(self._session, row, trigger_events.of_tick(tx.now))
        if tx.caller.is_mission:
            cure = Hint(
                "See {}, then run {}",
                action("triggers.get", id=row.name),
                action("triggers.enable", id=row.name),
            )
            trigger_upkeep.alert(tx, row, f"was {deed} by {tx.caller.name}, and is off. {cure}")
        return attrs.evolve(
            row.trigger(tx.now),
            secret=made.get("secret"),
            signing_secret=made.get("signing_secret"),
        )

    def _switch(self, id: IdOrName, state: str) -> Trigger:
        row = trigger_upkeep.own(self._tx, "trigger", id)
        trigger_upkeep.switch(self._tx, row, state == "enabled")
        trigger_upkeep.announce(self._tx, row, state)
        return row.trigger(self._tx.now)

    def _sample(self, row: TriggerRow) -> TriggerEvent:
        if row.cron:
            return trigger_events.of_tick(self._tx.now)
        empty = TriggerEvent(event=row.event or "")
        if row.account_id != self._tx.caller.account_id:  # Its owner may see what an admin may not.
            return empty
        latest = EventRow.select().where(EventRow.kind == row.event).order_by(EventRow.id.desc())
        heard = (trigger_events.of_event(row, event) for event in latest.limit(100))
        return next((each for each in heard if each), empty)


def _listening(which: Any, name: str) -> TriggerRow:
    if row := TriggerRow.first(which, TriggerRow.webhook.is_null(False)):
        return row
    raise NotFound(
        f"No trigger {show(name)} takes webhooks.", Hint("See {}.", action("triggers.list"))
    )
