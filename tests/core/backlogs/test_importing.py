from pathlib import Path

import pytest

from timon_core import StorageFailed

SAMPLES = Path(__file__).with_name("samples")
SHEET = (SAMPLES / "sheet.csv").read_text()


@pytest.fixture
def bring(timon, stage):
    def bring(text, name="plan.csv", **options):
        return timon.transfer.import_file(
            name=name, content=text.encode(), project="acme", **options
        )

    return bring


def titles(result):
    return [item.title for item in result.items]


def test_nothing_starts_until_resumed_and_a_done_task_holds_nobody(timon, stage, bring):
    result = bring("Title,Status,Depends on\nOld,Done,\nNew,,Old\n")
    old, new = (item.id for item in result.items)
    stage.run()
    assert stage.runs() == []
    assert stage.why(new).hint == "Run `timon resume --series acme-import-1`."

    timon.queue.resume(series=result.series)
    stage.run()

    assert stage.runs() == ["code", "review"]
    assert stage.task(new).merged_sha == stage.repo.tip()
    done = stage.task(old)
    assert (done.status, done.delivery, done.merged_sha) == ("DONE", None, None)
    assert stage.why(old).kind == "done"


def test_dry_run_shows_what_the_import_then_does(timon, stage, bring):
    before = timon.transfer.export()
    shown = bring(SHEET, dry_run=True)
    assert timon.transfer.export() == before

    result = bring(SHEET)

    assert [(i.title, i.status, i.priority, i.depends_on) for i in shown.items] == [
        (t.title, t.status, t.priority, tuple(map(str, t.depends_on)))
        for t in (stage.task(item.id) for item in result.items)
    ]


def test_failure_at_any_point_leaves_nothing(timon, stage, bring):
    stage.query("CREATE TRIGGER full BEFORE INSERT ON origin BEGIN SELECT abs(1 << 63); END")
    before = timon.transfer.export()

    with pytest.raises(StorageFailed):
        bring(SHEET)

    assert timon.transfer.export() == before


def test_second_import_adds_only_what_is_new_and_pauses_only_that(timon, stage, bring):
    bring(SHEET)
    timon.queue.resume()
    assert (bring(SHEET).added, bring(SHEET, name="copy.csv").known) == (0, 4)
    assert timon.queue.status().paused_series == ()

    result = bring(SHEET.replace("Add a basket", "Add a cart") + "5,Pay,,,,4,\n")

    assert titles(result) == ["Pay"]
    assert stage.task(result.items[0].id).depends_on == (4,)
    assert "another title, and stay as they are: 4 (#4)" in result.notes[0]
    assert timon.queue.status().paused_series == ("acme-import-2",)


def test_row_numbers_of_a_sheet_hide_no_new_task(bring):
    bring("Id,Title\n1,Tea\n2,Milk\n")

    assert titles(bring("Id,Title\n1,Kettle\n2,Tea\n3,Milk\n")) == ["Kettle"]
    assert titles(bring("Id,Title\n1,Rake\n", name="garden.csv")) == ["Rake"]


def test_checklist_may_repeat_a_title_and_tick_a_box_later(bring):
    assert bring("- [ ] Test\n- [ ] Test\n", name="todo.md").added == 2
    assert titles(bring("- [ ] Ship\n- [x] Test\n- [ ] Test\n", name="todo.md")) == ["Ship"]


def test_part_of_a_tracker_finds_its_dependencies_in_an_earlier_part(stage, bring):
    header = "Issue key,Summary,Inward issue link (Blocks),Status\n"
    bring(header + "S-1,First,,\n", name="Jira.csv")

    result = bring(header + 'S-2,Second,"S-1, S-9",Soon\n', name="Jira (1).csv")

    assert stage.task(2).depends_on == (1,)
    assert result.notes == (
        "These statuses count as open: 'Soon'.",
        "These dependencies are left out, since the file lacks their target: S-2 on S-9.",
    )


def test_what_was_put_off_is_blocked_and_what_waits_for_a_task_is_not(stage, bring):
    bring("Title,Status,Depends on\nA,On hold,\nB,Blocked,A\n")

    assert stage.task(1).blocked_reason == "It was imported with the status On hold."
    assert stage.task(2).status == "PENDING"


def test_ideas_fill_the_notebook_and_not_the_board(timon, bring):
    issues = (SAMPLES / "gh.json").read_text()
    bring(issues, name="gh.json", into="ideas")

    ideas = {idea.reference: idea for idea in timon.ideas.list().items}
    assert (ideas["#1"].done, ideas["#3"].urgency) == (True, "critical")
    assert ideas["#4"].links == ("https://github.example/acme/shop/issues/4",)
    assert ideas["#4"].description.endswith("It depends on #2.")
    assert (timon.tasks.list().items, timon.queue.status().paused_series) == ((), ())
    assert bring(issues, name="gh.json", into="ideas").added == 0
