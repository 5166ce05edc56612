"""What follows from a review's verdict. An approval holds for the one commit that was reviewed."""

from timon_core.engine.step import Step
from timon_core.operations.delivery import chains


def act_on_verdict(step: Step) -> None:
    with step.writing() as (tx, review):
        review.change(follow_up=False)
        if review.verdict == "approved" and review.commit:
            chains.arm_merge(tx, review.head(), review.commit)
        elif review.verdict == "approved":
            chains.close_approved(tx, review.head())
        else:
            findings = review.comment or review.summary or "It gave no reasons."
            chains.send_back(tx, review.head(), f"The review asks for changes:\n\n{findings}")
