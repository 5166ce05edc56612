"""The set-up and check of a Node project."""

import re
import shlex
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from timon_core.rules.team.guesses.folder import Folder, Recipe, table, texts

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_UNLOCKED = {
    "npm": "npm install --no-package-lock",
    "pnpm": "pnpm install --no-lockfile",
    "yarn": "yarn install",
    "bun": "bun install --no-save",
}
_IN_EACH_MEMBER = {
    "npm": "npm test --workspaces --if-present",
    "pnpm": "pnpm --recursive --if-present run test",
}
_SCRIPTS = ("test", "test:ci", "test:run", "test:unit", "check")
_WATCHES = re.compile(
    r"--watch(All)?(?![\w-]|[= ]false)|\b(nodemon|vitest (watch|dev)|cypress open)\b|--ui\b"
    r"|\b(mocha|ava|tsc|vitest)\b[^&;|]* -w\b"
)
_WATCHES_OUTSIDE_CI = re.compile(r"\bvitest\b(?! run| --run)|\b(react-scripts|craco) test\b")
_CALLED = re.compile(r"\b(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)")


def recipe(folder: Folder) -> Recipe | None:
    if "package.json" not in folder:
        return None
    manager, setup, source = _install(folder)
    package = folder.json("package.json")
    members = _members(folder, package)
    scripts = table(package, "scripts")
    check, check_from = _run(manager, scripts), "the scripts of package.json"
    notes = [_why_no_check(folder, "package.json")]
    if not check:
        notes += [_why_no_check(folder, f"{each}/package.json") for each in members]
        check = _of_members(manager, folder, members)
        check_from = "the scripts of the workspace's packages"
    must_build = any(map(_is_built, (folder, *map(folder.below, members))))
    if check and must_build and _is_usable("build", scripts):
        tested_by = _whole("test", scripts) + str(scripts.get("pretest"))
        check = check if "build" in tested_by else f"{manager} run build && {check}"
    return Recipe(
        setup=setup,
        setup_from=source,
        check=check,
        check_from=check_from,
        programs=(manager,),
        note=" ".join(filter(None, notes)) or None,
    )


def _why_no_check(folder: Folder, manifest: str) -> str | None:
    scripts = table(folder.json(manifest), "scripts")
    if "test" not in scripts or _is_usable("test", scripts):
        return None
    why = "never ends" if _WATCHES.search(_whole("test", scripts)) else "tests nothing"
    return f"The script `test` of {manifest} is no check: it {why}."


def _install(folder: Folder) -> tuple[str, str, str]:
    """The package manager, its command, and the file that names it."""
    top = next((each for each in folder.upwards() if each.first(*_LOCKS)), folder)
    named, _, version = str(top.json("package.json").get("packageManager")).partition("@")
    locks = [name for name in _LOCKS if name in top]
    if named in _UNLOCKED:
        locks = [name for name in locks if _LOCKS[name] == named]
    if not locks:
        usual = "pnpm" if "pnpm-workspace.yaml" in top else "npm"
        manager = named if named in _UNLOCKED else usual
        return manager, _UNLOCKED[manager], "package.json, with no lock file"
    manager = _LOCKS[locks[0]]
    if manager == "npm":
        return manager, "npm ci", locks[0]
    is_berry = manager == "yarn" and (".yarnrc.yml" in top or version[:2] not in ("", "1."))
    flag = "--immutable" if is_berry else "--frozen-lockfile"
    return manager, f"{manager} install {flag}", locks[0]


def _whole(name: str, scripts: Mapping[str, Any]) -> str:
    """A script with those that it calls."""
    names = [name]
    for each in names:
        names += sorted({*_CALLED.findall(str(scripts.get(each)))} & scripts.keys() - {*names})
    return " ; ".join(str(scripts.get(each, "")) for each in names)


def _is_usable(name: str, scripts: Mapping[str, Any]) -> bool:
    script = scripts.get(name)
    if not isinstance(script, str) or _does_nothing(script):
        return False
    return not _WATCHES.search(_whole(name, scripts))


def _does_nothing(script: str) -> bool:
    unquoted = re.sub(r""""[^"]*"|'[^']*'""", "", script)
    programs = {part.split()[0] for part in re.split(r"[&;|]+", unquoted) if part.strip()}
    return programs <= {"echo", "exit", "true", ":"}


def _run(manager: str, scripts: Mapping[str, Any]) -> str | None:
    name = next((name for name in _SCRIPTS if _is_usable(name, scripts)), None)
    if name is None:
        return None
    # `bun test` is Bun's own runner, and not the script.
    command = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
    if re.fullmatch(r"ng test(?!.*--(no-)?watch)[^&;|]*", scripts[name]):
        command += f"{' --' if manager == 'npm' else ''} --watch=false"
    return f"CI=true {command}" if _WATCHES_OUTSIDE_CI.search(_whole(name, scripts)) else command


def _members(folder: Folder, package: Mapping[str, Any]) -> list[str]:
    listed = package.get("workspaces")
    patterns = texts(table(listed).get("packages") or listed)
    patterns += texts(folder.yaml("pnpm-workspace.yaml").get("packages"))

    def matches(path: str, pattern: str) -> bool:
        pattern = pattern.removeprefix("./").rstrip("/")
        at_depth = "**" in pattern or path.count("/") == pattern.count("/")
        return at_depth and fnmatchcase(path, pattern)

    manifests = (path for path in folder.paths if path.endswith("/package.json"))
    return [
        path
        for path in (manifest.removesuffix("/package.json") for manifest in manifests)
        if any(matches(path, each) for each in patterns)
        and not any(matches(path, each[1:]) for each in patterns if each.startswith("!"))
    ]


def _of_members(manager: str, folder: Folder, members: list[str]) -> str | None:
    scripts = {each: table(folder.below(each).json("package.json"), "scripts") for each in members}
    runs = {each: _run(manager, scripts[each]) for each in members}
    tested = [runs[each] for each in members if runs[each] or "test" in scripts[each]]
    plain = f"{manager} test"
    if tested and manager in _IN_EACH_MEMBER and {*tested} <= {plain, f"CI=true {plain}"}:
        return ("" if {*tested} == {plain} else "CI=true ") + _IN_EACH_MEMBER[manager]
    steps = (f"(cd {shlex.quote(each)} && {run})" for each, run in runs.items() if run)
    return " && ".join(steps) or None


def _is_built(folder: Folder) -> bool:
    """Whether what the package offers is made by its build, so that tests may import it."""
    package = folder.json("package.json")
    offered = f"{package.get('main')} {package.get('exports')}"
    made = re.findall(r"(?<![\w-])(dist|build|lib|out)/", offered)
    return any(not folder.below(name).paths for name in {*made})
