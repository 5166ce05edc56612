"""Triggers."""

import json
import os
from typing import Any

import attrs

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.sealing import seal
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import EventRow
from timon_core.operations.automation import drafting, firing, occasions, standing
from timon_core.operations.automation.outside import reachable
from timon_core.rules import automation, conditions, templates, webhooks
from timon_core.rules import triggers as rules
from timon_core.rules.automation import Cron, IdOrName
from timon_core.rules.conditions import Conditions
from timon_core.rules.errors import Conflict, NotFound, TimonError, show
from timon_core.rules.tasks import Priority, TaskType
from timon_core.rules.triggers import (
    Action,
    EventKind,
    Firing,
    Occasion,
    PerHour,
    Rehearsal,
    Scheme,
    SigningSecret,
    Trigger,
    Url,
)
from timon_core.rules.values import Cursor, Label, Limit, Line, Name, Page, Pairs, Prose, Slug
from timon_core.store.projects import in_project, project_named
from timon_core.store.triggers import FiringRow, TriggerRow, visible_triggers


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
            action: What it does. A webhook is a signed POST to the url.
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
        tx, title = self._tx, title or name
        source = {"cron": cron, "timezone": timezone, "event": event, "webhook": webhook}
        of_tasks = {"agent": agent, "task_type": task_type, "priority": priority}
        targets = {"secret": secret, "workflow": workflow, "url": url}
        rules.check_shape(action, {**source, **of_tasks, **targets})
        conditions.check(filter)
        templates.check(f"{title}\n{text}", rules.ROOTS, where=f"The trigger {name}")
        columns: dict[str, Any] = {"event": event, "webhook": webhook, "priority": priority}
        columns["project_id"] = project_named(project).id if project else tx.caller.project_id
        if cron is not None:
            columns |= standing.schedule_columns(tx, cron, timezone)
        if action == "task":
            columns |= standing.task_columns(tx, agent, project, task_type)
        if workflow is not None:
            target = drafting.visible(tx, workflow)
            drafting.admit(tx, drafting.published(target).definition, target.project_id)
            columns["workflow_id"] = target.id
        kept, made = {}, {}
        if webhook and secret:
            webhooks.check_secret(webhook, secret)
            kept["secret"] = secret
        elif webhook:
            made["secret"] = webhooks.secret_from(os.urandom(24))
        if url is not None:
            columns["host"] = str(reachable(url.strip(), tx.settings))
            kept["url"], made["signing_secret"] = url.strip(), webhooks.secret_from(os.urandom(24))
        if kept or made:
            columns["sealed"] = seal(self._session.home, json.dumps(kept | made))
        row = standing.set_up(
            tx,
            "trigger",
            name,
            enabled=enabled and not tx.caller.is_mission,
            action=action,
            conditions=filter,
            per_hour=per_hour,
            title=title,
            text=text,
            **columns,
        )
        if cron or not workflow:  # A workflow may need an input that only a delivery brings.
            with firing.undone(self._session):  # Or a refusal would come only when it fires.
                firing.act(self._session, row, occasions.of_tick(tx.now))
        if tx.caller.is_mission:
            cure = f"See `timon trigger get {name}`, then run `timon trigger enable {name}`"
            standing.alert(tx, row, f"was set up by {tx.caller.name}, and is off. {cure}")
        return attrs.evolve(
            row.trigger(tx.now),
            secret=made.get("secret"),
            signing_secret=made.get("signing_secret"),
        )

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
        return standing.visible(self._tx, "trigger", id).trigger(self._tx.now)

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
            FiringRow.trigger_id == standing.visible(self._tx, "trigger", id).id,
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
        row = standing.own(self._tx, "trigger", id)
        occasion = self._sample(row)
        if payload is not None:
            automation.check_nesting("payload", payload)
            occasion = Occasion(event=occasion.event, payload=payload)
        occasion = attrs.evolve(occasion, event=event or occasion.event)
        title = text = None
        if passed := firing.passed_over(row, occasion):
            detail = passed[1]
        elif until := firing.held_until(row, self._tx.now):
            detail = rules.rate_limited(row.per_hour, until).message
        else:
            try:
                with firing.undone(self._session):
                    firing.act(self._session, row, occasion)
                detail = f"Its action is {row.action}."
                title, text = firing.words_of(row, occasion)
            except TimonError as error:
                detail = str(error)
        fires = title is not None
        return Rehearsal(
            fires=fires, detail=detail, title=title, text=text, payload=occasion.payload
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
        row = standing.own(self._tx, "trigger", id)
        row.delete_instance()
        standing.announce(self._tx, row, "removed")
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
            secret = standing.secrets_of(self._session.home, row)["secret"]
        scheme: Any = row.webhook
        occasion = webhooks.verify(scheme, secret, headers, body, tx.now)
        with self._session.writing() as tx:
            row = _listening(TriggerRow.id == row.id, name)
            if not row.enabled:
                raise Conflict(f"The {row.label} is off.", f"Run `timon trigger enable {name}`.")
            until = None if firing.passed_over(row, occasion) else firing.held_until(row, tx.now)
            if until:
                standing.report(tx, row, f"It refuses deliveries beyond {row.per_hour} an hour.")
            else:
                fired = firing.fire(self._session, tx, row, occasion)
        if until:
            raise rules.rate_limited(row.per_hour, until)
        if fired.outcome == "failed":  # So that the sender shows it, and can deliver it again.
            raise Conflict(f"The {row.label} failed.", f"See `timon trigger history {name}`.")
        return fired

    def _switch(self, id: IdOrName, state: str) -> Trigger:
        row = standing.own(self._tx, "trigger", id)
        standing.switch(self._tx, row, state == "enabled")
        standing.announce(self._tx, row, state)
        return row.trigger(self._tx.now)

    def _sample(self, row: TriggerRow) -> Occasion:
        if row.cron:
            return occasions.of_tick(self._tx.now)
        empty = Occasion(event=row.event or "")
        if row.account_id != self._tx.caller.account_id:  # Its owner may see what an admin may not.
            return empty
        latest = EventRow.select().where(EventRow.kind == row.event).order_by(EventRow.id.desc())
        heard = (occasions.of_event(row, event) for event in latest.limit(100))
        return next((each for each in heard if each), empty)


def _listening(which: Any, name: str) -> TriggerRow:
    if row := TriggerRow.first(which, TriggerRow.webhook.is_null(False)):
        return row
    raise NotFound(f"No trigger {show(name)} takes webhooks.", "See `timon trigger list`.")
