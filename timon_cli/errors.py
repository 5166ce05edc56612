"""Telling the user what went wrong."""

import sys

from timon_cli.terminal import Styled, say, say_json
from timon_core import InvalidInput, TimonError, Unavailable


class UsageError(InvalidInput):
    """The words are not a command. Whether a value is good is for the core to say."""


def report(error: Exception, *, as_json: bool) -> int:
    """Print the error, and give the exit code."""
    known = _explained(error)
    if as_json:
        say_json(known.as_json(), to=sys.stderr)
    else:
        say(Styled("error: ", "red"), known.message, to=sys.stderr)
        say(Styled("hint: ", "dim"), known.hint, to=sys.stderr)
    return 2 if isinstance(error, UsageError) else 1


def _explained(error: Exception) -> TimonError:
    if isinstance(error, TimonError):
        return error
    if isinstance(error, OSError):
        return Unavailable(f"The system refused: {error}.", "Mend that, and try again.")
    return TimonError(
        f"Timon met an error that it did not expect: {error!r}.",
        "This is a bug. To see where it is, run the command again with PYTHONDEVMODE=1.",
    )
