from datetime import datetime

import pytest

from tests.kit.calendars import calendar
from tests.kit.missions import talking
from timon_core import Forbidden, InvalidInput
from timon_core.host.automation.calendars import expand

WEEKLY = "UID:w SUMMARY:Réunion DTSTART;TZID=America/New_York:20310303T090000 DURATION:PT1H"
WORK = calendar(
    f"{WEEKLY} RRULE:FREQ=WEEKLY EXDATE;TZID=America/New_York:20310317T090000",
    "UID:w SUMMARY:Moved RECURRENCE-ID;TZID=America/New_York:20310324T090000 "
    "DTSTART:20310325T100000Z",
    "SUMMARY:Holiday DTSTART;VALUE=DATE:20310302 DTEND;VALUE=DATE:20310305",
    "SUMMARY:Floating DTSTART:20310304T120000",
    "SUMMARY:Off STATUS:CANCELLED DTSTART:20310304T120000Z",
)
EXPECTED = [
    "03-02 00:00 Holiday",
    "03-03 15:00 Réunion",
    "03-04 12:00 Floating",
    "03-10 14:00 Réunion",  # New York has changed its clocks, and Paris has not.
    "03-25 11:00 Moved",
]


@pytest.fixture(autouse=True)
def _in_paris(timon, clock):
    timon.config.set("timezone", "Europe/Paris")
    clock.set("2031-03-03T08:00+01:00")


def lines(timon, **span):
    return [f"{each.start:%m-%d %H:%M} {each.title}" for each in timon.agenda.show(**span).entries]


@pytest.mark.parametrize("saved", [WORK, "\ufeff" + WORK.replace("\r\n", "\n") + "\n"])
def test_file_gives_its_repeats_and_exceptions_in_the_users_zone(timon, tmp_path, saved):
    (tmp_path / "work.ics").write_text(saved)
    timon.calendars.add("work", path=tmp_path / "work.ics")

    assert lines(timon, days=28) == lines(talking(timon), days=28) == EXPECTED


def test_feed_is_read_anew_and_one_that_fails_hides_nothing_else(stage, timon, service, tmp_path):
    service.answer = lambda request: request.reply(WORK)
    added = timon.calendars.add("feed", url=f"{service.url}/k3y.ics")
    (tmp_path / "one.ics").write_text(calendar("SUMMARY:Dentist DTSTART:20310303T100000Z"))
    timon.calendars.add("folder", path=tmp_path)
    assert lines(timon, days=1) == [EXPECTED[0], "03-03 11:00 Dentist", EXPECTED[1]]

    service.answer = lambda request: request.reply(status=404)
    agenda = timon.agenda.show()

    assert [each.title for each in agenda.entries] == ["Dentist"]
    assert agenda.problems[0].startswith(f"Calendar feed: {service.url} answered 404.")
    assert "k3y" not in str([added, agenda, stage.query("SELECT * FROM calendar")])


def test_timons_own_work_is_listed(stage, timon):
    timon.routines.create(name="Tidy", agent_name="main", cron="0 7 * * *", prompt="Tidy")
    timon.triggers.create(name="plan", cron="0 9 * * mon", action="idea")
    timon.triggers.create(name="off", cron="0 9 * * mon", action="idea", enabled=False)
    stage.add("Release", start_at=datetime.fromisoformat("2031-03-04T18:00Z"))

    assert lines(timon, days=2) == ["03-03 09:00 plan", "03-04 07:00 Tidy", "03-04 19:00 Release"]
    assert lines(timon, start="2031-03-05T07:00", days=1) == ["03-05 07:00 Tidy"]
    assert timon.agenda.show(limit=2).truncated


@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        ("", "not valid iCalendar"),
        ("<html>Sign in</html>", "not valid iCalendar"),
        (WORK[:200], "not valid iCalendar"),
        (calendar("SUMMARY:Tick DTSTART:19900101T000000Z RRULE:FREQ=SECONDLY"), "'Tick' repeats"),
        (calendar("DTSTART:19900101T000000Z RRULE:FREQ=DAILY;INTERVAL=0"), "no interval"),
        (calendar("SUMMARY:Someday"), "'Someday' has no start"),
    ],
)
def test_what_is_no_calendar_is_refused_and_not_stored(timon, tmp_path, content, refusal):
    (tmp_path / "bad.ics").write_text(content)

    with pytest.raises(InvalidInput, match=refusal):
        timon.calendars.add("bad", path=tmp_path / "bad.ics")

    assert timon.calendars.list().items == ()


def test_repeat_that_never_comes_is_given_up(clock):
    never = calendar("DTSTART:20200101T000000Z RRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30")

    with pytest.raises(InvalidInput, match="within 1 s"):
        expand("odd", [never.encode()], clock(), clock(), seconds=1)


def test_member_sees_no_calendar_of_anothers_and_reads_no_file(stage, timon, tmp_path):
    (tmp_path / "work.ics").write_text(WORK)
    timon.calendars.add("work", path=tmp_path / "work.ics")
    timon.users.create("ann", role="member")
    ann = stage.account("ann")

    assert lines(ann) == []
    with pytest.raises(Forbidden, match="settings:manage"):
        ann.calendars.add("work", path=tmp_path / "work.ics")


def test_frequent_routine_is_one_entry_a_day(timon):
    timon.routines.create(name="Poll", agent_name="main", cron="*/15 * * * *", prompt="Look")

    week = timon.agenda.show()

    assert (len(week.entries), week.truncated) == (7, False)
    last = week.entries[-1]
    assert (f"{last.start:%H:%M} {last.end:%H:%M}", last.times) == ("00:00 23:45", 96)
