import pytest

from timon_core.rules.team.commands.grants import Rule
from timon_core.rules.team.commands.suggested_grants import FILES, suggest

TOOLS = 'name = "pytest"\nname = "ruff"\ntest:\n    rspec-core (3.13.0)\n'


def grants(files, check=None, allow=()):
    return suggest(files, slug="acme", check=check, allow=allow).grants


@pytest.mark.parametrize("name", FILES)
def test_each_file_suggests_something_and_nothing_that_opens_everything(name):
    suggested = grants({name: TOOLS})

    assert suggested
    assert [grant for grant in suggested if Rule.of(grant).opens_everything] == []


def test_only_tools_that_are_locked_are_suggested():
    lock = 'name = "ruff"\ndependencies = [{ name = "mypy" }]\nname = "pytest-cov"\n'

    assert grants({"uv.lock": lock}) == ("Bash(uv sync)", "Bash(uv run ruff:*)")


def test_only_targets_that_exist_are_suggested():
    makefile = ".PHONY: build\nbuild := out\ndeploy: test\nfmt lint:\ntest: fmt\ncheck-all:\n"

    assert grants({"Makefile": makefile}) == ("Bash(make test:*)", "Bash(make lint:*)")


def test_what_the_check_or_a_grant_covers_is_left_out():
    held = {"check": "go test", "allow": ["Bash(go build:*)", "Bash(go vet:*)", "Bash(go fmt)"]}

    assert grants({"go.mod": ""}, **held) == ("Bash(go fmt:*)",)
    assert grants({"uv.lock": TOOLS}, check="uv run pytest") == ("Bash(uv sync)",)
