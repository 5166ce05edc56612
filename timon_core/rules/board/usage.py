"""Sums of what turns used. A figure that no turn reported is null, never zero."""

from datetime import datetime

from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Used:
    """A sum over turns. A partial figure leaves out turns that have not reported theirs.

    `input_tokens` counts cached ones too. An estimated cost is, in part, from list prices. It
    leaves out the `unpriced` models, which have none.
    """

    turns: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    tokens_partial: bool = False
    cost_usd: float | None = 0.0
    cost_partial: bool = False
    cost_estimated: bool = False
    unpriced: tuple[str, ...] = ()

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None and self.output_tokens is None:
            return None
        return (self.input_tokens or 0) + (self.output_tokens or 0)


@frozen(kw_only=True)
class ProjectUsage:
    project: str | None
    used: Used


@frozen(kw_only=True)
class AgentUsage:
    agent: str
    used: Used


@frozen(kw_only=True)
class ModelUsage:
    """`model` is null where the choice was left to the backend."""

    backend: str
    model: str | None
    used: Used


@frozen(kw_only=True)
class TaskUsage:
    """`chain_id` is the head of its chain, or itself. `title` is null once it is deleted."""

    task_id: int | None
    chain_id: int | None
    title: str | None
    used: Used


@frozen(kw_only=True)
class ChainUsage:
    chain_id: int
    used: Used


@frozen(kw_only=True)
class Usage:
    """The same turns, summed in four ways. Each list has the costliest first."""

    since: datetime | None
    total: Used
    projects: tuple[ProjectUsage, ...]
    agents: tuple[AgentUsage, ...]
    models: tuple[ModelUsage, ...]
    tasks: tuple[TaskUsage, ...]
    unlisted_tasks: int  # Beyond the limit. The other sums include them.
