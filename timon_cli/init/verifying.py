"""Verifying a project, with each step shown as it ends."""

import logging

from timon_cli import layout
from timon_cli.terminal import say
from timon_cli.views.setup import trial
from timon_core import Timon
from timon_core.records import Trial, Verification

_WIDTH = len("confinement")


class _Steps(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Trial] = []

    def emit(self, record: logging.LogRecord) -> None:
        if step := getattr(record, "trial", None):
            self.shown.append(step)
            trial(step, _WIDTH)
        else:
            layout.paragraph(record.getMessage(), lead=" " * (_WIDTH + 10), style="dim")


def verify(timon: Timon, slug: str, *, quiet: bool) -> Verification:
    if quiet:
        return timon.projects.verify(slug)
    say()
    log, steps = logging.getLogger("timon.verify"), _Steps()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(steps)
    try:
        result = timon.projects.verify(slug)
    finally:
        log.removeHandler(steps)
        log.setLevel(level)
    for step in result.steps:
        if step not in steps.shown:
            trial(step, _WIDTH)
    return result
