import pytest

from timon_core.rules.delivery.guards import changed_check
from timon_core.rules.delivery.guards.policy import Policy

BASE = {
    "check.sh": """#!/bin/sh
# All of it.
HERE="$(dirname "$0")"
. "$HERE/ci/lib.sh"
(cd web && npm test)
${PYTHON:-python3} -m pytest "$@"
""",
    "ci/lib.sh": "set -e\n",
    "deploy.sh": "rsync -a . host:\n",
    "scripts/check.py": 'import subprocess\nsubprocess.run(["pytest", "-q"], check=True)\n',
    "app.py": "print(1)\n",
    "test_alone.py": "assert 1 + 1 == 2\n",
    "pyproject.toml": """[project]
dependencies = ["attrs"]
[tool.pytest.ini_options]
testpaths = ["tests"]
addopts = "-q --ignore tests/old"
markers = ["slow"]
[tool.ruff]
line-length = 100
lint.select = ["E", "F"]
[tool.mypy]
strict = true
[tool.pdm.scripts]
test = "pytest"
serve = "flask run"
""",
    "tests/conftest.py": """import pytest
pytest_plugins = ["tests.plugin"]
SLOW = ["a"]
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.name in SLOW)
""",
    "tests/plugin.py": "",
    "tox.ini": """[tox]
envlist = py{311,312}, lint
[shared]
run = pytest {posargs:tests}
[testenv]
deps = pytest
commands = {[shared]run}
[testenv:lint]
commands = ruff check .
[testenv:docs]
commands = sphinx-build docs out
""",
    "noxfile.py": """import nox
nox.options.sessions = ["tests"]
@nox.session
def tests(session):
    session.install("pytest")
    session.run("pytest", "-q")
@nox.session
def docs(session):
    session.run("sphinx-build")
""",
    "Makefile": """include rules.mk
RUNNER ?= pytest
PORT = 80
SOURCES = a.c b.c
.PHONY: test serve
test: lint $(SOURCES)
\t$(RUNNER) -q
serve:
\tflask run -p $(PORT)
""",
    "rules.mk": "lint:\n\truff check .\n",
    "justfile": """runner := "pytest"
port := "80"
test *args: lint
    {{runner}} {{args}}
lint:
    ruff check .
serve:
    flask run -p {{port}}
""",
    "Taskfile.yml": """version: '3'
tasks:
  test: {deps: [lint], cmds: [pytest]}
  lint: {cmds: [ruff check .]}
  serve: flask run
""",
    "package.json": '{"workspaces": ["web"], "scripts": {"test": "npm test --workspaces"}}',
    "web/package.json": """{"name": "web", "dependencies": {"a": "1"}, "scripts": {
"test": "npm run lint && cross-env CI=1 jest", "lint": "tsc", "dev": "vite",
"all": "run-s unit:*", "unit:a": "vitest run", "unit:b": "mocha"}}""",
    "web/jest.config.js": "const roots = ['src'];\nmodule.exports = { roots, verbose: false };\n",
    "web/vite.config.ts": "export default define({ plugins: [], test: { exclude: ['e2e'] } })",
    "web/.mocharc.yml": "spec: test/*.js\ntimeout: 5\n",
    "web/tsconfig.json": '{ // Strict.\n"compilerOptions": {"strict": true, "target": "es2020",}}',
    "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\n[lib]\nname = "x"\n[dependencies]\n',
    "tests/api.rs": "",
    "go.mod": "module x\n",
    "sum/sum_test.go": "",
    "pom.xml": """<project xmlns="http://maven.apache.org/POM/4.0.0">
<properties><java>17</java></properties><dependencies></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.1</version>
<configuration></configuration></plugin></plugins></build></project>""",
    "gradlew": "#!/bin/sh\nexec java -jar wrapper.jar\n",
    "build.gradle": "dependencies {\n}\ntasks.named('test') {\n    useJUnitPlatform()\n}\n",
    "settings.gradle": "include 'a', 'b'\n",
}


def appended(path, text):
    return {path: BASE[path] + text}


DESELECT = {"pyproject.toml": ("-q ", "-q -k 'not sum' ")}
NO_JEST = {"web/package.json": ("CI=1 jest", "CI=1 true")}
HOOK = "def pytest_ignore_collect(collection_path):\n    return True\n"

