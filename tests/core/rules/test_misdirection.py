import pytest

from timon_core.rules.delivery.misdirected_checks import (
    bare_programs,
    files_run,
    paths_in_manifest,
    paths_named,
)


@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ("pytest /r/tests --rootdir=/r", ["/r/tests", "/r"]),
        ("(cd '/r/my app'&&make)", ["/r/my app"]),
        ('bash -ec "cd ~/r; make"', ["/me/r"]),
        ("PYTHONPATH=src:${HOME}/r/src pytest", ["/me/r/src"]),
        ("cc -I/r/include \\\n /r/a.c", ["/r/include", "/r/a.c"]),
        ("python -c \"open('/r/a.py')\"", ["/r/a.py"]),
        ("docker run -v /r:/app -w /app image sh -c 'cd /app'", ["/r"]),
        ("pytest > /r/log; git -C /r fetch; echo /r # /r", []),
    ],
)
def test_paths_that_a_script_reads(script, paths):
    assert [each.path for each in paths_named(script, "/me")] == paths


def test_folders_that_a_script_enters():
    named = paths_named("cd /a; make -C /b /c\n\t@cd /d", "/me")

    assert [each.path for each in named if each.entered] == ["/a", "/b", "/d"]


@pytest.mark.parametrize(
    ("script", "programs"),
    [
        ("/v/bin/python -I -m pytest", ["/v/bin/python"]),
        ("python3.12 -X dev -BEm pytest", ["python3.12"]),
        ("PYTHONPATH=src /v/bin/pytest -q", ["/v/bin/pytest"]),
        ("env -i HOME=/x pytest", ["pytest"]),
        ("env -u PYTHONPATH pytest", ["pytest"]),
        ("ruff check; export PYTHONPATH=src; pytest", ["pytest"]),
        ("PYTHONPATH=src:$PYTHONPATH pytest", []),
        ("python -m pytest -E -I", []),
        ("python -W error::ImportWarning run.py -I", []),
        ("python -IS script.py", []),  # It reads no site-packages at all.
    ],
)
def test_programs_that_are_started_without_timons_path(script, programs):
    assert list(bare_programs(script)) == programs


def test_files_that_a_check_goes_through():
    assert {"package.json", "Makefile", "./ci.sh"} <= set(files_run("npm test && make; ./ci.sh"))
    assert "Makefile" not in files_run("pytest")


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("a/go.mod", 'replace (\n x v1 => /r/x\n y => "/r/a b"\n z => ../z\n)', ["/r/x", "/r/a b"]),
        ("go.work", "use /r/a\nuse (\n\t/r/b\n\t./c\n\t// /r/d\n)", ["/r/a", "/r/b"]),
        ("Cargo.toml", '# path = "/r/a"\nb = { path = "/r/b" }\nc.path = "../c"', ["/r/b"]),
        (".cargo/config.toml", 'paths = [\n"/r/a"]', ["/r/a"]),
        ("Gemfile", "gem 'a', path: '/r/a'", ["/r/a"]),
        ("not-go.mod", "replace x => /r/x", []),
    ],
)
def test_absolute_paths_in_a_manifest(path, text, found):
    assert paths_in_manifest(path, text) == found
