"""How a cap is typed, in a setting or for one budget."""

from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.values import Between

NO_CAP = "none"

# Some take 0 for "no cap" and some for "spend nothing", so it means neither.
_RANGE = Between(1, 10**15)


def read_cap(given: int | str, *, called: str) -> int | str:
    text = str(given).strip().lower()
    if text == NO_CAP:
        return NO_CAP
    if text.isdecimal() and len(text) < 20 and _RANGE.admits(int(text)):
        return int(text)
    raise InvalidInput(
        f"{show(given)} is not a valid {called}.",
        f"Give a whole number from 1 up, in at most 15 digits, or '{NO_CAP}' for no cap.",
    )
