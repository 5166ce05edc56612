from datetime import UTC, datetime

import pytest

from timon_core import InvalidInput
from timon_core.rules.automation.agenda import appointments
from timon_core.rules.automation.workflows.files import read_file
from timon_core.rules.board.transfer import is_export
from timon_core.rules.text import decoded

TEXT = "Café 上 🍵\nTea\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_marked_text_reads_as_the_plain_one(encoding, end):
    assert decoded("It", f"\ufeff{TEXT}".replace("\n", end).encode(encoding)) == TEXT


@pytest.mark.parametrize("text", ["", "é", "Ã©", "+AGE-", TEXT])
def test_utf_8_is_never_taken_for_something_else(text):
    assert decoded("It", text.encode()) == text


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Tea\nCafé\n".encode("cp1252"), "It is not UTF-8 text, in line 2."),
        (TEXT.encode("utf-16") + b"x", "in line 3."),
        ("Tea".encode("utf-16-le"), "NUL"),
        ("Tea".encode("utf-32"), "NUL"),
    ],
)
def test_nothing_is_guessed(content, said):
    with pytest.raises(InvalidInput, match=said):
        decoded("It", content)


def test_lossy_text_shows_what_it_lost():
    assert decoded("It", b"Caf\xe9\0", lossy=True) == "Caf\ufffd\0"


def test_workflows_calendars_and_exports_may_be_utf_16():
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20300102T090000Z\nSUMMARY:Café\nEND:VEVENT"
    calendar = f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n".encode("utf-16")
    span = (datetime(2030, 1, day, tzinfo=UTC) for day in (1, 3))

    assert [each.title for each in appointments("work", calendar, *span)] == ["Café"]
    assert read_file("f", "description: Café".encode("utf-16"))["description"] == "Café"
    assert is_export('{\r\n  "timon_export": 1'.encode("utf-16"))
