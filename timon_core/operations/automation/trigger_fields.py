"""From what is said of a trigger or a routine to its columns, new or changed."""

import json
import os
from typing import Any

from timon_core.foundation.home import Home
from timon_core.foundation.sealing import seal
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation import workflow_validation
from timon_core.operations.automation.outgoing_requests import reachable
from timon_core.operations.team.roles import check_runs, project_awaiting
from timon_core.rules.access.settings import Settings
from timon_core.rules.actions import Blank, Hint, partial_action
from timon_core.rules.automation import conditions, templates, webhooks
from timon_core.rules.automation import triggers as rules
from timon_core.rules.automation.schedules import read_schedule
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.errors import InvalidInput
from timon_core.store.team.agents import AgentRow, agent_named
from timon_core.store.team.projects import project_named

_AS_GIVEN = ("action", "event", "webhook", "priority", "per_hour")
_OF_AN_ACTION = ("agent_id", "task_type", "workflow_id", "host")


def columns_of(
    home: Home, tx: Transaction, name: str, shape: dict[str, Any], signing_secret: str | None = None
) -> tuple[dict[str, Any], dict[str, str]]:
    """`shape` has the arguments of `Triggers.create`. Also gives the secrets that were made."""
    rules.check_shape(shape["action"], shape)
    conditions.check_filter(shape["filter"])
    title = "" if shape["action"] in ("workflow", "sync") else shape["title"] or name
    text = shape["text"] or ""
    templates.check(f"{title}\n{text}", rules.ROOTS, where=f"The trigger {name}")
    paths = templates.paths_in(f"{title}\n{text}", "payload")
    reads = {f"The trigger {name}": [*paths, *conditions.paths_in(shape["filter"])]}
    project = shape["project"]
    columns = {each: shape[each] for each in _AS_GIVEN} | dict.fromkeys(_OF_AN_ACTION)
    columns |= {"title": title, "text": text, "conditions": shape["filter"]}
    columns["project_id"] = project_named(project).id if project else tx.caller.project_id
    if shape["cron"] is not None:
        columns |= schedule_columns(tx, shape["cron"], shape["timezone"])
    if shape["action"] == "task":
        columns |= task_columns(tx, shape["agent"], project, shape["task_type"])
    if shape["workflow"] is not None:
        target = workflow_validation.visible(tx, shape["workflow"])
        workflow_validation.admit(
            tx, workflow_validation.published(target).definition, target.project_id
        )
        columns["workflow_id"] = target.id
        reads[f"The workflow {target.slug}"] = [
            f"input.{p}" for p in workflow_validation.record(target).inputs
        ]
    if not shape["webhook"]:
        for reader, paths in reads.items():
            rules.check_known(reader, paths, shape["event"])
    secrets: dict[str, Any] = {}
    if shape["webhook"]:
        secrets["secret"] = shape["secret"]
        if shape["secret"]:
            webhooks.check_secret(shape["webhook"], shape["secret"])
    if shape["url"] is not None:
        secrets |= {"url": shape["url"].strip(), "signing_secret": signing_secret}
        columns["host"] = str(reachable(secrets["url"], tx.settings))
    made = {each: webhooks.secret_from(os.urandom(24)) for each in secrets if secrets[each] is None}
    columns["sealed"] = seal(home, json.dumps(secrets | made)) if secrets else None
    return columns, made


def schedule_columns(tx: Transaction, cron: str, timezone: str | None) -> dict[str, str]:
    schedule = read_schedule(cron, timezone or users_zone(tx.settings), tx.now)
    return {"cron": schedule.cron, "timezone": schedule.timezone}


def users_zone(settings: Settings) -> str:
    if settings.timezone != "local":
        return settings.timezone
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        raise InvalidInput(
            "This machine's time zone has no name that Timon can keep.",
            Hint(
                "Name yours, as in {}.",
                partial_action(
                    "config.set", "Set the time zone", key="timezone", value=Blank("Europe/Paris")
                ),
            ),
        ) from None


def task_columns(
    tx: Transaction, agent: str | None, project: str | None, task_type: TaskType | None
) -> dict[str, Any]:
    """Who runs its tasks, and where. It is settled now, so no payload has a say."""
    if awaited := project_awaiting(tx, agent, task_type or "code", project):
        agent, project = None, awaited
    runner: AgentRow | None = agent_named(agent) if agent else None
    project_id = project_named(project).id if project else runner.project_id if runner else None
    project_id = project_id or tx.caller.project_id
    task_type = task_type or ("code" if project_id else "chore")
    if runner:
        check_runs(runner, task_type, project_id)
    return {
        "agent_id": runner.id if runner else None,
        "project_id": project_id,
        "task_type": task_type,
    }
