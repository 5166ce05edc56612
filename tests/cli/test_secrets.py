import io

import pytest


@pytest.fixture
def pipe(monkeypatch):
    return lambda data: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("piped", "stored"),
    [
        (b"hunter2", "hunter2"),
        (b"hunter2\n", "hunter2"),
        (b"\xef\xbb\xbfhunter2\r\n\r\n", "hunter2"),
        (b"BEGIN\r\nkey\r\nEND\r\n", "BEGIN\nkey\nEND\n"),
    ],
)
def test_value_comes_from_standard_input_however_it_was_saved(cli, pipe, piped, stored):
    pipe(piped)

    assert "timon secret grant KEY" in cli.text("secret", "set", "KEY")
    assert cli.json("secret", "reveal", "KEY")["value"] == stored
    assert "KEY" in cli.text("secret", "list")


def test_value_has_no_flag_and_may_not_be_empty(cli, pipe):
    pipe(b"\n")

    assert cli("secret", "set", "KEY", "--value", "hunter2").code == 2
    assert "at least 4 characters" in cli("secret", "set", "KEY").err


def test_git_gets_a_secret_for_its_own_host_and_protocol_and_erases_none(cli, pipe):
    def git(action, protocol="https", host="example.com"):
        pipe(f"protocol={protocol}\nhost={host}\nwwwauth[]=Basic realm=a\n\n".encode())
        return cli.text("git-credential", action)

    pipe(b"hunter2")
    cli.text("secret", "set", "KEY", "--host", "example.com", "--git")

    assert git("erase") == git("get", "http") == git("get", host="example.com.evil.test") == ""
    assert git("get") == "username=x-access-token\npassword=hunter2\n"
