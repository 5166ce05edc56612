"""Taking conversations further. Like a task's step, `advance` can be played again at any time."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timon_core.engine.missions import turn_endings
from timon_core.engine.missions.turn_command import Assignment
from timon_core.engine.missions.turns import note_turn, take_turn
from timon_core.engine.step import Overtaken, StillRunning
from timon_core.engine.threads import Threads, log
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.folder_removal import remove_folder
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.missions import conversation_outcomes, transcripts
from timon_core.operations.missions.runs import end_run, is_void, supervise
from timon_core.operations.team.working_folders import home_folder
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.conversations import conversation_limits, conversation_prompts
from timon_core.rules.errors import StorageFailed, TimonError
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team import closed_backends
from timon_core.store.board.usage import spend_of
from timon_core.store.conversations.uploads import UploadRow
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.missions.transcripts import RemarkRow, queued, remark_records
from timon_core.store.team.backends import all_backends


def attend(session: Session, live_work: LiveWork, threads: Threads, url: str | None) -> None:
    """Record the turns that have ended, and hand each conversation that can go on to a thread."""
    occupied = set()
    for run in live_work.conversation_runs:
        busy = ("mission", run.mission_id) in threads.busy()
        void = is_void(run, live_work.conversations.get(run.mission_id or 0))
        state = supervise(session.home, run, void=void, in_hand=busy)
        if state == "ended":
            with session.writing() as tx:
                end_run(tx, run)
        elif state != "new" or void:
            occupied.add(run.mission_id)
    for id in live_work.active_conversations - occupied:
        threads.submit(
            ("mission", id), partial(_advance, Conversation(session, id, url)), "conversations"
        )


class Conversation:
    def __init__(self, session: Session, id: int, url: str | None) -> None:
        self._session = session
        self._id = id
        self._url = url
        self._turn = 0

    @contextlib.contextmanager
    def writing(self) -> Iterator[tuple[Transaction, MissionRow]]:
        """Raises `Overtaken` once the turn in hand has been stopped."""
        with self._session.writing() as tx:
            mission = MissionRow.by_id(self._id)
            if not mission.in_turn or mission.turn != self._turn:
                raise Overtaken
            yield tx, mission

    def advance(self) -> None:
        with self._session.reading():
            mission, run = self._turn_in_hand()
        if run is None:
            with self._session.writing() as tx:
                self._begin(tx, MissionRow.by_id(self._id))
                mission, run = self._turn_in_hand()
        if run is None:
            return
        self._turn = mission.turn
        assignment = partial(self._assignment, mission)
        self._conclude(
            take_turn(
                self._session,
                mission,
                run,
                url=self._url,
                writing=self.writing,
                assignment=assignment,
            )
        )

    def _turn_in_hand(self) -> tuple[MissionRow, RunRow | None]:
        mission = MissionRow.by_id(self._id)
        own = RunRow.mission_id == mission.id, RunRow.attempt == mission.turn
        return mission, RunRow.first(*own) if mission.in_turn else None

    def _begin(self, tx: Transaction, mission: MissionRow) -> None:
        dying = RunRow.first(RunRow.mission_id == mission.id, RunRow.ended_at.is_null())
        if (
            mission.ended_at
            or dying
            or isinstance(choice := LiveWork(tx).choice_for(mission), Wait)
        ):
            return
        if mission.unattended >= conversation_limits.MAX_UNATTENDED:
            reason = f"It has taken {mission.unattended} turns with no word from a person."
            conversation_outcomes.stop(tx, mission, f"{reason} Write to it, and it goes on.")
            return
        backend, model = choice
        if backend != mission.backend:
            transcripts.note(tx, mission, f"It goes on with {backend}.", kind="backend")
            mission.change(session_id=None)
        mission.change(backend=backend, model=model)
        transcripts.begin_turn(mission)
        RunRow.create(
            attempt=mission.turn,
            key=f"turn {mission.turn}",
            kind="turn",
            label=f"{mission.agent().name} on {backend}",
            mission_id=mission.id,
            started_at=tx.now,
        )
        transcripts.announce(
            tx, mission, "mission.started", f"takes turn {mission.turn} on {backend}"
        )

    def _assignment(self, mission: MissionRow) -> Assignment:
        home = self._session.home
        with self._session.reading() as tx:
            agent = mission.agent()
            project = mission.project()
            new, earlier, cut_short = transcripts.heard_in_turn(mission), [], ""
            if mission.session_id is None:
                past = RemarkRow.turn < mission.turn, RemarkRow.speaker != "notice"
                earlier = remark_records(RemarkRow.where(RemarkRow.mission_id == mission.id, *past))
                cut_short = self._cut_short(tx, mission)
        cwd, uploads = home_folder(home, agent, project), home.uploads(mission.id)
        new, earlier = (
            [conversation_prompts.with_files(it, uploads) for it in each] for each in (new, earlier)
        )
        return Assignment(
            cwd=cwd,
            reach=Reach(writable=[cwd]),
            prompt=conversation_prompts.prompt(new, earlier, cut_short),
            purpose="edit",
            skills=["timon-chat" if mission.driven else "timon-errand"],
            env={},
            readable=[uploads] if self._write_uploads(uploads) else [],
            web=True,
        )

    def _write_uploads(self, folder: Path) -> bool:
        """Fresh copies for each turn, since an unconfined agent can change them."""
        remove_folder(folder)
        with self._session.reading():
            listed = UploadRow.having("name", mission_id=self._id)
            for each in listed:
                (path := folder / str(each.id) / each.name).parent.mkdir(parents=True)
                path.write_bytes(UploadRow.by_id(each.id).content)
        return bool(listed)

    def _cut_short(self, tx: Transaction, mission: MissionRow) -> str:
        """What the turn before did, if it left no answer to tell of it."""
        before = mission.turn - 1
        own = RemarkRow.mission_id == mission.id, RemarkRow.turn == before
        run = RunRow.first(RunRow.mission_id == mission.id, RunRow.attempt == before)
        spend = run and spend_of(run.id)
        backend = spend and all_backends(tx.now).get(spend.backend)
        if not run or not backend or RemarkRow.first(*own, RemarkRow.speaker == "agent"):
            return ""
        return turn_endings.hand_over(self._session.home, [run], backend)

    def _conclude(self, ending: Ending) -> None:
        with self.writing() as (tx, mission):
            mission.change(concluded=mission.turn)
            lost = note_turn(tx, mission, ending)
            if lost or ending.kind in closed_backends.CLOSURES:
                transcripts.give_back(mission)
                transcripts.announce(tx, mission, "mission.deferred", "will take its turn again")
            elif ending.kind == "capped":
                transcripts.note_answer(tx, mission, ending.answer)
                transcripts.tell(tx, mission, conversation_prompts.GO_ON)
            elif ending.kind != "finished":
                conversation_outcomes.fail(tx, mission, ending.error or "The agent crashed.")
            else:
                transcripts.note_answer(tx, mission, ending.answer)
                if queued(mission.id):
                    transcripts.announce(
                        tx, mission, "mission.answered", "has answered, and goes on"
                    )
                else:
                    conversation_outcomes.complete(tx, mission, ending.answer)


def _advance(conversation: Conversation) -> None:
    """Whatever goes wrong fails this one conversation with the reason."""
    try:
        conversation.advance()
    except (StillRunning, Overtaken):
        pass
    except StorageFailed:
        raise
    except Exception as error:  # noqa: BLE001
        if not isinstance(error, TimonError | OSError):
            log.exception("A conversation met an unexpected error.")
        with contextlib.suppress(Overtaken), conversation.writing() as (tx, mission):
            conversation_outcomes.fail(tx, mission, str(error) or repr(error))