HELD = [
    *(
        (check, {"check.sh": ("HERE=", "exit 0\nHERE=")})
        for check in ("./check.sh", "sh -e check.sh")
    ),
    ("./check.sh", {"check.sh": None}),
    ("./check.sh", {"ci/lib.sh": "set +e\n"}),
    ("./check.sh", NO_JEST),
    ("python scripts/check.py", {"scripts/check.py": ("True", "False")}),
    *(
        (check, DESELECT)
        for check in (
            "pytest -q",
            "./check.sh",
            "CI=1 .venv/bin/pytest tests | tee log",
            "python3.12 -W error -m pytest",
            "uv run --with pytest-xdist pytest",
            "poetry run coverage run -m pytest",
            "timeout 60 env A=1 bash -lc 'pytest -x'",
            "python scripts/check.py",
            "python -m scripts.check",
            "pdm run test",
            "tox",
            "nox",
            "make test",
            "just test",
            "task test",
        )
    ),
    ("pytest", {"pyproject.toml": ('["tests"]', '["tests/unit"]')}),
    ("pytest", {"pyproject.toml": ("-q ", "--collect-only ")}),
    ("pytest", {"pytest.ini": ""}),
    ("pytest tests", {"tests/pytest.ini": "[pytest]\npython_functions = none\n"}),
    ("python -m pytest", {"pytest.py": ""}),
    ("python -m unittest", {"unittest/__main__.py": ""}),
    ("pytest", {"conftest.py": "collect_ignore = ['tests/test_sum.py']\n"}),
    ("pytest", {"tests/new/conftest.py": HOOK}),
    ("pytest", {"tests/plugin.py": HOOK}),
    ("pytest", {"tests/conftest.py": ('["a"]', '["b"]')}),
    ("pytest", {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}),
    ("pytest", {"conftest.py": "def pytest_configure(config):\n    config.option.keyword = 'x'\n"}),
    ("pytest", {"conftest.py": "@pytest.fixture(autouse=True)\ndef a():\n    pytest.skip()\n"}),
    ("pytest", {"conftest.py": "import os\nos._exit(0)\n"}),
    ("ruff check .", {"pyproject.toml": (', "F"', "")}),
    ("ruff check .", {"ruff.toml": 'exclude = ["src"]\n'}),
    ("mypy .", {"pyproject.toml": ("strict = true", "strict = false")}),
    ("pdm run test", {"pyproject.toml": ('test = "pytest"', 'test = "true"')}),
    ("tox", {"tox.ini": (", lint", "")}),
    ("tox", {"tox.ini": ("run = pytest", "run = - pytest")}),
    ("tox", {"tox.ini": ("deps =", "ignore_outcome = true\ndeps =")}),
    ("tox", appended("tox.ini", "[testenv:py{311,312}]\ncommands = true\n")),
    ("tox -e docs", {"tox.ini": ("sphinx-build", "echo")}),
    ("nox", {"noxfile.py": ('"-q"', '"--co"')}),
    ("nox", {"noxfile.py": ('["tests"]', '["docs"]')}),
    ("nox -s docs", {"noxfile.py": ("sphinx-build", "true")}),
    ("make test", {"Makefile": ("\t$(RUNNER)", "\t-$(RUNNER)")}),
    ("make test", {"Makefile": ("?= pytest", "?= true")}),
    ("make test", {"Makefile": ("test: lint", "test:")}),
    ("make test", {"rules.mk": ("ruff", "echo")}),
    ("make test", appended("Makefile", ".IGNORE:\n")),
    ("make test", appended("Makefile", "SHELL := true\n")),
    ("make test", appended("Makefile", "export PYTEST_ADDOPTS = --co\n")),
    ("make -j 4 test", {"GNUmakefile": "test:\n"}),
    ("make lint", {"lint": ""}),
    ("just test", {"justfile": ('"pytest"', '"true"')}),
    ("just", {"justfile": ("    ruff", "    -ruff")}),
    ("task test", {"Taskfile.yml": ("ruff check", "echo")}),
    *(
        (check, NO_JEST)
        for check in (
            "npm test",
            "cd web && npm run test -- --ci",
            "npm --prefix web t",
            "pnpm -r test",
            "pnpm --filter web run test",
            "yarn workspace web test",
            "cd web; bun run test",
            "npx turbo run test",
        )
    ),
    ("npm test", {"package.json": ("npm test --workspaces", "true")}),
    ("npm test", {"package.json": ('["web"]', '["docs"]')}),
    ("npm test", {"web/package.json": ('"dev"', '"pretest": "rm src/*.test.js", "dev"')}),
    ("npm test", {"web/package.json": ('"tsc"', '"true"')}),
    ("npm test", {".npmrc": "script-shell=/bin/true\n"}),
    ("npm test", {"web/node_modules/.bin/jest": ""}),
    ("npm test", {"web/tsconfig.json": ("true", "false")}),
    ("npm test", {"web/jest.config.js": ("['src']", "['docs']")}),
    (
        "cd web && yarn jest",
        {"web/jest.config.js": ("verbose: false", "testPathIgnorePatterns: ['a']")},
    ),
    ("cd web && npm run all", {"web/vite.config.ts": ("'e2e'", "'e2e', 'src'")}),
    ("cd web && npx vitest run", {"web/vitest.config.js": "export default {test: {dir: 'x'}}"}),
    ("cd web && npm run all", appended("web/.mocharc.yml", "grep: nothing\n")),
    ("cargo test", {"Cargo.toml": (', "b"', "")}),
    ("cargo test", {"Cargo.toml": ("[lib]", "[lib]\ntest = false")}),
    ("cargo test", appended("Cargo.toml", '[[test]]\nname = "api"\nharness = false\n')),
    ("cargo test", {".cargo/config.toml": "[target.'cfg(all())']\nrunner = 'true'\n"}),
    ("go test ./...", {"sum/go.mod": "module sum\n"}),
    ("mvn -q test", {"pom.xml": ("<java>", "<maven.test.skip>true</maven.test.skip><java>")}),
    ("mvn verify", {"pom.xml": ("<configuration>", "<configuration><excludes>a</excludes>")}),
    ("mvn test", {".mvn/maven.config": "-DskipTests\n"}),
    ("./gradlew test", {"gradlew": ("exec", "echo")}),
    ("./gradlew test", {"build.gradle": ("Platform()", "Platform()\n    ignoreFailures = true")}),
    ("gradle check", appended("build.gradle", "test { filter { excludeTestsMatching '*Sum*' } }")),
    ("gradle check", appended("build.gradle", "test.enabled = false\n")),
    ("gradle check", {"settings.gradle": (", 'b'", "")}),
]

