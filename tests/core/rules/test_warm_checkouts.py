import json

import pytest

from timon_core.rules.delivery import set_up_inputs, warm_checkouts
from timon_core.rules.delivery.warm_checkouts import Kept, Moment


@pytest.mark.parametrize(
    "setup",
    [
        "npm ci",
        "npm ci --no-audit\n",
        "yarn",
        "yarn --frozen-lockfile",
        "pnpm install --frozen-lockfile; uv sync --frozen --group test",
        "(cd web && npm ci) && (cd 'api' && bun install)",
        "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction",
        "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -e '.[a]'",
        "python3 -m venv .venv && .venv/bin/pip install 'pip>=25.1'",
    ],
)
def test_these_only_install(setup):
    assert set_up_inputs.only_installs(setup)


@pytest.mark.parametrize(
    "setup",
    [
        "npm ci && npm run build",
        "npm ci\nmake",
        "npm ci # and then\nmake",
        "npm ci & make",
        "npm ci | tee log",
        "npm install $(cat list)",
        "npm install -g pnpm",
        "npm ci --prefix=/srv",
        "cd ../other && npm ci",
        "yarn build",
        "npm init",
        "pip install -e .",
        "uv pip install --system .",
        "echo '*' > src/a.py",
        "npm ci '",
        "./setup.sh",
    ],
)
def test_these_may_do_more(setup):
    assert not set_up_inputs.only_installs(setup)


def test_inputs_are_manifests_lock_files_and_what_the_command_names():
    inputs = ["a/package.json", "uv.lock", "requirements/dev.txt", ".yarn/a/b.cjs", "deps.list"]

    found = set_up_inputs.inputs_among([*inputs, "src/a.js", "notes.txt"], "x -r ./deps.list")

    assert found == inputs


def test_only_the_outermost_packages_and_the_readme_matter_to_an_editable_install():
    paths = ["api/pyproject.toml", "api/src/a/b/c.py", "api/README.md"]

    assert set_up_inputs.names_in_an_install(paths) == {"api", "api/src", "api/src/a", paths[2]}


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        ({"scripts": {"build": "tsc", "prepare": "husky", "postinstall": "patch-package"}}, None),
        ({"scripts": {"prepare": "husky && tsc"}}, "package.json has a `prepare` script"),
        ({"dependencies": {"a": "file:a"}}, "package.json installs a copy of a local package"),
        ([], None),
    ],
)
def test_which_node_packages_build(manifest, said):
    assert warm_checkouts.node_builds("package.json", json.dumps(manifest)) == said


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"pyproject.toml": '[project]\ndependencies = ["pre-commit-hooks"]'}, None),
        ({"setup.cfg": "long_description = file: README.md"}, None),
        ({"setup.cfg": "version = attr: a.V"}, "api/setup.cfg takes values from other files"),
        ({"setup.py": ""}, "api/setup.py may build from the sources"),
        ({"pyproject.toml": 'project.dynamic = ["version"]'}, "sets project.dynamic"),
        ({"pyproject.toml": "[tool.hatch.build.hooks.vcs]"}, "sets tool.hatch.build.hooks"),
        ({"pyproject.toml": 'build-system.build-backend = "maturin"'}, "builds with maturin"),
    ],
)
def test_which_python_packages_build(files, said):
    found = warm_checkouts.python_builds("api", files)

    assert found.endswith(said) if said else found is None


def test_a_set_up_may_read_its_inputs_and_descriptions():
    harmless = ["uv.lock", "a/README.rst", "LICENSE-MIT", "a/.gitignore"]
    sources = ["bin/tool", "license.py", "notice/a.md"]

    assert set_up_inputs.sources_among([*harmless, *sources], "uv sync") == sources


@pytest.mark.parametrize(
    ("now", "is_fresh"),
    [(Moment(1600, 650), True), (Moment(1600, 30), False), (Moment(91_000, 90_050), False)],
)
def test_a_result_lasts_a_day_or_until_the_machine_restarts(now, is_fresh):
    assert warm_checkouts.is_fresh(Moment(1000, 50), now) == is_fresh


def test_the_latest_results_stay_as_far_as_they_fit():
    states = [Kept("a", 10, used) for used in (1, 2, 5)] + [Kept("b", 90, 3), Kept("c", 70, 0)]

    assert warm_checkouts.to_keep(states, 95) == [states[2], states[1], states[4]]
