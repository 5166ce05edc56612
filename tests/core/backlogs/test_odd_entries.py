"""One odd entry refuses no backlog, and nothing is dropped or made runnable without a note."""

import json

import pytest

from timon_core import InvalidInput


def page(id, title, status="To Do", needs=""):
    return f"---\nid: {id}\ntitle: {title}\nstatus: {status}\ndependencies: [{needs}]\n---\n"


def entry(id, title, **fields):
    return {"id": id, "title": title, **fields}


def lines(*values):
    return "\n".join(each if isinstance(each, str) else json.dumps(each) for each in values)


def link(kind, id):
    return [{"type": kind, "depends_on_id": id}]


SOW = {"tasks/task-1.md": page("task-1", "Sow")}
FOLDERS = {
    "draft": (
        {**SOW, "drafts/draft-1.md": page("draft-1", "Bees")},
        {"Sow": "PENDING", "Bees": "BLOCKED"},
        [],
    ),
    "repeated id": (
        {**SOW, "tasks/task-1 b.md": page("task-1", "Dig")}
        | {"tasks/2.md": page("task-2", "Reap", needs="task-1")},
        {"Sow": "PENDING", "Dig": "PENDING", "Reap": "PENDING Dig Sow"},
        ["each of these ids. All are imported, and waited for: task-1"],
    ),
    "stray files": (
        {**SOW, "tasks/a.md": "Rain.", "tasks/b.md": page(2, "a: b"), "tasks/c.md": b"\xe9"},
        {"Sow": "PENDING"},
        ["'tasks/a.md' does not start", "'tasks/b.md' has front", "'tasks/c.md' is not UTF-8"],
    ),
    "old prefix": (
        {
            "tasks/farm-01.md": page("FARM-01", "Sow"),
            "tasks/farm-02.md": page("FARM-02", "Reap", needs="task-1, doc-3"),
            "tasks/farm-03.md": page("FARM-03", "Sell"),
            "drafts/draft-1.md": page("DRAFT-1", "Bees"),
        },
        {"Sow": "PENDING", "Reap": "PENDING Sow", "Sell": "PENDING", "Bees": "BLOCKED"},
        ["by its number: FARM-02", "FARM-02 on doc-3"],
    ),
    "subfolders": (
        {
            "tasks/backlog/tasks/north/task-1.md": page("task-1", "Sow"),
            "tasks/backlog/tasks/later/task-2.md": page("task-2", "Bees"),
            "tasks/backlog/tasks/archive/task-3.md": page("task-3", "Goats"),
        },
        {"Sow": "PENDING", "Bees": "BLOCKED"},
        ["'tasks/north', 'tasks/later'", "archived, and not imported: 'task-3.md'"],
    ),
}
FILES = {
    "task master: repeated subtask": (
        {"tasks": [entry(1, "Sow", subtasks=[entry(1, "Oats"), entry(1, "Rye")])]},
        {"Sow": "PENDING Oats Rye", "Oats": "PENDING", "Rye": "PENDING"},
        ["waited for: master/1.1"],
    ),
    "task master: repeated task": (
        {"tasks": [entry(1, t, subtasks=[entry(1, f"{t}1")]) for t in ("Sow", "Dig")]},
        {"Sow": "PENDING Sow1", "Sow1": "PENDING", "Dig": "PENDING Dig1", "Dig1": "PENDING"},
        ["waited for: master/1, master/1.1"],
    ),
    "task master: missing dependency": (
        {"tasks": [entry(1, "Sow"), entry(2, "Reap", dependencies=[1, 7])]},
        {"Sow": "PENDING", "Reap": "PENDING Sow"},
        ["master/2 on master/7"],
    ),
    "task master: deferred parent": (
        {
            "tasks": [
                entry(
                    1,
                    "Bees",
                    status="deferred",
                    subtasks=[entry(1, "Hive", subtasks=[entry(1, "Roof")])],
                )
            ]
        },
        {"Bees": "BLOCKED Hive", "Hive": "BLOCKED Roof", "Roof": "BLOCKED"},
        ["part of one that is blocked: master/1.1, master/1.1.1"],
    ),
    "task master: unreadable tasks": (
        {
            "tasks": [
                7,
                entry(1, "", subtasks=[entry(1, "Hive")]),
                entry(2, "Sow", details={"a": 1}),
            ]
        },
        {"Hive": "BLOCKED", "Sow": "BLOCKED"},
        [
            "Entry 1 of the tag 'master' is 7",
            "Entry 2 of the tag 'master' has no title",
            "{'a': 1}",
        ],
    ),
    "kiro": (
        "- [x] 1. Dig\n- [-] 2. Sow\n- [ ]* 3. Weed\n- [ ]**Reap**\n- [-] Bees\n",
        {"1. Dig": "DONE", "2. Sow": "PENDING", "3. Weed": "PENDING"}
        | {"**Reap**": "PENDING", "Bees": "BLOCKED"},
        ["in progress: 2. Sow", "like the others: 3. Weed", "or cancelled: Bees"],
    ),
    "spec-kit": (
        "## Phase 1: Soil\n- [ ] T1\n- [ ] T2 (depends on T1)\n## Phase 2\n- [x] T3\n"
        "## Phase 3\n- [ ] T4 [P]\n### More\n- [ ] T5 [P]\n- [ ] T6\n- [ ] T7 [P]\n"
        "## Other\n- [ ] T8\n  After T4-T6.\n- [ ] T9 (depends on T77)\n",
        {
            "T1": "PENDING",
            "T2 (depends on T1)": "PENDING T1",
            "T3": "DONE",
            "T4 [P]": "PENDING T1 T2 (depends on T1)",
            "T5 [P]": "PENDING T1 T2 (depends on T1)",
            "T6": "PENDING T4 [P] T5 [P]",
            "T7 [P]": "PENDING T6",
            "T8": "PENDING T4 [P] T5 [P] T6",
            "T9 (depends on T77)": "BLOCKED",
        },
        ["on T77"],
    ),
    "spec-kit: a stated link beats the order": (
        "## Phase 1\n- [ ] T1 after T2\n- [ ] T2\n",
        {"T1 after T2": "PENDING T2", "T2": "PENDING"},
        [],
    ),
    "checklist: quotes and an open fence": (
        "- [ ] Sow\n> - [ ] Dig\n```\n- [ ] Reap\n",
        {"Sow": "PENDING"},
        ["follow text, and not imported: 2, 4"],
    ),
    "beads: torn lines and versions": (
        lines(
            *(entry("a", "Sow", status="closed"), "=======", entry("a", "Sow")),
            *('{"id": "b", "tit', entry("c", "Reap", dependencies=link("blocks", "b"))),
            *(entry("d", "Dig"), entry("d", "Dig"), entry("e", "Old", status="tombstone")),
        ),
        {"Sow": "BLOCKED", "Reap": "BLOCKED", "Dig": "PENDING"},
        ["Line 4 is", "several versions of it: a", "imported once: d", "not imported: 8"],
    ),
    "beads: not ready": (
        lines(
            entry("a", "Bees", defer_until="2040-01-01"),
            entry("b", "Hive", dependencies=link("parent-child", "a")),
            entry("c", "Honey", dependencies=link("waits-for", "b")),
            entry("d", "Flee", dependencies=link("conditional-blocks", "b")),
            entry("e", "Sell", dependencies=[{"type": "blocks"}]),
        ),
        {"Bees": "BLOCKED Hive", "Hive": "BLOCKED", "Honey": "PENDING Hive"}
        | {"Flee": "BLOCKED", "Sell": "BLOCKED"},
        ["defer_until: a", "only if another fails: d", "has no depends_on_id: e"],
    ),
    "github": (
        lines(
            [{"number": 1, "title": "Bees", "state": "OPEN", "labels": ["status: on hold"]}, None],
            [
                {"number": 2, "title": "Goats", "state": "CLOSED", "stateReason": "NOT_PLANNED"},
                {"number": 3, "title": "Fence", "state": "OPEN", "parent": {"number": 2}},
                {"number": 4, "title": "Sow", "state": "OPEN", "body": "Depends on a/b#9"},
                {"number": 5, "title": "Dig", "state": "OPEN", "body": "Depends on #5"},
            ],
        ),
        {"Bees": "BLOCKED", "Goats": "DONE Fence", "Fence": "BLOCKED"}
        | {"Sow": "BLOCKED", "Dig": "BLOCKED"},
        ["Issue 2 of the list is None", "onhold: #1", "cancelled: #3", "#4 on a/b#9", "#5 on #5"],
    ),
    "csv: unreadable rows": (
        'Title,Status\n,Done\nDig, then rake,Done\n"Big" oats,\nSow,\nTotal,3\n',
        {"Sow": "PENDING"},
        ["Row 2 has no title", "Row 3 has more cells", "Row 4 has a double", "not imported: 6"],
    ),
    "csv: links": (
        "Id,Title,Depends on,Blocks\n1,Sow,2,\n2,Reap,1,8\n3,Sell,Raep,\n",
        {"Sow": "BLOCKED", "Reap": "PENDING Sow", "Sell": "BLOCKED"},
        ["closes a circle: 1 on 2", "the file lacks: 2 (8)", "3 on Raep"],
    ),
    "csv: parents": (
        "Title,Status,Parent\nBees,Blocked,\nHive,,Bees\nSow,Done,\nRye,,Sow\n",
        {"Bees": "BLOCKED Hive", "Hive": "BLOCKED", "Sow": "DONE Rye", "Rye": "PENDING"},
        ["blocked: Hive", "their parent is done: Rye"],
    ),
    "jira: a footer": (
        "Summary,Issue key\nSow,F-1\nExported today,\n",
        {"Sow": "PENDING"},
        ["Row 3 has no id"],
    ),
    "utf-16": (
        '[{"number": 1, "title": "Sème", "state": "OPEN"}]'.encode("utf-16"),
        {"Sème": "PENDING"},
        [],
    ),
}


