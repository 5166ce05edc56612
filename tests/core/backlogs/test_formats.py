import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from timon_core import DependencyCycle, InvalidInput
from timon_core.rules.board import backlogs
from timon_core.rules.board.backlogs.dependencies import Links

SAMPLES = Path(__file__).with_name("samples")
TABLE, SHOW, YEN, BASKET = (
    "Add the prices table",
    "Show prices: café & crème",
    "Format yen",
    "Add a basket",
)
SHOP = {
    TABLE: ("done", 4, set()),
    SHOW: ("open", 2, {TABLE, YEN}),
    YEN: ("open", 5, {TABLE}),
    BASKET: ("open", 3, {SHOW}),
}


def sample(name):
    return backlogs.read(name, (SAMPLES / name).read_bytes())


def typed(text, name="file"):
    return backlogs.read(name, text.encode())


def plan(backlog):
    items, needs = backlog.items, Links(backlog).needs
    return {
        item.title: (item.state, item.level, {items[at].title for at in waits})
        for item, waits in zip(items, needs, strict=True)
    }


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["gh.json", "jira.csv", "linear.csv", "sheet.csv"])
def test_state_priority_and_dependencies_are_kept(name):
    assert plan(sample(name)) == SHOP


def test_beads_counts_priorities_down_and_only_some_links_block():
    assert plan(sample("issues.jsonl")) == SHOP | {BASKET: ("held", 3, {SHOW})}


def test_backlog_md_folder_is_read_without_its_archive(tmp_path):
    archive = shutil.make_archive(tmp_path / "shop", "zip", SAMPLES, "backlog")
    backlog = backlogs.read("shop.zip", Path(archive).read_bytes())

    assert plan(backlog) == SHOP | {
        YEN: ("open", 3, {TABLE}),
        BASKET: ("open", 3, {TABLE, SHOW}),
        "Choose a font": ("done", 3, set()),
        "Gift cards": ("held", 3, set()),
    }
    assert backlog.items[1].description == (
        "Use the locale of the visitor.\n\nRound half up.\n\n## Acceptance Criteria\n"
        "- [ ] #1 Euro works\n- [ ] #2 Yen works\n\n## Implementation Plan\n\n1. Format"
    )


def test_backlog_md_ids_stay_text_and_people_need_no_quotes():
    files = {
        "tasks/a.md": "---\nid: 2.1\ntitle: No\nassignee: @ada\n---\n",
        "tasks/b.md": "---\r\nid: 2.10\r\ntitle: Ten\r\ndependencies: [2.1]\r\n---\r\n",
        "tasks/README.md": "Our tasks.",
    }

    assert plan(backlogs.read("x", zipped(files)))["Ten"] == ("open", 3, {"No"})


def test_task_master_numbers_each_tag_and_each_family_by_itself():
    backlog = sample("tasks.json")

    assert plan(backlog) == {
        TABLE: ("done", 4, set()),
        SHOW: ("open", 2, {TABLE, "Format euro", YEN}),
        "Format euro": ("open", 2, {TABLE}),
        YEN: ("open", 2, {TABLE, "Format euro"}),
        BASKET: ("open", 3, {TABLE, SHOW}),
        "Gift cards": ("held", 3, set()),
        "Add an app icon": ("open", 3, set()),
        "Add a splash screen": ("open", 3, {"Add an app icon"}),
    }
    assert backlog.items[1].description.endswith("visitor.\n\n## Details\n\nRound half up.")


def test_task_master_subtask_means_its_sibling_by_a_bare_number():
    subtasks = [{"id": 1, "title": "B1"}, {"id": 2, "title": "B2", "dependencies": [1]}]
    tasks = [{"id": 1, "title": "A"}, {"id": 2, "title": "B", "subtasks": subtasks}]

    assert plan(typed(json.dumps({"tasks": tasks})))["B2"] == ("open", 3, {"B1"})


def test_checklist_nests_and_describes_by_indentation():
    backlog = sample("todo.md")

    assert plan(backlog) == {
        TABLE: ("done", 3, set()),
        SHOW: ("open", 3, {YEN}),
        YEN: ("open", 3, set()),
        BASKET: ("open", 3, set()),
    }
    assert backlog.items[1].description == "Use the locale of the visitor.\n\n- Round half up."
    assert [item.group for item in backlog.items] == ["Prices"] * 3 + ["Later"]


def test_issue_of_another_repository_is_not_taken_for_ours():
    elsewhere = {"number": 1, "url": "https://github.example/acme/other/issues/1"}
    issues = json.loads((SAMPLES / "gh.json").read_text())
    issues[2]["blockedBy"]["nodes"] = [elsewhere]

    assert Links(typed(json.dumps(issues))).outside == {0: ["#99"], 2: ["acme/other#1"]}


SAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: text.replace(",", ";").replace("; of", ", of"),
    "tabs": lambda text: text.replace(",", "\t").replace("\t of", ", of"),
    "header case": lambda text: text.replace("Title", " TITLE ").replace(
        "Depends on", "depends_on"
    ),
    "empty rows": lambda text: text.replace("\n", "\n,,,,,,\n\n"),
    "a title above": lambda text: "Tasks\nsep=,\n\n" + text,
    "decomposed accents": lambda text: text.replace("é", "e\u0301", 1),
    "a total": lambda text: text + "Total,,,,,1,2\n",
    "ids as floats": lambda text: text.replace("Low,1,", "Low,1.0,n/a"),
    "wide letters and digits": lambda text: text.replace("Low,1,", "\uff2cow,\uff11,"),
    "a repeated header": lambda text: text + text.partition("\n")[0],
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_csv_as_people_save_it_reads_as_the_clean_one(save):
    backlog = typed(save((SAMPLES / "sheet.csv").read_text()))

    assert plan(backlog) == SHOP
    assert backlog.items[1].description == "Use the locale, of the visitor."


