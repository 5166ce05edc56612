import pytest

from timon_core.rules.delivery.guards.flags import Flag, after_guards

DEFAULTS = {"meant": (), "approval": "risky", "approved": False, "has_check": True}


def flag(code, *paths):
    return Flag(code=code, message="Found.", paths=paths or ("a",))


@pytest.mark.parametrize(
    ("flags", "given", "outcome"),
    [
        ([], {}, "queue"),
        ([], {"approval": "all"}, "ask"),
        ([flag("ci_changed")], {}, "ask"),
        ([flag("ci_changed")], {"approval": "none"}, "queue"),
        ([flag("ci_changed")], {"approved": True}, "queue"),
        ([flag("ci_changed"), flag("large_file")], {}, "send_back"),
        ([flag("credential")], {"approval": "none"}, "send_back"),
        ([flag("credential")], {"approval": "none", "meant": ["a"]}, "ask"),
        ([flag("credential", "a", "b")], {"meant": ["a"]}, "send_back"),
        ([flag("side_dropped")], {"approval": "none"}, "ask"),
        ([flag("assertions_removed")], {}, "prove"),
        ([flag("assertions_removed")], {"has_check": False}, "ask"),
        ([flag("assertions_removed"), flag("check_changed")], {}, "ask"),
        ([flag("assertions_removed", "tests/add.rs")], {}, "prove"),
        ([flag("assertions_removed", "src/add.rs")], {}, "ask"),
    ],
)
def test_who_acts_on_what_the_guards_found(flags, given, outcome):
    assert after_guards(flags, **DEFAULTS | given) == outcome
