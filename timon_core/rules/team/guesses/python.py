"""The set-up and check of a Python project."""

import configparser
import re
import shlex
from collections.abc import Mapping
from typing import Any

from attrs import evolve

from timon_core.rules.team.guesses.folder import Folder, Recipe, table

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "tox.ini")
_FOR_TESTS = ("test", "tests", "testing", "dev", "develop", "development")
_TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests?)\.py")
_PYTEST = re.compile(r"\bpytest\b")
_REQUIREMENTS = re.compile(r"(requirements/[^/]*|(tests?/)?[^/]*requirements[^/]*)\.txt")
_PIP = ".venv/bin/pip install"


def recipe(folder: Folder) -> Recipe | None:
    tests = [path for path in folder.paths if _TEST_FILE.fullmatch(path)]
    manifest = folder.first(*_MANIFESTS)
    if not manifest:
        return None
    tool = table(folder.toml("pyproject.toml"), "tool")
    around = folder.upwards()
    if any("uv.lock" in each for each in around):
        return _uv(folder, tests)
    if "poetry.lock" in folder or "poetry" in tool:
        return _poetry(folder, tests)
    if "pdm.lock" in folder:
        found = Recipe(setup="pdm sync -G :all", setup_from="pdm.lock", runner="pdm run ")
        return _with_check(found, folder, tests, "pdm", "pdm.lock")
    if pipfile := folder.first("Pipfile.lock", "Pipfile"):
        verb = "sync" if pipfile == "Pipfile.lock" else "install --skip-lock"
        setup = f"PIPENV_VENV_IN_PROJECT=1 pipenv {verb} --dev"
        found = Recipe(setup=setup, setup_from=pipfile, runner="pipenv run ")
        return _with_check(found, folder, tests, "pipenv", pipfile)
    return _tox(folder) or _pip(folder, tests, manifest)


def _with_check(
    found: Recipe, folder: Folder, tests: list[str], program: str, lock: str, text: str = ""
) -> Recipe:
    found = evolve(found, programs=(program,))
    if tests and _PYTEST.search(text or folder.text(lock)):
        check = f"{found.runner}python -m pytest"
        return evolve(found, check=check, check_from=f"pytest in {lock}")
    if not tests:
        return found
    return evolve(found, last_resort=found.runner + _without_pytest(folder, tests))


def _without_pytest(folder: Folder, tests: list[str]) -> str:
    if "manage.py" in folder:
        return "python manage.py test"
    start = tests[0].rpartition("/")[0]
    if start and f"{start}/__init__.py" not in folder:  # Discovery enters only packages.
        return f"python -m unittest discover -s {shlex.quote(start)}"
    return "python -m unittest discover"


def _uv(folder: Folder, tests: list[str]) -> Recipe:
    project = folder.toml("pyproject.toml")
    words = ["uv sync --frozen"]  # A mirror makes `--locked` call every lock file stale.
    words += ["--all-packages"] if table(project, "tool", "uv", "workspace") else []
    groups = table(project, "dependency-groups")
    if (group := _for_tests(groups)) and group != "dev":
        words += [f"--group {shlex.quote(group)}"]
    if extra := _for_tests(table(project, "project", "optional-dependencies")):
        words += [f"--extra {shlex.quote(extra)}"]
    found = Recipe(setup=" ".join(words), setup_from="uv.lock", runner="uv run --no-sync ")
    lock = next(each.text("uv.lock") for each in folder.upwards() if "uv.lock" in each)
    return _with_check(found, folder, tests, "uv", "uv.lock", lock)


def _poetry(folder: Folder, tests: list[str]) -> Recipe:
    project = folder.toml("pyproject.toml")
    poetry = table(project, "tool", "poetry")
    # Or each checkout would leave an environment behind in the cache.
    words = ["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"]
    groups = table(poetry, "group")
    if (group := _for_tests(groups)) and table(groups, group).get("optional"):
        words += [f"--with {shlex.quote(group)}"]
    extras = table(project, "project", "optional-dependencies") | table(poetry, "extras")
    if extra := _for_tests(extras):
        words += [f"--extras {shlex.quote(extra)}"]
    source = folder.first("poetry.lock") or "pyproject.toml"
    found = Recipe(setup=" ".join(words), setup_from=source, runner="poetry run ")
    return _with_check(found, folder, tests, "poetry", source)


def _for_tests(sets: Mapping[str, Any]) -> str | None:
    """Of named sets of requirements, the one that tests need."""
    usual = [name for name in _FOR_TESTS if name in sets]
    with_pytest = [name for name in (*usual, *sets) if _PYTEST.search(str(sets[name]))]
    return next(iter(with_pytest or [name for name in usual if name.startswith("test")]), None)