@pytest.mark.parametrize("number", ["10002.0", '"10,002"', "10.002", "10 002", "1.0002E+04"])
def test_jira_finds_a_parent_by_a_number_that_a_spreadsheet_has_formatted(number):
    before, _, after = (SAMPLES / "jira.csv").read_text().rpartition(",10002,")

    assert plan(typed(f"{before},{number},{after}")) == SHOP
    assert plan(typed(f"{before},10002,{after}".replace(",10002,", f",{number},"))) == SHOP


def test_one_column_needs_no_quotes_and_boxes_in_a_cell_make_no_checklist():
    assert list(plan(typed("Title\nWash, then dry\n"))) == ["Wash, then dry"]
    assert list(plan(typed('Title,Notes\nWash,"Steps:\n- [ ] Soap"\n'))) == ["Wash"]
    assert list(plan(typed("Todo\n- [ ] Soap\n"))) == ["Soap"]


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] Wash\n- [x] Dry\n\n| Name | Status |\n|---|---|\n| Ada | away |\n",
        "Todo, notes\n- [ ] Wash\n- [x] Dry\n",
        "- [ ] Wash\n  Show id, title, status\n- [x] Dry\n",
        "| Task | Status |\n| :--- | ---: |\n| Wash | |\n| Dry | Done |\n",
    ],
)
def test_markdown_brings_its_tasks_whatever_looks_like_a_header_or_a_row(text):
    assert plan(typed(text)) == {"Wash": ("open", 3, set()), "Dry": ("done", 3, set())}


def test_columns_of_a_sheet_that_are_passed_over_are_named():
    backlog = typed("Title,Predecessors,Comes after,\nWash,,,\nDry,Wash,Wash,\n")

    assert plan(backlog)["Dry"] == ("open", 3, {"Wash"})
    assert backlog.notes == (
        "These columns are not imported: 'Comes after'.",
        "No column gives a status, so all are open. See `--column status=HEADER`.",
    )


def test_links_that_are_only_implied_give_way_to_stated_ones():
    rows = "Title,Parent,Depends on\nEpic,,\nMiddle,,Epic\nPart,Epic,Middle\nAfter,Epic,Epic\n"

    assert {title: needs for title, (_, _, needs) in plan(typed(rows)).items()} == {
        "Epic": set(),
        "Middle": {"Epic"},
        "Part": {"Middle"},
        "After": {"Epic"},
    }


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Title\nTea\nCafé\n".encode("cp1252"), "'file' is not UTF-8 text, in line 3"),
        ("Title\nTea\n".encode("utf-16-le"), "not UTF-8"),
        (b"Id,Wish\n1,Tea\n", "a column Title"),
        (b"Id,Wish,Status\n1,Tea,To do\n2,Milk,Done\n", "a column Title"),
        (b"Wish,Kind\nTea,Task\nMilk,Bug\n", "a column Title"),
        (b"\n", "is empty"),
        (b'{\n"tasks": [\n{"id": 1, "title": "A"}\n', "is not JSON"),
        (b"## Phase 1\n" + b"- [ ] a\n" * 500 + b"## Phase 2\n" + b"- [ ] b\n" * 500, "200,000"),
        (b"Title,Status\nWash, then dry,Done\n", "Row 2 has more cells"),
        (b'Title,Status\nTea,\n"Wash,\nDry,\n', "Row 3 has a double quote"),
        (b"Title\n" + b"x\n" * 50_001, "Row 50002 is past the 50,000"),
        (b"- [ ] x\n" * 60_000, "Line 50001 is past the 50,000"),
        (b'[{"title":"A"}]', "Issue 1 of the list has no number"),
        (b'[{"number":1,"title":"\\ud800"}]', "not text"),
        (b'[{"id":"a","title":"A","issue_type":"bug"}]', "a JSON list of beads' issues"),
        (b'{"name":"shop"}', "no kind that Timon imports"),
        (zipped({"xl/workbook.xml": ""}), "holds no Backlog.md task"),
        (zipped({"tasks/a.md": "---\ntitle: a: b\n---\n"}), "'tasks/a.md' has front matter"),
        (zipped({"tasks/a.md": " " * (65 << 20)}), "over the 64 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_names_the_cause_and_the_place(content, said):
    with pytest.raises(InvalidInput) as refusal:
        plan(backlogs.read("file", content))

    assert said in refusal.value.message


def test_circle_opens_at_a_task_that_is_done():
    rows = "Id,Title,Depends on,Done\n1,A,2,\n2,B,1,x\n"

    assert plan(typed(rows)) == {"A": ("open", 3, {"B"}), "B": ("done", 3, set())}


def test_circles_past_the_limit_are_refused():
    rows = "".join(f"A{n},B{n}\nB{n},A{n}\n" for n in range(101))

    with pytest.raises(DependencyCycle, match="over 100 circles"):
        plan(typed(f"Title,Depends on\n{rows}"))
