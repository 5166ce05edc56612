"""Putting the messages of Timon's commits to the repository's commit-msg hook."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from timon_core.engine.step import Step
from timon_core.host.delivery.commit_messages import history_command, message_command
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.host.missions.jobs import Command, Job
from timon_core.rules.delivery import commit_messages
from timon_core.rules.missions.quoting import with_output


class MessageRefused(NamedTuple):
    text: str


def first_accepted(step: Step, work: WorkFolder, messages: Sequence[str]) -> str | MessageRefused:
    """The first of these that the hook accepts, with what the hook has added to it."""
    with step.reading() as (tx, task):
        project, timeout_ms = task.project(), tx.settings.check_timeout_ms
    refusals = []
    for message in messages:

        def command(_: Job, message: str = message) -> Command:
            env = step.environment(project, work.folder)
            return work.confine(message_command(message, work.folder, env, timeout_ms))

        job, ended = step.script(f"hook {zlib.crc32(message.encode())}", "commit-msg hook", command)
        if ended.ok and (accepted := job.output(20_000)).strip():
            return accepted.replace("\0", "")
        refusals += [with_output(commit_messages.message_refused(message), job.tail(most=10_000))]
    return MessageRefused(refusals[0])


def accepts_history(step: Step, work: WorkFolder, start: str, commit: str) -> bool:
    """Whether the hook accepts the message of each commit since `start`."""
    with step.reading() as (tx, task):
        project, timeout_ms = task.project(), tx.settings.check_timeout_ms

    def command(_: Job) -> Command:
        commits = work.repository.git("rev-list", f"{start}..{commit}").split()
        env = step.environment(project, work.folder)
        return work.confine(history_command(commits, work.folder, env, timeout_ms))

    return step.script(f"hook {commit}", "commit-msg hook on its commits", command).exit.ok