@pytest.mark.parametrize("case", [*FOLDERS, *FILES])
def test_backlog_is_imported_once_with_a_note_on_what_is_odd(load, board, case):
    content, tasks, notes = (FOLDERS | FILES)[case]
    given = {"files" if case in FOLDERS else "content": content}

    said = "\n".join(load(**given).notes)

    assert board() == tasks
    assert [note for note in notes if note not in said] == []
    assert bool(said) == bool(notes)
    assert load(**given).added == 0


def test_long_line_is_whole_in_the_description(timon, load):
    line = "Sow" + " and sow" * 80

    dig, sow = (timon.tasks.get(i.id) for i in load(f"- [ ] Dig\n- [ ] {line}\n  Soon.\n").items)

    assert (dig.title, sow.description) == ("Dig", f"{line}\n\nSoon.")
    assert line.startswith(sow.title.removesuffix("…"))
    assert len(sow.title) < 130


def test_blocked_task_keeps_its_reason_and_a_mended_entry_comes_later(timon, load):
    rows = "Id,Title,Depends on\n1,{},\n2,Reap,1\n"
    load(rows.format(""))

    assert "depends on an entry that was not found" in timon.tasks.get(1).blocked_reason
    assert "Row 2 has no title" in load(rows.format("")).notes[0]
    assert [item.title for item in load(rows.format("Sow")).items] == ["Sow"]


