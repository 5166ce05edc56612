"""The dialog that asks for what a partial action lacks."""

from collections.abc import Sequence

from timon_core import InvalidInput, Timon
from timon_core.rules.errors import show, some
from timon_http.web.cures import THEN
from timon_http.web.forms import document
from timon_http.web.view import Names


def cure(
    timon: Timon,
    *,
    operation: str = "",
    label: str = "",
    arguments: str = "{}",
    missing: Sequence[str] = (),
) -> Names:
    known = timon.operation(operation).parameters
    for name in missing:
        if name not in known:
            raise InvalidInput(
                f"{operation} has no argument {show(name)}.", f"It takes {some(known, 50)}."
            )
    names: Names = {"operation": operation, "label": label, "missing": missing}
    return names | {"arguments": document("arguments", arguments), "then": THEN.get(operation, "")}
