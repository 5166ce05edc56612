import subprocess

import pytest

from tests.kit.clock import wait_for
from timon_core import Forbidden, InvalidInput, NotFound


@pytest.fixture
def terminals(timon, acme):
    timon.terminals.open("acme")
    yield timon.terminals
    timon.terminals.close("acme")


@pytest.mark.needs("tmux")
def test_terminal_takes_keys_and_the_readers_size(terminals, home):
    def shown():
        return [line.rstrip() for line in terminals.view("acme", columns=61, rows=9).lines]

    shown()
    terminals.type("acme", text="echo; stty size; echo é;", key="Enter")

    wait_for(lambda: {"9 61", "é"} <= set(shown()))
    option = ["tmux", "-S", home / "tmux.sock", "show", "-w", "-t", "=acme:", "window-size"]
    assert subprocess.check_output(option) == b""  # So a client that attaches sets it again.
    with pytest.raises(InvalidInput, match="not a valid key"):
        terminals.type("acme", key="; kill-server")


@pytest.mark.needs("tmux")
def test_terminal_that_is_not_open_is_not_mistaken_for_another(terminals):
    assert not terminals.view().open


def test_file_is_read_only_from_the_projects_folder(timon, acme, repo, home, kim):
    (repo.path / "notes.md").write_text("Hi")
    (repo.path / "link").symlink_to(home / "timon.db")
    (repo.path / "big").write_bytes(bytes(2 << 20))

    assert timon.files.read("acme", path="notes.md").content == b"Hi"
    for path, error in (
        ("link", Forbidden),
        ("gone", NotFound),
        (".", NotFound),
        ("big", InvalidInput),
    ):
        with pytest.raises(error, match=path):
            timon.files.read("acme", path=path)
    with pytest.raises(Forbidden, match="projects:manage"):
        kim.files.read("acme", path="notes.md")
