"""Agents writing to each other."""

from datetime import timedelta

from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.conversations.new_missions import open_conversation
from timon_core.operations.missions import transcripts
from timon_core.operations.team import mode_limits
from timon_core.rules.access.permissions import require_project
from timon_core.rules.conversations import messages as rules
from timon_core.rules.conversations.conversation_access import reads_all
from timon_core.rules.conversations.conversations import title_of
from timon_core.rules.conversations.messages import (
    Body,
    HeldPair,
    Message,
    MessageKind,
    MessageStatus,
)
from timon_core.rules.errors import Conflict, InvalidInput, NotFound
from timon_core.rules.values import Cursor, Id, Limit, Line, Name, Page
from timon_core.store.conversations.messages import MessageRow, PairRow, message_records
from timon_core.store.missions.missions import MissionRow, calling_mission
from timon_core.store.team.agents import AgentRow, agent_named


class Messages(Area):
    """An agent has one inbox for each account that it acts for."""

    @write("kanban:change")
    def send(
        self,
        to: Name,
        *,
        text: Body,
        kind: MessageKind = "msg",
        reply_to: Id | None = None,
        idempotency_key: Line | None = None,
    ) -> Message:
        """Write to an agent. Only a request wakes it; the rest waits in its inbox.

        Args:
            to: The agent's name.
            text: What you say.
            kind: Use request when you need the agent to act and answer.
            reply_to: The message that this answers. A response to a request wakes who asked.
            idempotency_key: Sending the same key again adds nothing.
        """
        tx, recipient = self._tx, agent_named(to)
        require_project(tx.caller, recipient.project_id)
        answered = _received(tx, reply_to) if reply_to else None
        if answered and answered.sender_id != recipient.id:
            raise InvalidInput(
                f"Message {reply_to} came from {answered.sender}, not from {to}.",
                "Answer it with agent_reply.",
            )
        return _post(tx, recipient.id, kind, text, answered)

    @write("kanban:change")
    def reply(self, id: Id, *, text: Body) -> Message:
        """Answer a message. The answer to a request goes to the mission that asked.

        Args:
            id: The message's id.
            text: Your answer.
        """
        answered = _received(self._tx, id)
        return _post(self._tx, answered.sender_id, "response", text, answered)

    @read("kanban:read")
    def receive(self, *, limit: Limit = 100, cursor: Cursor | None = None) -> Page[Message]:
        """Read the messages that wait in your inbox. They stay there until they are picked.

        Args:
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        waiting = *_inbox(self._tx), MessageRow.status == "pending"
        return page_of(MessageRow, *waiting, limit=limit, cursor=cursor, records=message_records)

    @write("kanban:change")
    def pick(self, id: Id) -> Message:
        """Take a message out of your inbox. Only one caller ever gets it.

        Args:
            id: The message's id.
        """
        row = _received(self._tx, id)
        if row.status != "pending":
            raise Conflict(
                f"Message {id} is already {row.status}.", "See what waits with agent_recv_messages."
            )
        row.change(status="picked")
        return message_records([row])[0]

    @read("kanban:read", people_only=True)
    def list(
        self,
        *,
        agent: Name | None = None,
        status: MessageStatus | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Message]:
        """List the messages of your agents, newest first.

        Args:
            agent: Only those from or to this agent.
            status: Only those with this status.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = _readable(self._tx)
        wanted += [MessageRow.status == status] if status else []
        if agent is not None:
            id = agent_named(agent).id
            wanted += [(MessageRow.sender_id == id) | (MessageRow.recipient_id == id)]
        return page_of(
            MessageRow, *wanted, limit=limit, cursor=cursor, records=message_records, backwards=True
        )

    @read("kanban:read", people_only=True)
    def held_pairs(self) -> Page[HeldPair]:
        """List the pairs of agents whose messages are held until you write to either."""
        held = MessageRow.select().where(MessageRow.status == "held", *_readable(self._tx))
        pairs = []
        for pair in PairRow.where(PairRow.held == 1):
            both = pair.low_id, pair.high_id
            theirs = held.where(MessageRow.sender_id.in_(both), MessageRow.recipient_id.in_(both))
            if row := theirs.order_by(MessageRow.id.desc()).first():
                (last,) = message_records([row])
                names = AgentRow.by_id(pair.low_id).name, AgentRow.by_id(pair.high_id).name
                hint = rules.how_to_release(names[0], _conversation_of(row))
                pairs += [HeldPair(agents=names, last_message=last, hint=hint)]
        return Page(tuple(pairs))


