"""Reading and answering cards, whatever their kind."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import peewee

from timon_core.foundation.locks import locked
from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards.commands import Permission, ProposedCommand
from timon_core.operations.cards.exhibits import Document
from timon_core.operations.cards.kind import Kind
from timon_core.operations.cards.planner import PlanForm
from timon_core.operations.cards.question_form import QuestionForm
from timon_core.operations.cards.screen_cards import Arrangement, Destination, MenuChange
from timon_core.operations.cards.setup import Portrait
from timon_core.operations.conversations.mission_records import readable, steerable, visible
from timon_core.operations.missions import transcripts
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attachments import File
from timon_core.rules.cards import cards as rules
from timon_core.rules.cards.cards import Card, Choice
from timon_core.rules.conversations.conversation_access import may_read
from timon_core.rules.errors import NotFound
from timon_core.rules.values import Cursor, Id, Label, Limit, Page, Slug
from timon_core.store.cards.cards import CardRow, ExhibitRow, card_numbered, of_card
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import agent_names
from timon_core.store.team.projects import in_project, slugs

_KINDS: dict[str, type[Kind]] = {
    "question": QuestionForm,
    "plan": PlanForm,
    "permission": Permission,
    "terminal": ProposedCommand,
    "media": Kind,
    "document": Document,
    "arrangement": Arrangement,
    "menu": MenuChange,
    "page": Destination,
    "avatar": Portrait,
}


class Cards(Area):
    """The forms, requests and exhibits in conversations."""

    @read("kanban:read", project=in_project, people_only=True)
    def list(
        self,
        *,
        project: Slug | None = None,
        mission_id: Id | None = None,
        waiting: bool = False,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Card]:
        """List cards, oldest first.

        Args:
            project: Only those of this project.
            mission_id: Only those of this mission.
            waiting: Only those that wait for you: the open ones of your own missions.
            limit: The most to return.
            cursor: Start after the card with this id.
        """
        caller = self._tx.caller
        seen = [MissionRow.id == CardRow.mission_id, *visible(caller, project)]
        seen += [MissionRow.account_id == caller.account_id] if waiting else []
        wanted: list[Any] = [peewee.fn.EXISTS(MissionRow.select(MissionRow.id).where(*seen))]
        wanted += [CardRow.mission_id == readable(caller, mission_id).id] if mission_id else []
        wanted += [CardRow.state == "open"] if waiting else []
        records = partial(_records, self._tx)
        return page_of(CardRow, *wanted, limit=limit, cursor=cursor, records=records)

    @read("kanban:read", project=of_card, people_only=True)
    def get(self, id: Id) -> Card:
        """Show a card, with its choices or its answer.

        Args:
            id: The card's id.
        """
        card = card_numbered(id)
        readable(self._tx.caller, card.mission_id)
        return _records(self._tx, [card])[0]

    @read("kanban:read", project=of_card, people_only=True)
    def content(self, id: Id) -> File:
        """Give the image, the video or the HTML that a card shows.

        Args:
            id: The card's id.
        """
        readable(self._tx.caller, card_numbered(id).mission_id)
        if row := ExhibitRow.first(ExhibitRow.card_id == id):
            return File(name=row.name, media_type=row.media_type, content=bytes(row.content))
        raise NotFound(
            f"Card {id} shows no file.", Hint("See it with {}.", action("cards.get", id=id))
        )

    @staged("kanban:change", project=of_card, people_only=True)
    def answer(self, id: Id, choice: Label, *, data: dict[str, Any] | None = None) -> Card:
        """Answer a card, once. Its agent is told.

        Args:
            id: The card's id.
            choice: The name of one of its choices.
            data: What a form was filled in with, as JSON.
        """
        session = self._session
        rules.check_data(data := data or {})
        with locked(session.home.lock("cards")):  # Or two answers could both act.
            with session.reading() as tx:
                kind, choice = _accept(tx, id, choice)
            kind.act(session, choice)
            with session.writing() as tx:
                kind, choice = _accept(tx, id, choice)
                _record(tx, kind, choice, kind.settle(tx, choice, data))
                return _records(tx, [kind.card])[0]

    @write("kanban:change", project=of_card, people_only=True)
    def undo(self, id: Id) -> Card:
        """Put your screen back as it was before you applied a card's proposal.

        Args:
            id: The card's id.
        """
        tx, card = self._tx, card_numbered(id)
        _KINDS[card.kind](card, mission := steerable(tx.caller, card.mission_id)).undo(tx)
        card.change(choice="undo", news="The user has applied it, and has undone that since.")
        transcripts.announce(tx, mission, "card.undone", "has a card undone", card_id=id)
        return _records(tx, [card])[0]


def _accept(tx: Transaction, id: int, word: str) -> tuple[Kind, str]:
    card = card_numbered(id)
    kind = _KINDS[card.kind](card, steerable(tx.caller, card.mission_id))
    rules.check_answerable(id, card.state, card.choice, card.answered_by)
    return kind, rules.chosen(id, word, kind.choices(tx))


def _record(tx: Transaction, kind: Kind, choice: str, settled: rules.Settled) -> None:
    card, mission = kind.card, kind.mission
    text = rules.telling(card.id, card.title, settled)
    remark = transcripts.tell(tx, mission, text, kind="card_answer", card_id=card.id)
    if card.blocks:  # A word from a person. Other cards may not be: a page can post by itself.
        mission.change(unattended=0, launched=0, spawned=0)
    card.change(
        state="answered",
        choice=choice,
        answer=settled.answer,
        news=settled.news,
        remark_id=remark.id,
        answered_by=tx.caller.name,
        answered_at=tx.now,
    )
    transcripts.announce(tx, mission, "card.answered", "has its answer", card_id=card.id)


def _records(tx: Transaction, rows: Sequence[CardRow]) -> Sequence[Card]:
    found = MissionRow.where(MissionRow.id.in_({row.mission_id for row in rows}))
    missions = {mission.id: mission for mission in found}
    agents = agent_names(mission.agent_id for mission in found)
    projects = slugs(mission.project_id for mission in found)
    return [
        Card(
            id=row.id,
            mission_id=row.mission_id,
            agent=agents[missions[row.mission_id].agent_id],
            project=projects.get(missions[row.mission_id].project_id),
            kind=row.kind,
            title=row.title,
            body=row.body,
            state=cast(Any, row.state),
            choices=_choices(tx, row, missions[row.mission_id]),
            choice=row.choice,
            answer=row.answer,
            answered_by=row.answered_by,
            created_at=row.created_at,
            answered_at=row.answered_at,
        )
        for row in rows
    ]


def _choices(tx: Transaction, card: CardRow, mission: MissionRow) -> tuple[Choice, ...]:
    may_answer = tx.caller.holds("kanban:change") and may_read(tx.caller, mission.account_id)
    unanswered = card.state in ("open", "shown")
    return _KINDS[card.kind](card, mission).choices(tx) if may_answer and unanswered else ()
