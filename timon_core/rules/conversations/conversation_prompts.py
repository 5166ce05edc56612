"""What a conversation's agent hears in a turn, and from whom."""

from collections.abc import Sequence
from pathlib import PurePath

from attrs import evolve

from timon_core.rules.conversations.conversations import Remark
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import clip

GO_ON = "A spending cap has cut this turn short. Once there is room, go on from there."
_RECALLED = 60_000  # Characters.


def with_files(remark: Remark, folder: PurePath) -> Remark:
    """For an agent, which finds the remark's files below `folder`."""
    if not (files := remark.data.get("files")):
        return remark
    paths = "".join(f"\n- {folder / str(each['id']) / each['name']}" for each in files)
    return evolve(remark, text=f"{remark.text}\n\nFiles sent with this message:{paths}")


def spoken(remarks: Sequence[Remark]) -> str:
    """A person's words stand bare. Any other's are labelled, so that none can pose as a person."""
    return "\n\n".join(map(_labelled, remarks))


def prompt(new: Sequence[Remark], earlier: Sequence[Remark], cut_short: str = "") -> str:
    """`earlier` is for an agent that has no session in which to remember it."""
    told = "\n\n".join(f"[{each.author}] {clip(each.text, 10_000)}" for each in earlier)
    past = with_output("This conversation so far:", told[-_RECALLED:]) if told else ""
    return "\n\n".join(filter(None, (past, cut_short, spoken(new)))) + "\n"


def _labelled(remark: Remark) -> str:
    if remark.speaker == "peer":
        return with_output(f"The agent {remark.author} writes:", remark.text)
    return f"[Timon] {remark.text}" if remark.speaker == "timon" else remark.text


def mission_return(id: int, agent: str, *, answer: str | None, error: str | None) -> str:
    if error is not None:
        return with_output(f"Mission {id} ({agent}), which you started, has failed:", error)
    news = f"Mission {id} ({agent}), which you started, has answered."
    return with_output(news, clip(answer or "", 20_000))
