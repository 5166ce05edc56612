import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from timon_core.backends.probes import codex
from timon_core.rules.board.model_choice import Level, choose, offers
from timon_core.rules.team import doctor
from timon_core.rules.team.agents import INSTALL, Backend, Gauge
from timon_core.rules.team.probes import TESTED_VERSIONS, Answer, lack, reopens


def test_tested_versions_are_the_pinned_ones():
    pinned = json.loads((Path(__file__).parents[2] / "agent_clis/package.json").read_text())

    tested = {INSTALL[name].split()[-1]: version for name, version in TESTED_VERSIONS.items()}
    assert tested == pinned["dependencies"]


@pytest.mark.parametrize(
    ("name", "complete", "model", "offered"),
    [
        ("claude", False, "claude-opus-5-6", True),
        ("claude", False, "gpt-listed", True),
        ("claude", False, "gpt-5", False),
        ("copilot", False, "gpt-5", True),
        ("copilot", True, "gpt-5", False),
        ("copilot", True, "gpt-listed", True),
    ],
)
def test_only_a_complete_list_refuses_what_it_lacks(name, complete, model, offered):
    backend = Backend(name=name, models=("gpt-listed",), models_complete=complete)

    assert offers(backend, model) is offered


def test_a_partial_list_lets_in_no_model_that_was_meant_for_another_backend():
    levels = [Level("the task", "claude", None), Level("the agent", "mine", "small")]

    assert choose(levels, {"claude": Backend(name="claude", models=("opus",))}).model is None


@pytest.mark.parametrize(
    ("closed_for", "was_signed_in", "is_signed_in", "news"),
    [
        ("missing", None, True, True),
        ("missing", None, None, True),
        ("missing", None, False, False),
        ("signed_out", False, True, True),
        ("signed_out", False, None, False),
        ("signed_out", True, True, False),
        ("signed_out", None, True, False),
        ("usage_limit", False, True, False),
    ],
)
def test_only_news_reopens_a_backend(closed_for, was_signed_in, is_signed_in, news):
    before = Backend(name="claude", closed_for=closed_for, signed_in=was_signed_in)

    assert reopens(before, Answer(version="1.0.0", signed_in=is_signed_in)) is news


def test_opencodes_own_models_need_no_account():
    backend = Backend(name="opencode", installed=True, signed_in=False)

    assert (lack(backend, "opencode/big-pickle"), lack(backend, "a/b")) == (None, "signed_out")


@pytest.mark.parametrize(
    ("version", "used", "status"),
    [((2, 38, 0), True, "ok"), ((2, 9, 5), True, "failed"), (None, False, "note")],
)
def test_git_fails_only_where_a_repository_needs_it(version, used, status):
    assert doctor.of_git(version, (2, 38), used=used).status == status


def test_codex_windows_become_gauges():
    primary = {"usedPercent": 40, "windowDurationMins": 300, "resetsAt": 1893456000}
    limits = {"primary": primary, "secondary": {"usedPercent": 7, "resetsAt": None}}

    assert list(codex.gauges({"rateLimits": limits})) == [
        Gauge(name="five_hour", used_percent=40, resets_at=datetime(2030, 1, 1, tzinfo=UTC)),
        Gauge(name="secondary", used_percent=7, resets_at=None),
    ]