JIRA = {
    "fr": "Résumé,Clé de ticket,État,Priorité,Lien de ticket entrant (Blocks);"
    "Terminé;À faire;Haute",
    "de": "Zusammenfassung,Vorgangsschlüssel,Status,Priorität,Eingehende Verknüpfung (Blocks);"
    "Fertig;Zu erledigen;Hoch",
    "es": "Resumen,Clave de incidencia,Estado,Prioridad,Enlace de incidencia entrante (Blocks);"
    "Finalizada;Tareas por hacer;High",
    "ru": "Тема,Ключ задачи,Статус,Приоритет,Входящая связь (Blocks);Готово;Сделать;Высокий",
    "ja": "要約,課題キー,ステータス,優先度,内向きの課題リンク (Blocks);完了;進行中;高",
}


@pytest.mark.parametrize("words", JIRA.values(), ids=JIRA)
def test_jira_is_read_in_other_languages(load, board, words):
    header, done, open, high = words.split(";")

    result = load(f"{header}\nSow,F-1,{done},Medium,\nReap,F-2,{open},{high},F-1\n")

    assert board() == {"Sow": "DONE", "Reap": "PENDING Sow"}
    assert ([(i.ref, i.priority) for i in result.items], result.notes) == (
        [("F-1", 3), ("F-2", 4)],
        (),
    )


def test_named_columns_come_before_those_that_are_found(load, board):
    rows = "Name,Työ,Status,Tila,Jälkeen\nAda,Sow,Done,,\nBo,Reap,,Done,\nCy,Sell,,,Sow\n"

    result = load(rows, columns=["Title=työ", "status=Tila", "depends_on=Jälkeen"])

    assert board() == {"Sow": "PENDING", "Reap": "DONE", "Sell": "PENDING Sow"}
    assert result.notes == ("These columns are not imported: 'Name', 'Status'.",)


@pytest.mark.parametrize(
    ("content", "columns", "said", "cure"),
    [
        ("Työ,Tila\nSow,\n", [], "a column Title", "--column title=HEADER"),
        ("Työ,Tila\nSow,\n", ["status=Tila"], "a column Title", "'Työ', 'Tila'"),
        ("Työ,Tila\nSow,\n", ["title=Nimi"], "no column 'Nimi'", "'Työ', 'Tila'"),
        ("Työ,Tila\nSow,\n", ["owner=Tila"], "'owner=Tila'", "depends-on"),
        ("Työ,Tila\nSow,\n", ["title"], "'title'", "FIELD=HEADER"),
        ('[{"number": 1, "title": "Sow"}]', ["title=body"], "not a table", "Name none"),
    ],
)
def test_columns_that_cannot_be_used_are_refused(load, content, columns, said, cure):
    with pytest.raises(InvalidInput) as refusal:
        load(content, columns=columns)

    assert said in refusal.value.message
    assert cure in refusal.value.hint


def test_kiro_list_that_was_imported_with_its_stars_is_known(load, stage):
    load("- [ ] 1. Weed\n")
    stage.query("UPDATE origin SET key = '* 1. weed', title = '* 1. Weed'")  # As 0.1.0 did.

    assert load("- [ ]* 1. Weed\n").added == 0


def test_foreign_export_that_was_imported_without_its_keys_is_known(load):
    load("Title,Avain\nSow,F-1\n", name="jira.csv")

    result = load("Résumé,Clé de ticket\nSow,F-1\nReap,F-2\n", name="jira (1).csv")

    assert [item.title for item in result.items] == ["Reap"]


def test_task_is_known_after_a_change_of_prefix_or_beside_a_new_namesake(load):
    load(files=SOW)

    assert load(files={"tasks/farm-1.md": page("FARM-1", "Sow")}).added == 0
    result = load(files={"tasks/task-1 a.md": page("task-1", "Dig"), **SOW})
    assert [item.title for item in result.items] == ["Dig"]
