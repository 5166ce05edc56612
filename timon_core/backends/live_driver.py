"""What the drivers share whose CLI is talked to while it runs."""

from collections.abc import Iterator

from timon_core.backends.driver import Output
from timon_core.backends.live import events
from timon_core.rules.missions.turns import Ending, Entry


class LiveDriver:
    """Its spool holds the events of its dialogue, and nothing as the CLI printed it."""

    title: str

    def entries(self, line: str) -> Iterator[Entry]:
        return events.entries(line)

    def ending(self, output: Output) -> Ending:
        return events.ending(output, self.title)
