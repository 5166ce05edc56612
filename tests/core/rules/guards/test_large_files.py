import pytest

from timon_core.rules.delivery.guards import large_files
from timon_core.rules.delivery.guards.change import NewFile


@pytest.mark.parametrize(
    ("size", "at_tip", "said"),
    [
        (5 * 2**20, True, []),
        (5 * 2**20 + 1, True, ["The change adds a file over 5 MB: a.bin (5.0 MB)"]),
        (7 * 2**20, False, ["An earlier commit adds a file over 5 MB: a.bin (7.0 MB)"]),
    ],
)
def test_limit_is_five_megabytes(size, at_tip, said):
    flags = large_files.flags([NewFile(path="a.bin", size=size, at_tip=at_tip)], every_commit=True)

    assert [flag.message.partition(". ")[0] for flag in flags] == said