def _ini(folder: Folder, name: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(folder.text(name))
    except configparser.Error:
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def _venv(folder: Folder, *installs: str) -> str:
    steps = ["python3 -m venv .venv"]
    if not folder.ignores(".venv/pyvenv.cfg"):  # Python does this itself only from 3.13 on.
        steps += ["echo '*' > .venv/.gitignore"]
    return " && ".join([*steps, *(f"{_PIP} {each}" for each in installs if each)])


def _tox(folder: Folder) -> Recipe | None:
    ini = _ini(folder, "tox.ini")
    in_pyproject = table(folder.toml("pyproject.toml"), "tool", "tox")
    places = {
        "tox.ini": (table(ini, "tox"), table(ini, "testenv")),
        "tox.toml": (own := folder.toml("tox.toml"), table(own, "env_run_base")),
        "pyproject.toml": (in_pyproject, table(in_pyproject, "env_run_base")),
    }
    for source, (core, base) in places.items():
        named = re.findall(r"-[rc] ?(?:\{tox_?\w+\}/)?([\w./-]+\.txt)", str(base.get("deps")))
        if not all(name in folder for name in named):  # As in many a source distribution.
            continue
        listed = str(core.get("env_list") or core.get("envlist") or "")
        # A list with Pythons often asks for more than one machine has. `py` is the one here.
        if re.search(r"\b(py(py|thon)?\{?\d|py\b(?!-)|3\.\d)", listed) or not listed:
            check = ".venv/bin/tox -e py" if _runs_for_any_python(base.get("commands")) else None
        else:
            check = ".venv/bin/tox"
        if check:
            return Recipe(
                setup=_venv(folder, "tox"),
                setup_from=source,
                check=check,
                check_from=source,
                programs=("python3",),
            )
    return None


def _runs_for_any_python(commands: object) -> bool:
    """A line such as `unit: pytest` is for some environments only, and `py` would pass idle."""
    if not isinstance(commands, str):
        return bool(commands)
    lines = filter(None, map(str.strip, commands.splitlines()))
    return any(not re.match(r"[\w{},.!-]+:\s", line) for line in lines)


def _extras(folder: Folder, project: Mapping[str, Any]) -> dict[str, Any]:
    in_code = folder.text("setup.py").partition("extras_require")[2]
    return (
        dict(re.findall(r"""["']?(\w+)["']?\s*[:=]\s*(\[[^\]]*\]|\w+)""", in_code))
        | table(_ini(folder, "setup.cfg"), "options.extras_require")
        | table(project, "project", "optional-dependencies")
    )


def _requirement_files(folder: Folder) -> list[str]:
    found = [path for path in folder.paths if _REQUIREMENTS.fullmatch(path)]
    for_tests = [path for path in found if "test" in path] or [p for p in found if "dev" in p]
    return [*(path for path in found if path == "requirements.txt"), *for_tests[:1]]


def _pip(folder: Folder, tests: list[str], manifest: str) -> Recipe | None:
    project = folder.toml("pyproject.toml")
    files = _requirement_files(folder)
    words = [f"-r {shlex.quote(path)}" for path in files]
    declared = "\n".join(map(folder.text, files))
    is_package = "setup.py" in folder or project.keys() & {"project", "build-system"}
    if is_package:
        extra = _for_tests(extras := _extras(folder, project))
        words.insert(0, f"-e {shlex.quote(f'.[{extra}]' if extra else '.')}")
        declared += f"\n{extras.get(extra or '')}\n{table(project, 'project').get('dependencies')}"
    groups = table(project, "dependency-groups")
    if group := None if _PYTEST.search(declared) else _for_tests(groups):
        words += [f"--group {shlex.quote(group)}"]
        declared += f"\n{groups[group]}"
    if not (words or tests):
        return None
    installed = bool(_PYTEST.search(declared))
    settings = ("pyproject.toml", "setup.cfg", "tox.ini", "Makefile", "GNUmakefile")
    named_in = folder.first("pytest.ini", "conftest.py", "tests/conftest.py") or next(
        (name for name in (*files, *settings, *tests[:20]) if _PYTEST.search(folder.text(name))), ""
    )
    by_django = "manage.py" in folder and not (installed or named_in)
    if tests and not (installed or by_django):  # It runs unittest's tests too, and finds more.
        words += ["pytest"]
    check = ".venv/bin/python " + ("manage.py test" if by_django else "-m pytest")
    if tests and all(path.rpartition("/")[2] in ("test.py", "tests.py") for path in tests):
        check += "" if by_django else f" {shlex.join(tests)}"
    is_declared = tests and (installed or named_in)
    return Recipe(
        setup=_venv(folder, "'pip>=25.1'" if group else "", " ".join(words)),
        setup_from=", ".join(dict.fromkeys([manifest, *files])),
        check=check if is_declared else None,
        check_from=f"pytest in {named_in or manifest}",
        last_resort=check if tests else None,
        runner='PATH="$PWD/.venv/bin:$PATH" ',
        programs=("python3",),
    )
