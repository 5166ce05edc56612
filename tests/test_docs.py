import pkgutil
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import timon_core
from scripts import reference
from timon_cli import find_command

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
# Files of a user's own, and a placeholder.
EXAMPLE_FILES = {
    "/opt/agent.py",
    "__version__.py",
    "_version.py",
    "_version_generated.py",
    "api_pb2.py",
    "benchmarks/NAME.py",
    "scripts/check.py",
    "tally.py",
    "tests/test_tally.py",
    "timon_parrot.py",
    "version.py",
}


def page(name):
    return (ROOT / name).read_text()


def test_python_example_lands_a_task(timon, home, repo, capsys, monkeypatch):
    approve = "timon task done $TIMON_TASK_ID --verdict approved"
    script = f"if [ $TIMON_TASK_TYPE = review ]; then {approve}; else touch version; fi"
    timon.backends.add("script", command=shlex.join(["sh", "-c", script]), closes_on_exit=True)
    timon.config.set("default_backend", "script")

    example = re.search(r"```python\n(.*?)```", page("docs/guides/python.md"), re.DOTALL)[1]
    monkeypatch.setenv("TIMON_HOME", str(home))
    monkeypatch.chdir(repo.path)
    exec(example, {})

    assert capsys.readouterr().out.splitlines()[-1] == repo.tip()


def test_first_task_lands_by_the_commands_of_its_page(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", page("docs/getting-started/first-task.md"), re.DOTALL)
    # A command must succeed, unless its comment gives another exit code.
    script = re.sub(
        r"^(.*?) +# exits (\d).*",
        r"code=0; \1 || code=$?; [ $code = \2 ]",
        "".join(blocks),
        flags=re.M,
    )
    identity = (
        "git config --global user.name Test; git config --global user.email t@example.invalid"
    )

    ran = subprocess.run(
        ["sh", "-ec", f"{identity}\n{script}"], cwd=tmp_path, capture_output=True, text=True
    )

    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert re.search(r"check +python3 -m unittest .*ci\.yml", ran.stdout)
    assert "#1 landed on main" in ran.stdout
    assert ran.stdout.endswith("tally 1.0\n")
    assert "def test_version" in (tmp_path / "tally/tests/test_tally.py").read_text()


def test_reference_pages_are_fresh():
    stale = [path.name for path, text in reference.pages().items() if path.read_text() != text]

    assert not stale, "Run `python scripts/reference.py`."


def documented_commands():
    """Each line of a shell example, and each mention in the text, that calls `timon`."""
    written = set(PAGES) - set(reference.FOLDER.iterdir())
    for path in (*written, *ROOT.glob("timon_core/skills/*/*")):
        text = path.read_text().replace("\\\n", " ")
        for line in re.findall(r"(?:^|`|\| |\$\(|&& )timon ((?:[^`|'\n]|'[^'\n]*')*)", text, re.M):
            yield path.name, re.sub(r"'[^']*'|\"[^\"]*\"| #.*|\).*", " ", line).split()


def test_documented_commands_and_their_flags_exist():
    unknown = []
    for page_name, words in documented_commands():
        name, rest = find_command.split(words)
        if command := find_command.command_named(name):
            flags = {word.partition("=")[0] for word in rest if word.startswith("--")}
            wrong = flags - {"--", *command.parser.words_after([], "-")}
        else:
            wrong = {word for word in rest[:1] if word.islower() and word[0] != "-"}
        unknown += [f"{page_name}: {name} {word}".split() for word in wrong]

    forbidden_by_name = [["backends.md:", word] for word in ("update", "daemon", "app")]
    worked_change = ["CONTRIBUTING.md:", "preset", "copy"]  # It exists for whoever follows it.
    unknown = [each for each in unknown if each != worked_change]
    assert sorted(unknown) == sorted([*forbidden_by_name, ["plugins.md:", "standup"]])


def test_every_error_code_is_documented():
    errors = [getattr(timon_core, name) for name in timon_core.__all__]

    for error in set(errors) - {timon_core.Timon, timon_core.TimonError}:
        assert f"`{error.code}`" in page("docs/guides/python.md")


@pytest.mark.parametrize("end", ["/tox", "/timon demo"])
def test_ci_runs_the_readmes_lines(end):
    (line,) = (line for line in page("README.md").splitlines() if line.endswith(end))

    assert line in page(".ci/run")


def test_links_between_pages_lead_somewhere():
    for path in PAGES:
        for name, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", path.read_text()):
            target = path.parent / (name or path.name)
            assert target.exists(), f"{path.name} links to {name}"
            assert not section or section in sections(target), f"{path.name}: {name}#{section}"


def test_index_links_to_every_page():
    linked = set(re.findall(r"\]\(([^)#]*)", page("docs/README.md")))

    assert {f"{path.parent.name}/{path.name}" for path in ROOT.glob("docs/*/*.md")} <= linked


def named(pattern):
    return {name for path in PAGES for name in re.findall(pattern, path.read_text())}


def test_python_files_that_pages_name_exist():
    """A page may leave out the start of a path, as in `rules/lazy.py`."""
    folders = "timon_*", "tests", "scripts", "benchmarks"
    files = [path for folder in folders for path in ROOT.glob(f"{folder}/**/*.py")]
    files = [path for path in files if "node_modules" not in path.parts]
    ends = {"/".join(path.parts[n:]) for path in files for n in range(len(path.parts))}

    assert named(r"[\w/]+\.py\b") - ends == EXAMPLE_FILES


def test_dotted_names_of_the_source_can_be_imported():
    names = named(r"`(timon_(?:core|cli|http|mcp)(?:\.\w+)+)")

    assert names
    for name in names:
        pkgutil.resolve_name(name)


def sections(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
