"""A confined CLI's copy of a sign-in file."""

import json
import os

import pytest

from timon_core.host.confinement.sign_in import SignIn
from timon_core.rules.confinement.sign_in import is_due, renewed

OLD = {"openai": {"type": "oauth", "access": "a", "refresh": "r", "expires": 2**50}}


def with_tokens(**fields):
    return {"openai": OLD["openai"] | fields}


@pytest.mark.parametrize(
    ("users", "copy", "result"),
    [
        (OLD, with_tokens(access="b", expires=5), with_tokens(access="b", expires=5)),
        (OLD, {**OLD, "https://x.example": {"type": "wellknown"}}, OLD),
        (OLD, with_tokens(type="wellknown", key="PATH", token="."), OLD),
        (OLD, with_tokens(access="", refresh={"a": 1}, expires="1"), OLD),
        (OLD, {}, OLD),
        (with_tokens(access="mine"), with_tokens(access="b"), with_tokens(access="mine")),
        ({}, with_tokens(access="b"), {}),
    ],
)
def test_only_renewed_tokens_come_back(users, copy, result):
    assert renewed(users, OLD, copy) == result


def test_token_is_due_shortly_before_its_end():
    jwt = "e30.eyJleHAiOjEwMDB9.x"  # It ends at 1000.
    for entry in ({"expiresAt": 1_000_000}, {"expires": 1_000_000}, {"access_token": jwt}):
        assert [is_due({"own": entry}, now) for now in (0, 900)] == [False, True]
    assert not is_due({"own": {"expires": 0}, "tokens": {"access_token": "opaque"}}, 900)


def test_renewals_pass_both_ways_and_no_copy_is_left(tmp_path):
    users, copy, other = (tmp_path / name for name in ("users", "copy", "other"))
    users.write_text(json.dumps({**OLD, "mcpOAuth": {"a": "b"}}))
    sign_in = SignIn(str(users), str(copy))

    sign_in.give()
    assert json.loads(copy.read_text()) == OLD

    copy.write_text(json.dumps(with_tokens(access="inside")))
    sign_in.exchange()
    assert json.loads(users.read_text()) == {**with_tokens(access="inside"), "mcpOAuth": {"a": "b"}}
    assert users.stat().st_mode & 0o777 == 0o600

    users.write_text(json.dumps(with_tokens(access="outside")))
    sign_in.exchange()
    assert json.loads(copy.read_text()) == with_tokens(access="outside")

    other.write_text(json.dumps(with_tokens(access="of another file")))
    copy.unlink()
    copy.symlink_to(other)
    sign_in.close()
    assert json.loads(users.read_text()) == with_tokens(access="outside")
    assert not os.path.lexists(copy)