def _readable(tx: Transaction) -> list[object]:
    return [] if reads_all(tx.caller) else [MessageRow.account_id == tx.caller.account_id]


def _conversation_of(message: MessageRow) -> int | None:
    """A task's mission may have ended by the time that a person writes."""
    sent_from = MissionRow.first(MissionRow.id == message.sender_mission_id)
    return sent_from.id if sent_from and sent_from.task_id is None else None


def _inbox(tx: Transaction) -> list[object]:
    own = calling_mission(tx.caller)
    addressed = MessageRow.recipient_id == (own.agent_id if own else None)
    return [addressed, MessageRow.account_id == tx.caller.account_id, MessageRow.status != "held"]


def _received(tx: Transaction, id: int) -> MessageRow:
    if row := MessageRow.first(MessageRow.id == id, *_inbox(tx)):
        return row
    raise NotFound(f"You have no message {id}.", "See what waits with agent_recv_messages.")


def _post(
    tx: Transaction,
    recipient_id: int | None,
    kind: MessageKind,
    text: str,
    answered: MessageRow | None,
) -> Message:
    own = calling_mission(tx.caller)
    row = MessageRow.create(
        kind=kind,
        account_id=tx.caller.account_id,
        sender=own.agent().name if own else tx.caller.name,
        sender_id=own and own.agent_id,
        sender_mission_id=own and own.id,
        recipient_id=recipient_id,
        reply_to=answered and answered.id,
        status="pending",
        created_at=tx.now,
        text=text,
    )
    request = answered if answered and answered.kind == "request" and kind == "response" else None
    if request is not None:
        request.change(status="answered")
    to_itself = recipient_id in (row.sender_id, None)
    if rules.wakes(kind, answers_request=request is not None, to_itself=to_itself):
        if own and _is_held(tx, row):
            row.change(status="held")
        elif listener := _asker(request) if request else _listener(tx, own, row):
            heard = rules.as_heard(row.id, kind, text, row.reply_to)
            transcripts.tell(
                tx,
                listener,
                heard,
                speaker="peer" if own else "person",
                author=row.sender,
                kind=kind,
                message_id=row.id,
            )
            row.change(status="delivered", mission_id=listener.id)
    tx.record("message.sent", f"Message {row.id} is {row.status}", project_id=tx.caller.project_id)
    return message_records([row])[0]


def _asker(request: MessageRow) -> MissionRow | None:
    """None where it can hear no more. The answer then waits in its agent's inbox."""
    mission = MissionRow.first(MissionRow.id == request.sender_mission_id)
    return None if mission is None or (mission.task_id and mission.ended_at) else mission


def _listener(tx: Transaction, own: MissionRow | None, request: MessageRow) -> MissionRow:
    """A conversation that the sender came from or has started, or else a new one of its own.

    Any other might hold more rights than the sender.
    """
    agent = AgentRow.by_id(request.recipient_id)
    if own is not None:
        related = MissionRow.id.in_(own.ancestors()) | (MissionRow.parent_id == own.id)
        of_agent = MissionRow.agent_id == request.recipient_id, MissionRow.task_id.is_null()
        if known := MissionRow.where(related, *of_agent):
            rules.check_listening(agent.name, known[-1].id, known[-1].outcome)
            if known[-1].parent_id == own.id:  # The sender may have been lowered since.
                mode_limits.lower_mission(tx, known[-1])
            return known[-1]
    return open_conversation(tx, agent, title=title_of(request.text))


def _is_held(tx: Transaction, row: MessageRow) -> bool:
    low, high = sorted((row.sender_id or 0, row.recipient_id or 0))
    known = PairRow.first(PairRow.low_id == low, PairRow.high_id == high)
    pair = known or PairRow.create(low_id=low, high_id=high)
    since = tx.now - timedelta(milliseconds=tx.settings.wake_pair_window_ms)
    recent = MessageRow.select().where(MessageRow.pair_id == pair.id, MessageRow.created_at > since)
    if not pair.held and (count := recent.count()) >= tx.settings.wake_pair_max_messages:
        pair.change(held=True)
        names = AgentRow.by_id(low).name, AgentRow.by_id(high).name
        alert = rules.pair_alert(*names, count, _conversation_of(row))
        tx.record("pair.held", alert, project_id=tx.caller.project_id)
    if not pair.held:
        row.change(pair_id=pair.id)
    return bool(pair.held)
