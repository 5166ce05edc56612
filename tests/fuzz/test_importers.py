"""Damaged backlogs and exports, as far as the database. Each is imported or refused."""

import contextlib
import io
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts import archive, stored_home
from tests.kit.fuzzing import damaged, examples, spliced
from timon_core import Conflict, InvalidInput, NotFound, Timon
from timon_core.foundation.json_values import to_json

SAMPLES = Path(__file__).parent.parent / "core/backlogs/samples"
_WORDS = r"""
    - --- [x] [ ] #1 #99999999999999999999999 ² ٣ \ud800 \u0000 1e999 .nan 2030-13-45 0000-01-01
    &a *a !!binary !!set !!timestamp << ``` <!-- id: dependencies: priority: sep=
"""
PIECES = st.sampled_from(
    [
        *(word.encode() for word in [*_WORDS.split(), *" \t\n\r\0\ufeff\u2028,;:\"'{}[]|", ""]),
        *(b"\xff", b"\n- [ ] ", b"\n  - [ ] ", b"9" * 5000, b"[" * 990, b"x" * 140_000),
    ]
)


def attempt(timon, name, content, **options):
    with contextlib.suppress(InvalidInput, Conflict, NotFound):
        result = timon.transfer.import_file(name=name, content=content, dry_run=True, **options)
        json.dumps(to_json(result), allow_nan=False, ensure_ascii=False).encode()
        return result


@pytest.fixture
def load(timon, repo):
    timon.projects.create("acme", cwd=str(repo.path))
    return lambda name, content, into="tasks": attempt(
        timon, name, content, project="acme", into=into
    )


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["gh.json", "jira.csv", "linear.csv", "sheet.csv", "todo.md"])
def test_file_with_other_bytes(load, name):
    content = (SAMPLES / name).read_bytes()
    assert load(name, content)

    @examples(30)
    @given(spliced(content, PIECES), st.sampled_from(["tasks", "ideas"]))
    def check(content, into):
        load(name, content, into)

    check()


@pytest.mark.parametrize("name", ["gh.json", "issues.jsonl", "tasks.json"])
def test_json_with_other_values(load, name):
    text = (SAMPLES / name).read_text()
    documents = list(map(json.loads, text.splitlines() if name.endswith("l") else [text]))
    assert load(name, text.encode())

    @examples(30)
    @given(damaged(documents))
    def check(documents):
        load(name, "\n".join(map(json.dumps, documents)).encode())

    check()


def test_archive_with_other_bytes_inside_or_outside(load):
    paths = sorted(SAMPLES.glob("backlog/**/*.*"))
    files = {str(path.relative_to(SAMPLES)): path.read_bytes() for path in paths}
    assert load("b.zip", zipped(files))

    @examples(40)
    @given(st.sampled_from(list(files)), st.data())
    def check(name, data):
        load("b.zip", zipped(files | {name: data.draw(spliced(files[name], PIECES))}))
        torn = bytearray(zipped(files))
        for _ in range(3):
            torn[data.draw(st.integers(0, len(torn) - 1))] = data.draw(st.integers(0, 255))
        load("b.zip", bytes(torn))

    check()


def test_export_with_another_value(timon, tmp_path):
    archive.unpack(max(stored_home.HOMES.iterdir()), root := tmp_path.resolve() / "root")
    with Timon.open(root / "home") as old:
        export = to_json(old.transfer.export())
    assert attempt(timon, "home.json", json.dumps(export).encode())

    @examples(30)
    @given(st.sampled_from([name for name, rows in export["tables"].items() if rows]), st.data())
    def check(table, data):
        first, *rest = export["tables"][table]
        tables = export["tables"] | {table: [data.draw(damaged(first)), *rest]}
        attempt(timon, "home.json", json.dumps(export | {"tables": tables}).encode())

    check()


@pytest.mark.parametrize(
    "changes",
    [{7: 8, 30: 0x80}, {-3: 1}, {"method": 12}, {"method": 14}],
    ids=["name", "offset", "bzip2", "lzma"],
)
def test_archive_with_a_torn_header_is_named(timon, changes):
    torn = bytearray(zipped({"backlog/tasks/task-1 - A.md": bytes(range(256)) * 400}))
    for place, byte in changes.items():
        torn[torn.index(b"PK\1\2") + 10 if place == "method" else place] = byte

    with pytest.raises(InvalidInput, match=r"'b\.zip' cannot be read"):
        timon.transfer.import_file(name="b.zip", content=bytes(torn))