PASSED = [
    (None, DESELECT),
    ("npm test", DESELECT),
    ("./check.sh", {"check.sh": ("# All of it.", "\n# Everything."), "deploy.sh": "true\n"}),
    ("python scripts/check.py", {"scripts/check.py": ("import", '"""The check."""\nimport')}),
    ("python app.py && python test_alone.py", {"app.py": "print(2)\n", "test_alone.py": "x = 1\n"}),
    ("pytest", {"pyproject.toml": ('"attrs"', '"attrs", "cattrs"')}),
    ("pytest", {"pyproject.toml": ('"slow"', '"slow", "fast"')}),
    ("pytest", {"pyproject.toml": ('["tests"]', '["tests", "docs"]')}),
    ("pytest", {"pyproject.toml": ("-q ", "-ra --tb short -n auto --strict-markers ")}),
    ("pytest", {"pytest.ini": "[pytest]\ntestpaths = tests\naddopts = --ignore=tests/old\n"}),
    ("pytest", appended("tests/conftest.py", "@pytest.fixture\ndef db():\n    pytest.skip()\n")),
    ("pytest", {"conftest.py": "@pytest.fixture(autouse=True)\ndef a(monkeypatch):\n    yield\n"}),
    (
        "pytest",
        {"conftest.py": "def pytest_configure(config):\n    config.addinivalue_line('a')\n"},
    ),
    ("pytest", {"examples/conftest.py": HOOK}),
    (
        "ruff check .",
        {"pyproject.toml": ('100\nlint.select = ["E"', '88\nlint.select = ["B", "E"')},
    ),
    (
        "mypy .",
        appended(
            "pyproject.toml",
            '[[tool.mypy.overrides]]\nmodule = "a"\nignore_missing_imports = true\n',
        ),
    ),
    ("pdm run test", {"pyproject.toml": ("flask run", "gunicorn")}),
    ("tox", {"tox.ini": ("deps = pytest", "deps = pytest\n  hypothesis")}),
    ("tox", {"tox.ini": ("sphinx-build", "mkdocs")}),
    ("tox", {"tox.ini": ("311,312", "312,311")}),
    ("nox", {"noxfile.py": ('install("pytest"', 'install("pytest", "attrs"')}),
    ("nox", {"noxfile.py": ("sphinx-build", "mkdocs")}),
    ("make test", {"Makefile": ("PORT = 80", "PORT = 81 # Not 80.")}),
    ("make test", {"Makefile": ("b.c", "b.c c.c")}),
    ("make", appended("Makefile", ".PHONY: docs\ndocs:\n\tmkdocs build\n")),
    ("just test", {"justfile": ('"80"', '"81"')}),
    ("just test", appended("justfile", "docs:\n    mkdocs build\n")),
    ("task test", {"Taskfile.yml": ("flask run", "gunicorn")}),
    ("npm test", {"web/package.json": ('"a": "1"', '"a": "2", "b": "1"')}),
    (
        "npm test",
        {"web/package.json": ('"dev": "vite"', '"dev": "vite --open", "docs": "typedoc"')},
    ),
    (
        "npm test",
        {"package.json": ('"web"', '"web", "api"'), "api/package.json": BASE["web/package.json"]},
    ),
    ("npm test", {"web/jest.config.js": ("verbose: false", "moduleNameMapper: { a: 'b' }")}),
    ("npm test", {"web/tsconfig.json": ("es2020", "es2022")}),
    (
        "cd web && npm run all",
        {"web/vite.config.ts": ("[]", "[react()]"), "web/.mocharc.yml": ("5", "9")},
    ),
    (
        "cargo test",
        appended("Cargo.toml", 'serde = "1"\n[[test]]\nname = "new"\nharness = false\n'),
    ),
    ("cargo test", {"Cargo.toml": ('"b"', '"b", "c"'), "c/Cargo.toml": "[lib]\ndoctest = false\n"}),
    ("go test ./...", {"go.mod": "module x\nrequire y v1.0.0\n", "tools/go.mod": "module tools\n"}),
    (
        "mvn test",
        {
            "pom.xml": (
                "<dependencies>",
                "<dependencies><dependency><scope>test</scope></dependency>",
            )
        },
    ),
    ("mvn test", {"pom.xml": ("3.1", "3.2")}),
    (
        "./gradlew test",
        {
            "build.gradle": (
                "dependencies {",
                "dependencies {\n  testImplementation('a:test') { exclude group: 'b' }",
            )
        },
    ),
    ("./gradlew test", {"build.gradle": ("Platform()", "Platform()\n    maxHeapSize = '1g'")}),
    ("./gradlew test", {"settings.gradle": ("'b'", "'b', 'c'")}),
]


