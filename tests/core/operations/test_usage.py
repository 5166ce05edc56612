import pytest

from tests.kit.billing import cast_billed_coder
from timon_core import Forbidden
from timon_core.records import Used

BILLED = Used(turns=1, input_tokens=5000, output_tokens=40, cost_usd=1.25)
UNKNOWN = Used(turns=1, input_tokens=None, output_tokens=None, cost_usd=None)


@pytest.fixture
def landed(stage):
    """A chain whose coder reports its figures, and whose reviewer does not."""
    cast_billed_coder(stage, read=5000, written=40, cost=1.25)
    id = stage.add()
    stage.run()
    return id


def test_unknown_is_not_zero_and_a_partial_sum_says_so(stage, landed):
    usage = stage.timon.budgets.usage()

    total = usage.total
    assert (total.turns, total.tokens, total.cost_usd) == (2, 5040, 1.25)
    assert (total.tokens_partial, total.cost_partial) == (True, True)
    assert [(row.project, row.used) for row in usage.projects] == [("acme", total)]
    assert [(row.agent, row.used) for row in usage.agents] == [
        ("acme.coder", BILLED),
        ("acme.reviewer", UNKNOWN),
    ]
    assert [(row.backend, row.model) for row in usage.models] == [
        ("claude", "opus"),
        ("acme.reviewer", None),
    ]
    assert [(row.chain_id, row.used) for row in usage.tasks] == [
        (landed, BILLED),
        (landed, UNKNOWN),
    ]


def test_since_and_limit(stage, landed, clock):
    since = clock()
    later = stage.add()
    stage.run()

    usage = stage.timon.budgets.usage(since=since, limit=1)

    assert (usage.total.turns, usage.unlisted_tasks) == (2, 1)
    assert [row.task_id for row in usage.tasks] == [later]


def test_outsider_sees_nothing_of_a_closed_project(stage, landed):
    for name in ("inside", "outside"):
        stage.timon.users.create(name, role="member")
    stage.configure(members=["inside"])
    outsider = stage.account("outside").budgets

    usage = outsider.usage()

    assert (usage.total, usage.projects, usage.agents, usage.tasks) == (Used(), (), (), ())
    assert stage.account("inside").budgets.usage().total.turns == 2
    with pytest.raises(Forbidden):
        outsider.usage(project="acme")
    with pytest.raises(Forbidden):
        outsider.chain_get(landed)
