import pytest

from timon_core.rules.board.slots import Slot, taken

SLOTS = [Slot(None), Slot(None, lent_by="a"), Slot(None, lent_by="b"), Slot("farm")]


@pytest.mark.parametrize(
    ("pool", "repository", "count"), [(None, "a", 2), (None, "c", 1), ("farm", "a", 1)]
)
def test_lent_slot_is_free_for_all_but_its_own_repository(pool, repository, count):
    assert taken(SLOTS, pool, repository) == count
