"""The set-up and check that a Makefile or a CI workflow spells out."""

import re
from collections.abc import Iterator

from timon_core.rules.team.guesses.folder import Folder, Recipe, items, table, texts

_WORKFLOW = re.compile(r"\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml")
_WHERE = "working-directory"
_TESTS = re.compile(r"(?<![a-z])(tests?|pytest|unittest|ctest|rspec|bats|phpunit|tox|nox)(?![a-z])")
# What needs the CI service, changes the machine, or is no whole command.
_NOT_HERE = re.compile(
    r"\$|\b(sudo|apt(-get)?|brew|docker|curl|wget|ssh|deploy|publish|release|upload|push|install)\b"
    r"|^(echo|cd|export|test|\[|if|for|while|case|mkdir|rm|cp|mv|cat|chmod|ls|git|#)(?!\S)|^#|<<"
)


def makefile(folder: Folder) -> Recipe | None:
    """Never `install`, which by custom installs the program on the machine."""
    if (source := folder.first("GNUmakefile", "makefile", "Makefile")) is None:
        return None
    rules = re.findall(r"(?m)^([\w-][\w ./-]*):(?!:?=)", folder.text(source))
    targets = {target for rule in rules for target in rule.split()}
    check = next((name for name in ("test", "tests", "check") if name in targets), None)
    setup = next((name for name in ("deps", "setup", "bootstrap") if name in targets), None)
    return Recipe(
        setup=setup and f"make {setup}",
        setup_from=source,
        check=check and f"make {check}",
        check_from=source,
        programs=("make",),
    )


def workflow(folder: Folder) -> Recipe | None:
    for source, lines in _jobs(folder):
        tests = [line for line in lines if _TESTS.search(line) and not _NOT_HERE.search(line)]
        if tests and not any(line.startswith("cd ") for line in lines):
            return Recipe(check=" && ".join(dict.fromkeys(tests)), check_from=source)
    return None


def _jobs(folder: Folder) -> Iterator[tuple[str, list[str]]]:
    """The lines of each job that tries a change, in the folder itself."""
    for path in filter(_WORKFLOW.fullmatch, folder.paths):
        document = folder.yaml(path)
        events = [*texts(document.get("on")), *table(document, "on")]
        if {"push", "pull_request"}.isdisjoint(events):
            continue
        for job in table(document, "jobs").values():
            if not any(table(each, "defaults", "run").get(_WHERE) for each in (job, document)):
                steps = map(table, items(table(job).get("steps")))
                yield path, _lines([step.get("run") for step in steps if _WHERE not in step])
    for name, job in folder.yaml(".gitlab-ci.yml").items():
        if not name.startswith("."):
            yield ".gitlab-ci.yml", _lines(table(job).get("script"))


def _lines(scripts: object) -> list[str]:
    joined = re.sub(r"\s*\\\n\s*", " ", "\n".join(texts(scripts)))
    return [re.sub(r"\s+#.*", "", line).strip() for line in joined.splitlines()]
