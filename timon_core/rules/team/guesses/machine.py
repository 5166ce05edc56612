"""What the machine suggests: a backend, confinement and a daily budget."""

from collections.abc import Mapping

from timon_core.rules.access.settings import Setting
from timon_core.rules.confinement.policy import Lack
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, INSTALL, SIGN_IN, Backend
from timon_core.rules.team.guesses.guess import Guess

FIRST_BUDGET = 50  # Dollars a day. The setting's default is a backstop, and no plan.


def backend(backends: Mapping[str, Backend], current: str, chosen_by: str | None) -> Guess:
    """`current` is what the project would run on as things are. Somebody's choice stays."""
    clis = [backends[name] for name in BUILT_IN_BACKENDS if backends[name].installed]
    signed_in = [each.name for each in clis if each.signed_in]
    maybe = [each.name for each in clis if each.signed_in is None and not each.problem]
    usable = signed_in or maybe
    if current not in BUILT_IN_BACKENDS or current in signed_in + maybe * bool(chosen_by):
        return Guess(name="backend", value=current, source=chosen_by or "signed in", kept=True)
    if usable and not chosen_by:
        name = current if current in usable else usable[0]
        source = "signed in" if signed_in else "installed; it does not say if it is signed in"
        return Guess(name="backend", value=name, source=source, kept=name == current)
    name = clis[0].name if clis and not (chosen_by or backends[current].installed) else current
    install = "" if backends[name].installed else f"`{INSTALL[name]}` and "
    return Guess(
        name="backend",
        value=name,
        source=chosen_by or "no agent CLI is signed in",
        kept=name == current,
        offer=usable[0] if usable else None,
        note=f"No task can start on {name} until you run {install}`{SIGN_IN[name]}`.",
    )


def confinement(setting: Setting, lack: Lack | None) -> Guess:
    value = str(setting.value)
    if value == "off":
        source = setting.variable if setting.source == "environment" else "your setting"
        note = "Agents have all your rights."
        return Guess(name="confinement", value=value, source=source, kept=True, note=note)
    return Guess(
        name="confinement",
        value=value,
        source=lack.reason if lack else "bubblewrap runs here",
        kept=True,
        offer="off" if lack else None,
        note=f"Tasks wait. {lack.cure} With it off, agents have all your rights." if lack else None,
    )


def daily_budget(setting: Setting, own: int | str | None, *, is_new: bool) -> Guess:
    if own is not None:
        return Guess(name="daily_budget", value=str(own), source="the project's own", kept=True)
    if setting.source != "default" or not is_new:
        source = f"the setting {setting.key}"
        return Guess(name="daily_budget", value=str(setting.value), source=source, kept=True)
    return Guess(name="daily_budget", value=str(FIRST_BUDGET), source="in dollars, to start with")
