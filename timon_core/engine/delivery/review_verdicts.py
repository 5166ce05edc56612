"""What follows from a review's verdict. An approval holds for the one commit that was reviewed."""

from timon_core.engine.step import Step
from timon_core.operations.delivery import attempt_picking, chains, comments
from timon_core.rules.delivery.comments import for_coder


def act_on_verdict(step: Step) -> None:
    with step.writing() as (tx, review):
        review.change(follow_up=False)
        if review.head().undecided and not attempt_picking.follow_reviewer(tx, review):
            return
        if review.verdict == "approved" and review.commit:
            chains.arm_merge(tx, review.head(), review.commit)
        elif review.verdict == "approved":
            chains.close_approved(tx, review.head())
        else:
            findings = review.comment or review.summary or "It gave no reasons."
            on_lines = comments.made_in(review)
            findings = f"{findings}\n\n{for_coder(review.head_id, on_lines)}".strip()
            task = chains.send_back(
                tx, review.head(), f"The review asks for changes:\n\n{findings}"
            )
            if task.chain_id:  # Otherwise they stay open, for a person to send.
                comments.mark_sent(on_lines, task)
