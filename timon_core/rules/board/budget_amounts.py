"""How a cap is typed, in a setting or for one budget."""

import re

from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.values import Between

NO_CAP = "none"

# Some take 0 for "no cap" and some for "spend nothing", so it means neither.
_RANGE = Between(1, 10**15)


def read_cap(given: int | str, *, called: str) -> int | str:
    """An amount with cents stays text, such as "2.50", since settings hold no fractions."""
    text, money = str(given).strip().lower(), called.lower().endswith("cost_usd")
    if text == NO_CAP:
        return NO_CAP
    if text.isdecimal() and len(text) < 20 and _RANGE.admits(int(text)):
        return int(text)
    if money and re.fullmatch(r"[0-9]{0,12}\.[0-9]{1,2}", text) and float(text):
        return f"{float(text):.2f}"
    expects = "dollars from 0.01 up, such as 2.50" if money else "a whole number from 1 up"
    raise InvalidInput(
        f"{show(given)} is not a valid {called}.",
        f"Give {expects}, in at most 15 digits, or '{NO_CAP}' for no cap.",
    )


def limit_of(cap: int | str) -> int | float | None:
    return None if cap == NO_CAP else float(cap) if isinstance(cap, str) else cap
