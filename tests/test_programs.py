"""The marker `needs` decides what CI may leave out, so it is tried in a pytest of its own."""

import os
import re
import shutil
import subprocess
import sys

import pytest

SAMPLE = """
import shutil, subprocess, pytest

@pytest.mark.needs("rare")
def test_present():
    subprocess.run(["rare"], check=True)

@pytest.mark.needs("rare", "absent")
def test_absent(): ...

@pytest.mark.needs("bwrap")
def test_broken(): ...

@pytest.mark.needs("rare")
def test_giving_up():
    pytest.skip("Another reason")

def test_unmarked():
    assert not shutil.which("rare")
    assert not shutil.which("ls"), "The system's folders are back on the PATH."
    pytest.skip("Its own reason")
"""


@pytest.mark.parametrize(
    ("options", "lacking"), [([], "SKIPPED"), (["--require-programs"], "(ERROR|FAILED)")]
)
def test_missing_program_skips_its_test_unless_required(tmp_path, request, options, lacking):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    (tmp_path / "own").mkdir()
    for name, code in (("rare", 0), ("bwrap", 1)):
        (tmp_path / "own" / name).write_text(f"#!/bin/sh\nexit {code}\n")
        (tmp_path / "own" / name).chmod(0o755)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    root = request.config.rootpath
    command = [sys.executable, "-m", "pytest", "-v", "-ra", "-p", "tests.conftest", *options]

    said = subprocess.run(
        [*command, "-c", root / "pyproject.toml", tmp_path / "test_sample.py"],
        cwd=root,
        env=os.environ | {"PATH": f"{tmp_path}:{tmp_path}/own"},
        capture_output=True,
        text=True,
    ).stdout

    assert "test_present PASSED" in said, said
    assert "test_unmarked SKIPPED" in said, said
    for name in ("absent", "broken", "giving_up"):
        assert re.search(f"test_{name} {lacking}", said), said
    assert "Needs absent: it is not on the PATH." in said
    assert "Needs bwrap: bubblewrap " in said
