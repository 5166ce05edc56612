"""What a chain's commit says, and how its coder is asked for another message."""

import re

from timon_core.rules.values import clip

MESSAGE_REQUESTS = 3


def messages(task_id: int, title: str, summary: str | None, proposed: str | None) -> list[str]:
    """What a chain's commit may say, the best first: a hook may refuse a body or a trailer."""
    body = f"\n\n{clip(summary.strip(), 2000)}" if summary and summary.strip() else ""
    text, trailer = proposed.strip() if proposed else f"{title}{body}", f"Timon-Task: {task_id}"
    # Git reads trailers only from the last paragraph.
    ends_in_trailers = re.search(r"\n(\n[\w-]+: .*)+$", text)
    whole = f"{text}\n{trailer}" if ends_in_trailers else f"{text}\n\n{trailer}"
    return [f"{whole}\n", f"{text if proposed else title}\n"]


MESSAGE_LEAKS = "The commit message holds what looks like a credential."


def message_refused(message: str) -> str:
    subject = message.partition("\n")[0]
    return f"The repository's commit-msg hook refuses the message “{subject}”."


def message_wanted(task_id: int, *, lands_itself: bool) -> str:
    how = f"`timon worktree land {task_id}" if lands_itself else "`timon task done ID"
    return (
        "Change no file. Give another message for the whole change, as "
        f"`commit_message` ({how} --commit-message TEXT`)."
    )
