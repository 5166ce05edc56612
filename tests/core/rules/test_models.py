import pytest

from timon_core.records import Backend
from timon_core.rules.board.model_choice import Level, choose, offers, with_defaults

BACKENDS = {
    "claude": Backend(name="claude"),
    "copilot": Backend(name="copilot"),
    "local": Backend(name="local", command="x", models=("small", "opus")),
}


def pick(**levels):
    return choose([Level(source, *pair) for source, pair in levels.items()], BACKENDS)


def test_each_level_fills_only_what_is_empty():
    chosen = pick(task=(None, None), group=(None, "haiku"), series=("claude", "opus"))

    assert (chosen.backend, chosen.backend_from) == ("claude", "series")
    assert (chosen.model, chosen.model_from) == ("haiku", "group")


def test_model_of_a_lower_level_does_not_follow_onto_another_backend():
    chosen = pick(task=("copilot", None), series=("claude", "claude-x"), agent=(None, "gpt-5"))

    assert (chosen.model, chosen.clash) == ("gpt-5", None)
    assert "claude-x, from series" in chosen.notes[0]
    assert "copilot, from task" in chosen.notes[0]


def test_it_does_follow_where_the_backend_lists_it():
    assert pick(task=("local", None), agent=("claude", "opus")).model == "opus"


def test_model_that_outranks_a_backend_without_it_is_a_clash_of_the_two_levels():
    chosen = pick(group=(None, "gpt-5"), agent=("claude", "opus"))

    assert chosen.model is None
    assert "gpt-5, from group, is not one of the backend claude, from agent" in chosen.clash


def test_backend_that_is_gone_is_a_clash():
    assert "does not exist" in pick(agent=("removed", None)).clash


def test_none_ends_the_search_for_a_fallback():
    assert pick(task=("none", None), series=("copilot", None)) is None
    assert pick(task=(None, None)) is None


@pytest.mark.parametrize(
    ("backend", "model", "offered"),
    [
        ("claude", "opus", True),
        ("claude", "company-gateway-model", True),
        ("claude", "gpt-5", False),
        ("copilot", "claude-sonnet-4.5", True),
        ("copilot", "opus", False),
        ("local", "large", False),
    ],
)
def test_what_a_backend_offers(backend, model, offered):
    assert offers(BACKENDS[backend], model) is offered


@pytest.mark.parametrize(
    ("agent", "orchestrator", "runs_on"),
    [
        ((None, None), ("copilot", "gpt-5"), ("copilot", "gpt-5")),
        ((None, None), ("claude", "opus"), ("local", None)),
        (("claude", None), ("copilot", "gpt-5"), ("claude", None)),
        ((None, "small"), ("copilot", "gpt-5"), ("local", "small")),
    ],
)
def test_work_follows_an_orchestrator_off_claude_unless_a_level_speaks(
    agent, orchestrator, runs_on
):
    levels = with_defaults([Level("agent", *agent)], Level("it", *orchestrator), "local")

    chosen = choose(levels, BACKENDS)

    assert (chosen.backend, chosen.model) == runs_on
