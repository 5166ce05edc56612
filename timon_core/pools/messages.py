"""What a worker and Timon say to each other. None of it goes through Temporal."""

from collections.abc import Sequence
from typing import Annotated, Literal

from attrs import frozen

from timon_core.host.missions.jobs import Exit
from timon_core.rules.team.pools import Pool
from timon_core.rules.values import AtMost, Between, Name, Text

Slots = Annotated[int, Between(1, 1000)]
# A worker makes one up for each turn. The first to show one has the turn.
Ticket = Annotated[str, Text(32, r"[0-9a-f]{32}", "32 hexadecimal digits", concealed=True)]
Commit = Annotated[str, Text(64, r"[0-9a-f]{40}|[0-9a-f]{64}", "a commit's full id")]
# All that Timon reads of a turn.
Spool = Literal["confined", "stdout", "stderr", "denied"]

LARGEST_BUNDLE = 1 << 30  # Bytes, from a worker.


@frozen(kw_only=True)
class CheckIn:
    pool: Pool
    name: Name
    slots: Slots
    backends: Annotated[Sequence[Name], AtMost(20)]
    leaving: bool = False


@frozen(kw_only=True)
class Welcome:
    queue: str
    timeout: float  # The seconds of silence after which a worker counts as lost.


@frozen(kw_only=True)
class Claim:
    worker: Name


@frozen(kw_only=True)
class Chunk:
    """Its offset makes it safe to send twice."""

    spool: Spool
    offset: Annotated[int, Between(0, 2 << 30)]
    data: bytes


@frozen(kw_only=True)
class Report:
    chunks: Annotated[Sequence[Chunk], AtMost(10)] = ()
    exit: Exit | None = None  # It comes last, after all the output and the work.


@frozen(kw_only=True)
class Reply:
    stop: bool
    excused: bool  # The agent waits for a person, so its time stands still.
    rung: bool  # It has a message.
