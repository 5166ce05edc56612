"""Booking what a turn has used so far, and giving it its allowance and its messages."""

import attrs

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.budget_totals import BudgetTotals
from timon_core.operations.missions import transcripts
from timon_core.rules.board import budgets
from timon_core.rules.conversations.conversation_prompts import spoken
from timon_core.rules.missions.live_turns import Message, Progress, ProgressReply
from timon_core.store.board.usage import spend_of, spent_before
from timon_core.store.missions.missions import MissionRow
from timon_core.store.missions.transcripts import remark_records


def exchange(tx: Transaction, run_id: int, progress: Progress) -> ProgressReply:
    row = spend_of(run_id)
    assert row is not None, "A turn is booked before it starts."
    if not row.settled:
        row.change(**attrs.asdict(progress.spend))
    mission, unheard = MissionRow.by_id(row.mission_id), []
    for remark in transcripts.urgent(mission.id):
        if remark.id in progress.heard:
            remark.change(turn=mission.turn, data={**remark.data, "mid_turn": True})
        else:
            unheard += [remark]
    # A turn counts towards the day on which it began.
    totals = BudgetTotals(tx, day=row.at)
    accounts = [totals.day(row.project_id), *([totals.chain(row.chain_id)] if row.chain_id else [])]
    caps = [cap for each in accounts for cap in each.budget.caps]
    return ProgressReply(
        allowance=budgets.allowance(caps, row.spend()),
        messages=[Message(each.id, spoken([each])) for each in remark_records(unheard)],
        before=spent_before(row),
    )
