"""One set-up and one check, from all that a folder's files suggest."""

import shlex
from collections.abc import Callable, Iterable

from attrs import evolve

from timon_core.rules.errors import some
from timon_core.rules.team.guesses import languages, node, python, scripts
from timon_core.rules.team.guesses.folder import Folder, Recipe
from timon_core.rules.team.guesses.guess import Guess

_LANGUAGES = (
    *(python.recipe, node.recipe),
    *(languages.go, languages.rust, languages.java, languages.ruby),
)
_GROUPS = ("apps", "packages", "services", "libs")
_NO_PART = {"doc", "docs", "example", "examples", "test", "tests", "vendor", "third_party"}


def commands(folder: Folder, is_installed: Callable[[str], bool]) -> tuple[Guess, Guess]:
    found = _of_folder(folder)
    if not any(each.check for each in found):
        found = _of_parts(folder) or found
    # A package.json that only holds a formatter is not worth an install for each task.
    used = [each for each in found if each.check] or found
    lacking = sorted({name for each in used for name in each.programs if not is_installed(name)})
    notes = [each.note for each in found if each.note]
    check = _joined(each.check for each in used)
    notes += [] if check else ["Without a check, work lands untested."]
    return (
        Guess(
            name="setup",
            value=_joined(each.setup for each in used),
            source=_sources(each.setup_from for each in used if each.setup) or "no file names one",
            note=f"Not on the PATH: {some(lacking)}." if lacking else None,
        ),
        Guess(
            name="check",
            value=check,
            source=_sources(each.check_from for each in used if each.check) or "no file names one",
            note=" ".join(notes) or None,
        ),
    )


def _of_folder(folder: Folder) -> list[Recipe]:
    """A language's own tool comes first: a Makefile or CI often counts on more being installed."""
    found = [each for read in _LANGUAGES if (each := read(folder))]
    if any(each.check for each in found):
        return [_or_last_resort(each) for each in found]
    for script in (scripts.makefile(folder), scripts.workflow(folder)):
        if script and script.check:
            return [_after(found, script)]
    return [_or_last_resort(each) for each in found]


def _or_last_resort(found: Recipe) -> Recipe:
    if found.check or not found.last_resort:
        return found
    return evolve(found, check=found.last_resort, check_from="the names of its test files")


def _after(installs: list[Recipe], script: Recipe) -> Recipe:
    """The script's check, with what the languages' set-ups have installed."""
    if not installs:
        return script
    runner = next((each.runner for each in installs if each.runner), "")
    steps = str(script.check).split(" && ")
    return evolve(
        script,
        setup=_joined(each.setup for each in installs),
        setup_from=_sources(each.setup_from for each in installs),
        check=_joined(runner + step for step in steps),
        programs=tuple(name for each in (*installs, script) for name in each.programs),
        note=" ".join(each.note for each in installs if each.note) or None,
    )


def _of_parts(folder: Folder) -> list[Recipe]:
    """For a repository whose top holds only folders such as `backend` and `frontend`."""
    split = (path.split("/") for path in folder.paths)
    names = {
        "/".join(parts[: 2 if parts[0] in _GROUPS and len(parts) > 2 else 1])
        for parts in split
        if len(parts) > 1 and parts[0] not in _NO_PART and not parts[0].startswith((".", "-"))
    }
    return [
        evolve(
            each,
            setup=each.setup and f"(cd {shlex.quote(name)} && {each.setup})",
            setup_from=f"{each.setup_from} in {name}/",
            check=f"(cd {shlex.quote(name)} && {each.check})",
            check_from=f"{each.check_from} in {name}/",
        )
        for name in sorted(names)
        for each in _of_folder(folder.below(name))
        if each.check
    ]


def _joined(steps: Iterable[str | None]) -> str | None:
    return " && ".join(filter(None, steps)) or None


def _sources(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))
