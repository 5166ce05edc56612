import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.fixture(autouse=True)
def task(cli, acme):
    cli.json("task", "create", "--title", "T")
    Path("mock up.png").write_bytes(PNG)


def test_files_come_back_byte_for_byte(cli, spawn):
    Path("spec.md").write_text("# Spec")

    said = cli.text("task", "attach", "#1", "mock up.png", Path("spec.md").resolve())

    assert said.splitlines()[1] == "Attached spec.md (6 B) to #1, as attachment 2."
    assert "1   mock up.png  264 B" in cli.text("task", "get", "1")
    assert spawn("attachment", "read", "1", text=False).communicate() == (PNG, b"")
    assert cli.text("attachment", "remove", "2") == "Removed spec.md from #1.\n"


@pytest.mark.parametrize(
    ("others", "told"),
    [
        (["gone.png"], "'gone.png' cannot be read"),
        (["."], "directory"),
        (["page.txt"], "'page.txt' is not what its name says"),
        (["huge.txt"], "'huge.txt' is over the 15 MB"),
        (["mock up.png"] * 20, "20 files"),
    ],
)
def test_one_refused_file_means_that_none_is_attached(cli, others, told):
    Path("page.txt").write_text("<html>")
    with Path("huge.txt").open("wb") as huge:
        huge.truncate(2**30)

    result = cli("task", "attach", "1", "mock up.png", *others)

    assert (result.code, result.out) == (1, "")
    assert told in result.err
    assert cli.json("task", "get", "1")["attachments"] == []


def test_task_is_created_with_files_by_their_paths_or_not_at_all(cli):
    create = "task", "create", "--title", "New", "--file", "mock up.png"

    assert "'gone.png' cannot be read" in cli(*create, "--file", "gone.png").err
    assert "20 files" in cli(*create, *["--file", "mock up.png"] * 20).err
    task = cli.json(*create)

    assert (task["id"], [each["name"] for each in task["attachments"]]) == (2, ["mock up.png"])


def test_none_is_attached_when_another_caller_has_just_taken_the_room(cli, timon):
    for number in range(18):
        timon.attachments.add(1, name=f"{number}.txt", content=b"a")
    os.mkfifo("slow.txt")

    def attach_meanwhile():
        with Path("slow.txt").open("w") as slow, timon:  # It opens once the command reads it.
            timon.attachments.add(1, name="other.txt", content=b"a")
            slow.write("a")

    with ThreadPoolExecutor() as pool:
        pool.submit(attach_meanwhile)
        result = cli("task", "attach", "1", "mock up.png", "slow.txt")

    assert "has 20 files, so 'slow.txt' does not fit" in result.err
    assert timon.tasks.get(1).attachments[-1].name == "other.txt"
