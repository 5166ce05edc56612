import pytest

from timon_core.rules.delivery.set_up_files import Replaced, as_meant, wrote


@pytest.mark.parametrize(
    ("replaced", "parents", "own", "meant"),
    [
        pytest.param(None, ["old"], [], "found", id="the agent's own version"),
        pytest.param(Replaced("old"), ["old"], [], "old", id="the set-up's"),
        pytest.param(Replaced(""), [""], [], "", id="a file that the set-up made"),
        pytest.param(Replaced("old"), ["mine"], ["mine"], "old", id="a change taken back"),
        pytest.param(Replaced("old"), ["newer"], [], "newer", id="the base has moved on"),
        pytest.param(Replaced("old"), ["old", "newer"], [], "newer", id="in a merge of the base"),
        pytest.param(Replaced("old"), ["old", "found"], [], "found", id="the base has it too"),
        pytest.param(Replaced("merged", False), ["a", "b"], [], "merged", id="set up mid-merge"),
    ],
)
def test_what_a_commit_should_hold(replaced, parents, own, meant):
    assert as_meant("found", replaced, parents, own) == meant


@pytest.mark.parametrize(
    ("modified", "changed", "is_its"),
    [
        pytest.param(15, 15, True, id="written"),
        pytest.param(1, 35, True, id="unpacked"),
        pytest.param(25, 25, False, id="made between two runs"),
        pytest.param(25, 35, False, id="only given another mode"),
        pytest.param(15, 45, False, id="renamed by the agent"),
    ],
)
def test_ignored_file_is_the_set_ups_by_its_times(modified, changed, is_its):
    assert wrote([(10, 20), (30, 40)], modified=modified, changed=changed) == is_its


def test_without_a_set_up_no_file_is_its():
    assert not wrote([], modified=1, changed=1)
