"""What becomes of an error in a step: it blocks that one task, and the rest go on."""

import contextlib

from timon_core.engine.step import Overtaken, Step
from timon_core.engine.threads import log
from timon_core.operations.board import task_status
from timon_core.operations.board.project_problems import problem_of
from timon_core.rules.actions import named_in, restored
from timon_core.rules.errors import TimonError


def block_for(step: Step, error: Exception) -> None:
    if not isinstance(error, TimonError | OSError):
        log.error("Task #%s met an unexpected error.", step.task_id, exc_info=error)
    with contextlib.suppress(Overtaken), step.writing() as (tx, task):
        if problem_of(tx, task.project()):
            return  # The step is played again when that has gone.
        if task.head().merged_sha is None:
            cures = named_in(error.hint) if isinstance(error, TimonError) else ()
            task_status.block(tx, task, restored(str(error) or repr(error), cures))
        else:
            task_status.overtake(tx, task)
