"""Parts of Timon that are off until someone switches them on."""

from attrs import frozen

from timon_core.rules.ideas import OUTCOMES_PLUGIN

BUILT_IN = {OUTCOMES_PLUGIN: "Gives ideas an outcome, and fires todo_resolved for each new one."}


@frozen(kw_only=True)
class Plugin:
    """An optional part of Timon."""

    name: str
    description: str
    enabled: bool
