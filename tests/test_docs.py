import re
import shlex
from pathlib import Path

import timon_core
from scripts import reference

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / name).read_text()


def test_python_example_lands_a_task(timon, home, repo, capsys):
    approve = "timon task done $TIMON_TASK_ID --verdict approved"
    script = f"if [ $TIMON_TASK_TYPE = review ]; then {approve}; else touch version; fi"
    timon.backends.add("script", command=shlex.join(["sh", "-c", script]), closes_on_exit=True)
    timon.config.set("default_backend", "script")

    example = re.search(r"```python\n(.*?)```", page("docs/python.md"), re.DOTALL)[1]
    exec(example, {"home": home, "repository": repo.path})

    assert capsys.readouterr().out.splitlines()[-1] == repo.tip()


def test_reference_pages_are_fresh():
    stale = [path.name for path, text in reference.pages().items() if path.read_text() != text]

    assert not stale, "Run `python scripts/reference.py`."


def test_every_error_code_is_documented():
    errors = [getattr(timon_core, name) for name in timon_core.__all__]

    for error in set(errors) - {timon_core.Timon, timon_core.TimonError}:
        assert f"`{error.code}`" in page("docs/python.md")


def test_ci_runs_the_readmes_test_line():
    (line,) = (line for line in page("README.md").splitlines() if line.endswith("/tox"))

    assert line in page(".ci/run")


def test_links_between_pages_lead_somewhere():
    for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text()):
            assert (path.parent / target).exists(), f"{path.name} links to {target}"
