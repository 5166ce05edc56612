import csv
import io
import json
import re
import shutil

import pytest

from tests.kit.repository import Repo
from timon_core import Conflict, Forbidden, InvalidInput, NewerDatabase, Timon
from timon_core.foundation import database
from timon_core.foundation.json_values import to_json
from timon_core.store.access import dump

# A new table belongs here, or in `rules.exports.LEFT_OUT` if it holds secrets or live processes.
CARRIED = """
    layout preference savedlayout setup
    account accountrole agent attachment avatar backend budget card choice dependency doc event
    entry exhibit idea landing member message mission origin pair pause pin plugin preset project
    remark rule server setting spend steer submission task workspace worktree
    attempt comment look issue pull upload
    calendar firing pipeline pipelinerun steptask trigger
    proposal version visit workflow workflowrun
"""
# A column that sounds secret belongs here, or in `rules.exports.BLANKED` if it is.
SOUNDS_SECRET = r"secret|token|passw|digest|hash|key|seal|cipher|cred|auth|env|header|url|hook"
HARMLESS = """
    comment.author proposal.author savedlayout.key
    idea.author origin.key preset.key project.pass_env remark.author steer.author setting.key
    rule.author rule.key server.url spend.input_tokens spend.output_tokens workspace.key
    firing.digest firing.key trigger.webhook project.forge_secret project.forge_url
"""


def exported(timon):
    return json.dumps(to_json(timon.transfer.export())).encode()


def move(content, timon, **options):
    return timon.transfer.import_file(name="timon.json", content=content, **options)


@pytest.fixture
def other(tmp_path, clock):
    with Timon.open(tmp_path / "other", clock=clock) as handle:
        yield handle


def test_every_table_and_every_column_that_sounds_secret_is_decided():
    with dump.rebuilt() as tables:
        carried = tables.carried()
        columns = {(table, name) for table in carried for name in tables.columns(table)}

    assert set(carried) == set(CARRIED.split())
    assert dump.BLANKED.keys() <= columns
    suspects = {f"{t}.{c}" for t, c in columns - {*dump.BLANKED} if re.search(SOUNDS_SECRET, c)}
    assert suspects == set(HARMLESS.split())


def test_new_home_gets_an_equal_board_and_no_token(timon, stage, other):
    landed = stage.add("Grüße")
    stage.run()
    waiting = stage.add("Next", depends_on=[landed], series="s")
    timon.attachments.add(waiting, name="a.png", content=b"\x89PNG\r\n\x1a\n\0\xff")
    timon.ideas.add(title="Some day")
    timon.users.create("kim", role="member")
    timon.tokens.create(user="kim")
    deleted = stage.add()
    timon.tasks.delete(deleted)
    content = exported(timon)

    assert move(content, other, dry_run=True).added == 4
    assert other.tasks.list().items == ()
    move(content, other)

    assert other.tasks.list() == timon.tasks.list()
    assert other.attachments.read(1) == timon.attachments.read(1)
    there, here = other.transfer.export().tables, timon.transfer.export().tables
    assert {name for name in here if there[name] != here[name]} == {"event", "pause"}
    assert there["event"][:-1] == here["event"]
    assert not [d for (d,) in stage.query("SELECT digest FROM token") if d.encode() in content]
    assert other.queue.status().paused
    assert move(content, other).added == 0
    assert other.tasks.create(title="New", project="acme").id == deleted + 1


def test_work_under_way_goes_on_from_its_branch_in_a_moved_repository(
    timon, stage, other, tmp_path
):
    hold = "touch begun; git add .; git commit -qm Begin; signal begun; await never"
    stage.cast("coder2", f"if first try; then {hold}; fi; touch ended")
    id = stage.add(agent="acme.coder2")
    stage.tick_until(lambda: stage.signalled("begun"))
    content = exported(timon)
    timon.queue.stop()
    stage.repo.git("clone", "-q", ".", tmp_path / "moved")
    moved = Repo(tmp_path / "moved")
    moved.git("branch", f"timon/{id}/work", f"origin/timon/{id}/work")
    other.projects.create("acme", cwd=moved.path)
    other.config.set("max_running", 7)
    token = other.tokens.create().token

    move(content, other.acting_as(token), project="acme")
    other.acting_as(token).queue.resume()
    other.engine.run(until_idle=True)

    assert other.tasks.get(id).merged_sha == moved.tip()
    assert {"begun", "ended"} <= set(moved.git("ls-files").split())
    assert other.config.get("max_running").value == 7


def test_export_of_an_older_schema_is_migrated(timon, stage, tmp_path, monkeypatch):
    stage.add("Old")
    content = exported(timon)
    stage.close()
    later = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (later / "9999_later.sql").write_text(
        "UPDATE task SET title = upper(title); ALTER TABLE task ADD COLUMN size NOT NULL DEFAULT 2"
    )
    with monkeypatch.context() as release:
        release.setattr(database, "MIGRATIONS", later)
        release.setattr(database, "SCHEMA_VERSION", database.SCHEMA_VERSION + 1)
        with Timon.open(tmp_path / "later") as other:
            move(content, other)
            (task,) = other.transfer.export().tables["task"]
            newer = exported(other)

    assert (task["title"], task["size"]) == ("OLD", 2)
    with pytest.raises(NewerDatabase):
        move(newer, timon)


def test_home_in_use_is_never_overwritten_and_only_an_admin_fills_one(timon, stage, other):
    other.ideas.add(title="Mine")
    other.users.create("kim", role="member")
    kim = other.acting_as(other.tokens.create(user="kim").token)

    with pytest.raises(Conflict, match="this one has: account, idea"):
        move(exported(timon), other)
    with pytest.raises(Forbidden):
        move(exported(timon), kim)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda tables: tables.pop("task"), "the table 'task' is missing"),
        (lambda tables: tables["task"][0].pop("title"), "the column 'title' is missing"),
        (lambda tables: tables["task"][0].update(priority=9), "the table task cannot be read"),
        (lambda tables: tables["task"][0].update(project_id=9), "task 1 refers to a project"),
        (lambda tables: tables["task"].append(tables["task"][0]), "has a row twice"),
    ],
)
def test_damaged_export_is_refused_whole(timon, repo, other, damage, said):
    timon.projects.create("acme", cwd=repo.path)
    timon.tasks.create(title="One", project="acme")
    document = json.loads(exported(timon))
    damage(document["tables"])

    with pytest.raises(InvalidInput, match=said):
        move(json.dumps(document).encode(), other)
    assert other.projects.list().items == ()


def test_csv_keeps_formulas_as_text_and_imports_again(timon, stage, other):
    titles = ["=SUM(A1)", "-v is broken", "'=quoted", 'Say "hi", café']
    for title in titles:
        stage.add(title, description=" @home\nsecond", depends_on=[1] if title != titles[0] else [])
    timon.tasks.done(1)  # Written, and not landed.
    content = timon.transfer.export_csv().content

    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["title"] for row in rows] == ["'=SUM(A1)", "'-v is broken", "''=quoted", titles[3]]
    assert rows[0]["description"] == "' @home\nsecond"

    other.projects.create("copy", cwd=stage.repo.path)
    result = other.transfer.import_file(name="tasks.csv", content=content, project="copy")
    assert [(item.title, item.status) for item in result.items] == [(t, "PENDING") for t in titles]
    assert other.tasks.get(2).waiting_on == (1,)
