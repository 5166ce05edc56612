import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.clock import wait_for
from tests.kit.server import timon_serve
from tests.kit.tool_user import using
from timon_core import Conflict, StorageFailed, Unavailable
from timon_core.rules.team.semantic_index import pieces_of

BACKOFF = """\
def backoff(operation, attempts=5):
    for n in range(attempts):
        try:
            return operation()
        except ConnectionError:
            time.sleep(2**n)
"""
DIGEST = """\
def digest_credential(secret, salt):
    derived = hashlib.pbkdf2_hmac("sha256", secret.encode(), salt, 600_000)
    return base64.b64encode(salt + derived)
"""
THUMBNAIL = """\
def thumbnail(image, width):
    height = round(image.height * width / image.width)
    return image.resize((width, height), resample=Image.LANCZOS)
"""
FILES = {"net.py": f"{BACKOFF}\n\n{DIGEST}", "media/café.py": THUMBNAIL}


def best(timon, query, project="acme"):
    return timon.indexes.search(query, project=project, limit=1).items[0]


def words(text):
    return set(re.findall("[a-z]+", text.lower()))


def test_query_finds_a_function_that_shares_no_word_with_it(embedding_model, stage, timon, repo):
    repo.commit(FILES)
    timon.indexes.update("acme")

    for query, function, line in [
        ("retry when a network is down", BACKOFF, 1),
        ("hash a password", DIGEST, 9),
        ("shrink a photo", THUMBNAIL, 1),
    ]:
        assert not words(query) & words(function)
        match = best(timon, query)
        assert (match.text, match.start_line) == (function.rstrip(), line)


def test_index_follows_the_base_and_embeds_only_what_is_new(embedding_model, stage, timon, repo):
    repo.commit({"net.py": FILES["net.py"], "yarn.lock": "x", "a.bin": "\0", "big": "x" * 200_001})
    first = timon.indexes.update("acme")
    assert (first.files, first.pieces, first.embedded, first.commit) == (3, 4, 4, repo.tip())
    assert timon.indexes.update("acme").embedded == 0

    repo.git("mv", "net.py", "all.py")
    repo.commit({"all.py": f"\ufeff{THUMBNAIL}\n{FILES['net.py']}".replace("\n", "\r\n")})
    assert timon.indexes.update("acme").embedded == 1
    assert (best(timon, "hash a password").path, best(timon, "a photo").start_line) == ("all.py", 1)

    repo.git("rm", "-q", "all.py")
    repo.commit({"only.py": DIGEST})
    repo.write({"draft.py": THUMBNAIL})
    found = timon.indexes.search("hash a password", project="acme").items
    assert {each.path for each in found} == {"only.py", "README.md", ".gitignore"}


def test_project_in_a_subfolder_has_only_its_own_files(embedding_model, timon, repo):
    repo.commit(FILES)
    timon.projects.create("media", cwd=str(repo.path / "media"))

    assert timon.indexes.update("media").files == 1
    assert best(timon, "password", "media").path == "café.py"


def test_served_mission_searches_through_the_grepai_server(embedding_model, stage, home, repo):
    repo.commit(FILES)
    stage.timon.indexes.update("acme")
    stage.cast(
        "worker", using("grepai", ("grepai_search", {"query": "shrink a photo", "limit": 1}))
    )

    with timon_serve(home):
        id = stage.add(type="chore")
        wait_for(lambda: stage.task(id).status in ("DONE", "BLOCKED"))

    result = json.loads(json.loads(stage.task(id).comment)["text"])
    assert [each["path"] for each in result["items"]] == ["media/café.py"]


def test_bad_model_leaves_the_index_and_a_bad_file_has_a_cure(embedding_model, stage, timon, home):
    timon.indexes.update("acme")
    timon.config.set("index.model", "no/such")
    with pytest.raises(Unavailable, match="'no/such' cannot be loaded"):
        timon.indexes.update("acme")
    assert best(timon, "acme").path == "README.md"

    (home / "indexes/acme.db").write_text("Not a database, whatever its name says.")
    with pytest.raises(StorageFailed, match="timon index delete acme"):
        best(timon, "acme")
    assert timon.indexes.delete("acme").engine is None


def test_without_the_extra_the_cure_is_named_and_no_index_is_left(stage, timon, home, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)

    with pytest.raises(Unavailable, match=r"pip install '\.\[search\]'"):
        timon.indexes.update("acme")
    with pytest.raises(Conflict, match="timon index update acme"):
        best(timon, "anything")


def test_installed_grepai_is_started_in_a_project_that_it_has_indexed(
    stage, timon, repo, tmp_path, monkeypatch
):
    (program := tmp_path / "bin/grepai").parent.mkdir()
    program.write_text('#!/bin/sh\necho "$PWD $*"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    stage.cast("worker", 'cat "$TIMON_MCP_CONFIG"')

    def server():
        id = stage.add(type="chore")
        stage.run()
        return json.loads(stage.task(id).comment)["mcpServers"].get("grepai")

    assert server() is None
    (repo.path / ".grepai").mkdir()
    given = server()
    started = subprocess.check_output([given["command"], *given["args"]], text=True)
    assert started == f"{repo.path} mcp-serve\n"
    assert timon.indexes.status("acme").engine == "grepai"


@given(st.lists(st.sampled_from(["", "  ", "def f():", "    " + "x" * 90, "y" * 700]), max_size=60))
def test_pieces_hold_every_line_once_and_know_where_they_are(lines):
    pieces = list(pieces_of("\n".join(lines)))
    lines = [line.rstrip() for line in lines]

    assert [line for each in pieces for line in each.text.split("\n") if line] == [
        *filter(None, lines)
    ]
    for start, end, text in pieces:
        assert text == "\n".join(lines[start - 1 : end])
        assert len(text.replace("\n", "")) <= 1000


def test_plain_folder_is_told_why_it_has_no_built_in_index(timon, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    timon.projects.create("notes", cwd=folder)

    with pytest.raises(Conflict, match=r"holds what is committed.*install grepai"):
        timon.indexes.update("notes")
