"""The calls that keep an agent waiting until a person answers."""

from typing import Any

from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards import planner
from timon_core.operations.cards.new_cards import await_answer, own_mission, raise_card, subject_of
from timon_core.rules.board.plans import Parts, check_parts
from timon_core.rules.cards import commands
from timon_core.rules.cards.cards import LONGEST_WAIT, CardStatus, Patience
from timon_core.rules.cards.commands import Ruling
from timon_core.rules.cards.questions import Questions, check_questions
from timon_core.rules.cards.who_may_ask import check_asker, check_planner
from timon_core.rules.values import Line, Slug
from timon_core.store.cards.cards import CardRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.projects import in_project


class Forms(Area):
    """Asking the person who drives a mission. Asking the same again waits on the same card."""

    @staged("kanban:change")
    def question(self, *, questions: Questions, seconds: Patience = LONGEST_WAIT) -> CardStatus:
        """Ask the user for a one-off decision, and wait. To plan work, use kanban_plan.

        Args:
            questions: One to four. Each has two to four choices, or none to get free text. `tab`
                is a word or two for it. Where a choice is an action, `done_by` says whose.
            seconds: The longest to wait. A later answer comes as a message.
        """

        def ask(tx: Transaction) -> CardRow:
            mission = own_mission(tx)
            origins = [MissionRow.by_id(id) for id in mission.ancestors()[:1]]
            starter = origins[0].agent().name if origins else None
            check_asker(driven=mission.driven, started_by=starter)
            check_questions(questions)
            title = questions[0].question
            return raise_card(tx, "question", title, body, subject=subject, blocks=True)

        body = {"questions": to_json(list(questions))}
        subject = subject_of("question", body)
        return await_answer(self._session, subject, seconds, ask)

    @staged("kanban:change", project=in_project)
    def plan(
        self,
        *,
        title: Line,
        parts: Parts,
        project: Slug | None = None,
        seconds: Patience = LONGEST_WAIT,
    ) -> CardStatus:
        """Open the planner, for Kanban tasks, parallel work or a job in parts, and wait.

        The user chooses how it runs and on which models. Timon then creates any tasks.

        Args:
            title: The job, in one line.
            parts: Each `description` is a whole brief, and `acceptance` its criteria. `group` sorts
                by difficulty, into six at most; name no model. `after` names earlier parts.
            project: By default, yours.
            seconds: The longest to wait. A later answer comes as a message.
        """

        def ask(tx: Transaction) -> CardRow:
            mission = own_mission(tx)
            check_planner(driven=mission.driven)
            check_parts(parts)
            body = planner.form(tx, mission, parts, project)
            return raise_card(tx, "plan", title, body, subject=subject, blocks=True)

        subject = subject_of("plan", title, to_json(list(parts)), project)
        return await_answer(self._session, subject, seconds, ask)

    @staged("kanban:change")
    def approve(
        self,
        *,
        tool_name: Line,
        input: dict[str, Any],
        tool_use_id: Line | None = None,
        seconds: Patience = LONGEST_WAIT,
    ) -> Ruling:
        """Claude Code's permission prompt. The CLI calls it; a model has no use for it.

        Args:
            tool_name: The tool that needs leave.
            input: Its arguments.
            tool_use_id: The CLI's id for the call.
            seconds: The longest to wait.
        """

        def ask(tx: Transaction) -> CardRow:
            body = {"tool": tool_name, "input": input, "command": command}
            title = commands.headline(tool_name, input)
            return raise_card(tx, "permission", title, body, subject=subject, blocks=True)

        command = commands.command_of(tool_name, input)
        with self._session.reading() as tx:
            if refusal := commands.refusal_at_once(command, driven=own_mission(tx).driven):
                return refusal
        # A proposal of the command has this subject too, so that its Allow counts here.
        subject = subject_of(command) if command else subject_of(tool_name, input)
        return commands.ruling(await_answer(self._session, subject, seconds, ask))