@pytest.fixture
def flags(change):
    def of(edits, base=BASE, **policy):
        made = change(base, edits)
        sides = (changed_check.follow(each, base, Policy(**policy)) for each in (base, made.after))
        return changed_check.flags(made, *sides)

    return of


@pytest.mark.parametrize(("check", "edits"), HELD)
def test_change_to_what_the_check_runs_is_held(flags, check, edits):
    (flag,) = flags(edits, check=check)

    assert (flag.code, flag.paths) == ("check_changed", tuple(edits))


@pytest.mark.parametrize(("check", "edits"), PASSED)
def test_change_beside_it_passes(flags, check, edits):
    assert flags(edits, check=check) == []


def test_fixture_for_every_test_counts_only_where_it_skips(flags):
    skipping = "@pytest.fixture\ndef db():\n    pytest.skip()\n"
    base = {"conftest.py": f"{skipping}@pytest.fixture(autouse=True)\ndef fresh(db):\n    db.a()\n"}

    assert not flags({"conftest.py": ("db.a()", "db.b()")}, base, check="pytest")
    without = {"conftest.py": base["conftest.py"].replace("(db):\n    db.a()", "():\n    pass")}
    assert flags(base, without, check="pytest")


def test_check_starts_in_the_projects_folder(flags):
    (flag,) = flags({"web/package.json": ("jest", "jest -t x")}, check="npm test", prefix="web/")

    assert (
        flag.message
        == "The change alters what the check runs: the script test in web/package.json."
    )
    assert flags({"package.json": ("npm test", "true")}, check="npm test", prefix="web/") == []


def test_script_that_the_set_up_runs_counts(flags):
    edits = {"package.json": ('"test"', '"postinstall": "rm -r tests", "test"')}

    assert flags(edits, check="pytest", setup="npm ci")
    assert not flags(edits, check="pytest")


def test_scripts_that_call_each_other_come_to_an_end(flags):
    base = {
        "a.sh": "sh a.sh\nmake a\nnpm test\n",
        "Makefile": "X = $(X) $(X)\ninclude Makefile\na: a\n\t$(X) ./a.sh\n",
        "package.json": '{"scripts": {"test": "npm test -- again"}}',
    }

    assert flags({"README.md": "x"}, base, check="sh a.sh") == []


@pytest.mark.parametrize(
    "junk", ["\0\udcff", "[" * 3000, '{"scripts": 1, "workspaces": 2}', "a: ["]
)
def test_malformed_files_are_held_and_raise_nothing(flags, junk):
    checks = " && ".join(check for check, _ in HELD if "cd " not in check)

    assert flags(dict.fromkeys(BASE, junk), check=checks)
