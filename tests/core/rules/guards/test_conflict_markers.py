import pytest

from timon_core.rules.delivery.guards import conflict_markers

OPEN, MIDDLE, CLOSE = (sign * 7 for sign in "<=>")
CONFLICT = f"{OPEN} HEAD\na\n{MIDDLE}\nb\n{CLOSE} main\n"


@pytest.mark.parametrize(
    ("before", "after", "flagged"),
    [
        ("", CONFLICT, True),
        ("", CONFLICT.replace("\n", "\r\n"), True),
        ("", f"a\n{CLOSE} 1a2b3c4 (Add a thing)\n", True),
        ("", f"{OPEN}\na\n{MIDDLE}\nb\n{CLOSE}\n", True),
        (CONFLICT, CONFLICT * 2, True),
        (CONFLICT, f"More.\n{CONFLICT}", False),
        ("", f"Install\n{MIDDLE}\n\nOptions\n{CLOSE}\n", False),
        ("", f"{CLOSE} as she wrote, seven replies ago\n", False),
        ("", f'if line.startswith("{OPEN} "):\n', False),
        ("", f"\0\n{CONFLICT}", False),
    ],
)
def test_only_new_markers_count(change, before, after, flagged):
    flags = conflict_markers.flags(change({"a": before}, {"a": after}))

    assert [flag.paths for flag in flags] == [("a",)] * flagged
