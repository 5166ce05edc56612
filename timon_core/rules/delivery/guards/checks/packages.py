"""The scripts of package.json, as npm, pnpm, yarn, bun and the monorepo runners start them."""

import re
import shlex
from fnmatch import fnmatchcase
from posixpath import dirname

from timon_core.rules.delivery.guards.checks import documents, settings
from timon_core.rules.delivery.guards.checks.steps import (
    Part,
    Run,
    Site,
    Steps,
    Words,
    operands,
    part_of,
    value,
    values,
)

_FOLDER = ("--prefix", "-C", "--dir", "--cwd")
_MEMBER = ("-w", "--workspace", "--filter", "-F", "--scope")
_EVERY_MEMBER = {"-r", "--recursive", "--workspaces", "-ws", "workspaces"}
_VERBS = ("run", "run-script", "workspaces", "foreach", "recursive")
_INSTALLING = ("preinstall", "install", "postinstall", "prepare")


def follow(manager: str, site: Site, arguments: Words) -> Steps:
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    site = site.at(value(own, *_FOLDER))
    member = tuple(each for each in _MEMBER if (manager, each) != ("pnpm", "-w"))
    words, members = operands(own, *_FOLDER, *member), values(own, *member)
    if words[:1] == ["workspace"]:
        members, words = words[1:2], words[2:]
    is_run = "run" in words
    while words and words[0] in _VERBS:
        words.pop(0)
    name = words[0] if words else "install"
    rest = arguments[arguments.index(name) + 1 :] if words else ()
    rest = tuple(each for each in rest if each != "--")
    if name in ("exec", "dlx", "x") and not is_run:
        yield Run(("npx", *rest), site.folder)
        return
    if (manager, name, is_run) == ("bun", "test", False):
        path = site.path("bunfig.toml")
        yield part_of(path, "test", documents.read(path, site.files.get(path, "")).get("test"))
        return
    for path in site.upward(".npmrc", ".yarnrc"):
        lines = re.findall(
            r"(?m)^\s*(?:script-shell|node-options|if-present).*", site.files.get(path, "")
        )
        yield part_of(path, "how scripts are run", lines)
    name = "test" if name in ("t", "tst") else name
    names = _INSTALLING if name in ("ci", "i", "install") else (f"pre{name}", name, f"post{name}")
    if members or _EVERY_MEMBER.intersection(own):
        yield from _in_members(site, names, rest, members)
    elif manifest := site.nearest("package.json"):
        yield from _scripts(site, manifest, names, rest)
        if manager != "npm" and name not in (
            *_read(site, manifest, "scripts"),
            "install",
            "ci",
            "i",
        ):
            yield Run((name, *rest), site.folder)  # These also start an installed program.


def several(site: Site, arguments: Words) -> Steps:
    """npm-run-all and concurrently."""
    path = site.nearest("package.json")
    for word in operands(arguments):
        glob = re.sub(r"^(npm|pnpm|yarn|bun):", "", word).partition(" ")[0]
        scripts = [each for each in _read(site, path, "scripts") if fnmatchcase(each, glob)]
        yield from (Run(("npm", "run", each), site.folder) for each in scripts)
        yield from [] if scripts else [Run(word, site.folder)]


def monorepo(site: Site, arguments: Words) -> Steps:
    """turbo, lerna and nx."""
    names = [*operands(arguments), *",".join(values(arguments, "--target", "--targets")).split(",")]
    yield from _in_members(site, tuple(name for name in names if name not in ("run", "")), (), [])


def _in_members(site: Site, names: Words, rest: Words, members: list[str]) -> Steps:
    top = site.nearest("package.json")
    listing = site.path("pnpm-workspace.yaml")
    for path, key in ((top, "workspaces"), (listing, "packages")):
        if path in site.files and path:
            found = {"members": documents.read(path, site.files[path]).get(key, [])}
            yield from settings.parts("the workspace", found, "", [path], path)
    for path in site.below("package.json"):
        known = (str(documents.read(path, site.files[path]).get("name")), dirname(path))
        globs = [each.strip(".^{}/") for each in members]
        is_chosen = any(
            glob[:1] in "!["
            or any(fnmatchcase(name, glob) or name.endswith(f"/{glob}") for name in known)
            for glob in globs
        )
        if path != top and (is_chosen or not members):
            # A package that gets its first such script adds to what is checked.
            had = _read(site._replace(files=site.base), path, "scripts")
            if had.keys() & names:
                yield from _scripts(site, path, names, rest)


def _scripts(site: Site, path: str, names: Words, rest: Words) -> Steps:
    scripts = _read(site, path, "scripts")
    for name in (each for each in names if each in scripts):
        line = " ".join(str(scripts[name]).split())
        yield Part(f"the script {name} in {path}", [path], line)
        passed = () if name.startswith(("pre", "post")) else rest
        yield Run(f"{line} {shlex.join(passed)}", dirname(path))


def _read(site: Site, path: str | None, key: str) -> documents.Table:
    return documents.table(documents.read("package.json", site.files.get(path or "", "")), key)
