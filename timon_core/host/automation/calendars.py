"""Working out calendars in a process that can be ended: a repeat rule may never come to an end."""

import pickle
import subprocess
import sys
from datetime import datetime

from timon_core.rules.automation.agenda import AgendaEntry, appointments
from timon_core.rules.errors import InvalidInput, TimonError, Unavailable

_PATIENCE = 30  # Seconds.


def expand(
    source: str, contents: list[bytes], start: datetime, end: datetime, seconds: int = _PATIENCE
) -> list[AgendaEntry]:
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((source, contents, start, end)),
            capture_output=True,
            timeout=seconds,
            check=True,
        ).stdout
    except subprocess.TimeoutExpired:
        raise InvalidInput(
            f"Its repeats were not worked out within {seconds} s.",
            "Look for a repeating event that never takes place, or ask for fewer days.",
        ) from None
    except subprocess.CalledProcessError as error:
        why = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unavailable(f"Its reader failed: {why}.", "Export the calendar again.") from None
    result: list[AgendaEntry] | TimonError = pickle.loads(output)
    if isinstance(result, TimonError):
        raise result
    return result


def _answer() -> list[AgendaEntry] | TimonError:
    source, contents, start, end = pickle.load(sys.stdin.buffer)
    try:
        return [each for content in contents for each in appointments(source, content, start, end)]
    except TimonError as error:
        return error


if __name__ == "__main__":
    pickle.dump(_answer(), sys.stdout.buffer)
