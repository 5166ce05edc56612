"""An open pull request whose chain waits on it: gather the facts, ask the rule, do as it says."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from timon_core.engine.delivery.held_merges import reword
from timon_core.engine.forges import pull_comments, pull_creation
from timon_core.engine.forges.poll_context import PollContext
from timon_core.engine.step import Overtaken, Step
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.trees import merged_tree
from timon_core.host.delivery.landed_work import grew_from
from timon_core.host.delivery.local_base import build_merge
from timon_core.operations.board import halts, task_status
from timon_core.operations.board.landing_race import asking_forge
from timon_core.operations.delivery import chains, comments
from timon_core.rules.board import wait_reasons
from timon_core.rules.delivery.comments import for_coder
from timon_core.rules.delivery.merge_holds import Hold
from timon_core.rules.errors import some
from timon_core.rules.forges import coder_feedback, pulls
from timon_core.rules.forges.pulls import Facts
from timon_core.rules.forges.records import CiJob, Note, PullRequest
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.merge_queue import is_to_merge
from timon_core.store.forges.pulls import PullRow, waiting_merge
from timon_core.store.team.projects import ProjectRow, paused


class OpenPull:
    """Raises `Overtaken` if a person steps into the chain meanwhile."""

    def __init__(
        self, context: PollContext, row: PullRow, merge: TaskRow, pull: PullRequest
    ) -> None:
        self._context, self._row, self._pull = context, row, pull
        self._step = Step(context.session, merge.id, merge.attempt, None)
        self._git = context.repository.git

    @contextmanager
    def _writing(self) -> Iterator[tuple[Transaction, TaskRow]]:
        with self._step.writing() as (tx, merge):
            if waiting_merge(self._row) is None:
                raise Overtaken
            yield tx, merge

    def attend(self) -> bool:
        """Says whether the forge has merged it."""
        context, row, pull = self._context, self._row, self._pull
        with self._step.reading() as (_, merge):
            head = merge.head()
        context.fetch()
        if context.repository.pushed_tip(row.branch) != pull.head:
            context.fetch(again=True)
        if context.repository.pushed_tip(row.branch) != pull.head:  # A forge takes a push in later.
            self._wait(pulls.being_asked(head.id, pull.link))
            return False
        notes = context.forge.notes(pull.number)
        pull_creation.describe(context, row, head, pull)
        if row.owed:
            pull_comments.answer(context, row, pull, notes)
        fresh = coder_feedback.unheard(notes, row.heard, context.may_write)
        facts = self._facts(notes, has_comments=bool(fresh))
        with context.session.writing():
            row.change(ci=pulls.ci_state(facts.jobs))
        match pulls.plan(facts):
            case pulls.Repair(jobs):
                self._repair(jobs, fresh, notes)
            case pulls.Held(hold, excuses):
                self._wait(hold, **({"excused": pull.head} if excuses else {}))
            case "resolve":
                self._gate_again(pull.head, f"conflicts with {pull.base} on the forge")
            case "update":
                self._update()
            case "merge":
                return self._merge(facts)
        return False

    def _facts(self, notes: Sequence[Note], *, has_comments: bool) -> Facts:
        context, row, pull = self._context, self._row, self._pull
        jobs, base = context.forge.jobs(pull.head, pull.number), context.repository.base_tip()
        is_behind = not self._git.holds(pull.head, base)
        conflicts = is_behind and isinstance(merged_tree(self._git, base, pull.head), list)
        on_base = context.ci_of_base() if pulls.ci_state(jobs) in ("failed", None) else {}
        is_replaced = not grew_from(context.repository, pull.head, row.commit, base)
        objectors = coder_feedback.objectors(notes, context.may_write)
        with self._step.reading() as (tx, merge):
            return Facts(
                task_id=merge.head_id,
                pull=pull,
                now=tx.now,
                pushed_at=row.pushed_at,
                jobs=jobs,
                on_base=on_base,
                has_comments=has_comments,
                objectors=objectors,
                conflicts=conflicts,
                is_behind=is_behind,
                is_replaced=is_replaced,
                repaired=row.repaired == pull.head,
                excused=row.excused == pull.head,
                repairs=row.repairs,
                rounds=row.rounds,
                may_merge=_may_merge(merge) and pull.base == context.repository.base,
                pause=pause.hint if (pause := _pause_of(merge)) else None,
            )

    def _wait(self, hold: Hold, **columns: object) -> None:
        with self._writing() as (tx, merge):
            self._row.change(**columns)
            reword(tx, merge, hold)

    def _repair(self, jobs: Sequence[CiJob], fresh: Sequence[Note], notes: Sequence[Note]) -> None:
        context, row, pull = self._context, self._row, self._pull
        logs = [(job, context.forge.log(job)) for job in jobs[: coder_feedback.MOST_JOBS]]
        drafts = pull_comments.drafts(context, pull, fresh, notes)
        with self._writing() as (tx, merge):
            head = merge.head()
            said = pull_comments.take(tx, row, head, fresh, drafts)
            findings = [
                for_coder(head.id, said),
                jobs and coder_feedback.ci_findings(pull.head, logs),
            ]
            row.change(
                sent_back=row.commit,
                repaired=pull.head if jobs else row.repaired,
                repairs=0 if said else row.repairs + 1,
                rounds=row.rounds + 1,
            )
            head.change(rounds=1)
            halts.halt(tx, head)
            task = chains.ask_for_repair(tx, head, "\n\n".join(map(str, filter(None, findings))))
            comments.mark_sent(said, task)
            causes = dict.fromkeys([*(each.author for each in said), *["CI"] * bool(jobs)])
            news = f"is sent back by {some(causes)}: {pull.link}"
            task_status.announce(tx, head, "task.sent_back", news)

    def _update(self) -> None:
        repository, pull = self._context.repository, self._pull
        message = f"Merge {pull.base} into {self._row.branch}"
        built = build_merge(repository, pull.head, repository.base_tip(), message)
        commit = built if isinstance(built, str) else pull.head
        self._gate_again(commit, f"is brought up to date with {pull.base}")

    def _gate_again(self, commit: str, news: str) -> None:
        """The gate calls the merger for a conflict, and checks and pushes the result."""
        with self._writing() as (tx, merge):
            self._row.change(rounds=self._row.rounds + 1)
            task_status.announce(tx, merge, "merge.requested", news)
            chains.arm_merge(tx, merge.head(), commit)

    def _merge(self, facts: Facts) -> bool:
        context, row, pull = self._context, self._row, self._pull
        if pull.queued:
            self._wait(pulls.in_queue(facts))
            return False
        if row.entries >= pulls.QUEUE_ENTRIES:
            self._wait(pulls.dropped_by_queue(facts))
            return False
        with asking_forge(context.session.home, facts.task_id):
            with self._writing() as (_, merge):
                if _pause_of(merge) or not _may_merge(merge):
                    raise Overtaken
                style = ProjectRow.by_id(merge.project_id).record().merge_style
                row.change(enqueued=True)  # It may be, for all that the next engine knows.
            answer = context.forge.merge(pull, style)
        is_queued = answer.outcome in ("joined", "queued")
        with context.session.writing():
            entries = row.entries + (answer.outcome == "joined")
            row.change(enqueued=is_queued, entries=entries)
        if is_queued:
            self._wait(pulls.in_queue(facts))
        elif answer.outcome == "behind" and facts.is_behind and facts.rounds < pulls.ROUNDS:
            self._update()
        elif answer.outcome != "merged":
            self._wait(pulls.not_merged(facts, answer.reason or "It is behind"))
        return answer.outcome == "merged"


def _may_merge(merge: TaskRow) -> bool:
    return ProjectRow.by_id(merge.project_id).landing == "auto" or is_to_merge(merge)


def _pause_of(merge: TaskRow) -> wait_reasons.Wait | None:
    return paused().holding(merge.project_id, merge.series)
