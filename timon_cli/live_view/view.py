"""Keeping the live view up to date: one thread reads the board, and another draws."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from timon_cli.live_view import drawing
from timon_cli.live_view.footer import Footer
from timon_cli.live_view.rows import Glance, Reader
from timon_cli.terminal import Styled, has_colour
from timon_core import Timon, TimonError
from timon_core.records import Event

_DRAW_EVERY, _READ_EVERY, _LONGEST_REST = 0.25, 0.5, 5  # Seconds.
_REST = 10  # Times as long as a reading took, so that a large board does not slow its engine.


class LiveView:
    def __init__(self, timon: Timon, since: datetime) -> None:
        self._timon, self._since = timon, since
        self._latest = Glance(since, [], 0, []), time.monotonic()
        self._is_stale = False
        self._landed = 0
        self._over = threading.Event()
        self._footer = Footer(self._lines)

    def count(self, event: Event) -> None:
        self._landed += event.kind == "task.landed"

    @contextlib.contextmanager
    def shown(self) -> Iterator[None]:
        reading = threading.Thread(target=self._read, daemon=True)
        painting = threading.Thread(target=self._draw, daemon=True)
        with self._footer.shown():
            reading.start()
            painting.start()
            try:
                yield
            finally:
                self._over.set()
                painting.join()
        reading.join()  # After the terminal is restored, since a server may be slow to answer.

    def _read(self) -> None:
        reader = Reader(self._timon, self._since)
        rest = took = 0.0
        with self._timon:
            while not self._over.wait(rest):
                began = time.monotonic()
                try:
                    glance = reader.glance(drawing.room_for_rows(self._footer.size()[1]))
                    self._latest, self._is_stale = (glance, began), False
                except (TimonError, OSError):  # The engine reports these.
                    self._is_stale = True
                # One slow reading says little: the first has imports to do.
                before, took = took, time.monotonic() - began
                rest = min(max(_READ_EVERY, _REST * min(before, took)), _LONGEST_REST)

    def _draw(self) -> None:
        while not self._over.wait(_DRAW_EVERY):
            self._footer.draw()

    def _lines(self, width: int, height: int) -> list[str]:
        glance, read_at = self._latest
        now = glance.at + timedelta(seconds=time.monotonic() - read_at)
        notes = [
            Styled(f"{self._landed} landed" * bool(self._landed), "green"),
            Styled(drawing.clock(now - self._since), "dim"),
            Styled("the board does not answer" * self._is_stale, "red"),
        ]
        return drawing.lines(
            glance,
            now=now,
            notes=[each for each in notes if each.text],
            width=width,
            height=height,
            colour=has_colour(),
            unicode=sys.stdout.encoding.lower().startswith("utf"),
        )
