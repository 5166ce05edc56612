"""Trying a task's app before it lands."""

import time

from attrs import evolve

from timon_core.foundation.locks import locked
from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.delivery.previews.preview_job import PreviewJob
from timon_core.operations.board import task_status
from timon_core.operations.delivery.worktree_lifecycle import sole_use, work_folder
from timon_core.operations.team.confinement import as_configured, denials, is_wanted
from timon_core.rules.actions import Hint
from timon_core.rules.board.attempts import check_decided
from timon_core.rules.confinement.denials import in_words, to_blame
from timon_core.rules.delivery import previews as rules
from timon_core.rules.delivery.previews import Preview
from timon_core.rules.errors import Conflict
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import Id
from timon_core.store.board.attempts import attempts_of
from timon_core.store.board.tasks import TaskRow, of_task, task_numbered
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.team.projects import ProjectRow

_POLL = 0.05  # Seconds.
_OUTPUT, _OUTPUT_IN_AN_ERROR = 20_000, 2000


class Previews(Area):
    """The project's preview command, run on a task's work. It outlives Timon's own processes."""

    @staged("kanban:change", project=of_task, people_only=True)
    def start(self, id: Id, *, wait: bool = True) -> Preview:
        """Run the app as it is in a task's worktree, unless it is running, and give its link.

        It runs in a copy that follows the worktree, so nothing that it writes can land.

        Args:
            id: The id of any task of the chain.
            wait: Wait until the app listens or fails.
        """
        preview = self._find(id)
        with sole_use(self._session, preview.head_id):
            if preview.job.is_told_to_stop() or not preview.is_alive():
                self._launch(preview)
        while wait and preview.is_alive() and preview.link() is None:
            time.sleep(_POLL)
        found = self._record(preview)
        if wait and found.state == "failed":
            said = f"The preview of task #{found.task_id} did not start. {found.reason}"
            raise Conflict(
                with_output(said, found.output[-_OUTPUT_IN_AN_ERROR:]),
                Hint("{}{}", found.hint or "", in_words(to_blame(found.denied, ()))),
            )
        return found

    @staged("kanban:change", project=of_task, people_only=True)
    def status(self, id: Id) -> Preview:
        """Show a task's preview: its link, or why it has ended, and its latest output.

        Args:
            id: The id of any task of the chain.
        """
        return self._record(self._find(id))

    @staged("kanban:change", project=of_task, people_only=True)
    def stop(self, id: Id) -> Preview:
        """Stop a task's preview, and throw away what the app has written.

        Args:
            id: The id of any task of the chain.
        """
        preview = self._find(id)
        with sole_use(self._session, preview.head_id):
            was_alive = preview.is_alive()
            preview.stop()
            if was_alive:
                self._announce(preview, "stopped")
        return self._record(preview)

    def _find(self, id: int) -> PreviewJob:
        with self._session.reading() as tx:
            head = task_numbered(id).head()
            if not head.lands:
                raise Conflict(
                    f"Task #{id} has no worktree, so there is nothing to preview.",
                    "Only the code and doc tasks of a git repository have one.",
                )
            return PreviewJob(tx.home, head.id)

    def _launch(self, preview: PreviewJob) -> None:
        session, id = self._session, preview.head_id
        work = work_folder(session, id)
        with session.reading() as tx:
            check_decided(id, attempts_of(id))
            project, row, settings = _project(id), worktree_of(id), tx.settings
            confinement = as_configured(session, project) if is_wanted(tx) else None
        script = rules.command_to_run(project.slug, project.preview)
        state = row.state if row else None
        rules.check_worktree(id, state, exists=work.exists(), has_set_up=bool(project.setup))
        preview.stop()  # It may be on its way out.
        with locked(session.home.lock("previews")):
            others = [each.head_id for each in PreviewJob.alive(session.home)]
            with session.reading() as tx:
                hidden = tx.caller.hidden_projects
                visible = [t.id for t in TaskRow.having(id=others) if t.project_id not in hidden]
            rules.check_room(len(others), settings.max_previews, visible)
            preview.launch(
                script,
                work,
                confinement,
                pass_env=project.pass_env,
                start_ms=settings.preview_start_ms,
                idle_ms=settings.preview_idle_ms,
            )
        self._announce(preview, "started")

    def _announce(self, preview: PreviewJob, change: str) -> None:
        """Never with the link, since viewers and agents read events."""
        with self._session.writing() as tx:
            head = TaskRow.by_id(preview.head_id)
            task_status.announce(tx, head, f"preview.{change}", f"had its preview {change}")

    def _record(self, preview: PreviewJob) -> Preview:
        job, state = preview.job, preview.job.state()
        with self._session.reading() as tx:
            project = _project(preview.head_id)
            denied = denials(tx, project, job.denied())
        found = Preview(task_id=preview.head_id, state="stopped", command=project.preview)
        if state == "new":
            return found
        output = job.tail("stdout", _OUTPUT)
        found = evolve(found, confined=job.is_confined(), output=output, denied=denied)
        if state == "running":
            url, port = preview.link() or (None, None)
            found = evolve(found, command=preview.script(), url=url, port=port)
            return evolve(found, state="running" if url else "starting")
        ended = job.exit()
        cause = (ended.cause == "stopped" and preview.verdict()) or ended.cause
        final, reason, hint = rules.ending(cause, str(ended), project.slug)
        return evolve(found, state=final, reason=reason, hint=hint)


def _project(head_id: int) -> ProjectRow:
    return ProjectRow.by_id(TaskRow.by_id(head_id).project_id)
