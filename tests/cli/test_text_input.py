import io

from timon_cli.secret_input import read_pairs, read_value


def test_long_text_may_be_saved_by_powershell(cli, acme, timon, tmp_path):
    (file := tmp_path / "brief.md").write_bytes("Café\r\nTea".encode("utf-16"))

    assert cli("task", "create", "--title", "T", "--description-file", str(file)).code == 0
    assert timon.tasks.get(1).description == "Café\nTea"


def test_each_piped_line_is_read_in_the_encoding_of_the_first(monkeypatch):
    piped = io.BytesIO("é1\r\né2\r\nkey\r\nfile\r\n".encode("utf-16"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))

    assert read_pairs(["A", "B"]) == {"A": "é1", "B": "é2"}
    assert read_value("Value") == "key\nfile\n"
