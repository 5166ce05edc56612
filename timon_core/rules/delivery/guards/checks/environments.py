"""tox, nox, and the scripts that Python's project managers keep in pyproject.toml."""

import ast
import re
from posixpath import dirname

from timon_core.rules.delivery.guards.checks import documents, modules
from timon_core.rules.delivery.guards.checks.documents import Table, table
from timon_core.rules.delivery.guards.checks.steps import (
    Part,
    Run,
    Site,
    Steps,
    Words,
    part_of,
    value,
    values,
)

_TOX_FILES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
_COMMANDS = ("commands_pre", "commands", "commands_post")
_DECIDING = (
    *_COMMANDS,
    "change_dir",
    "ignore_errors",
    "ignore_outcome",
    "platform",
    "base",
    "runner",
)
_SCRIPTS = {
    "pdm": ("tool", "pdm", "scripts"),
    "rye": ("tool", "rye", "scripts"),
    "poe": ("tool", "poe", "tasks"),
    "task": ("tool", "taskipy", "tasks"),
    "hatch": ("tool", "hatch", "envs", "default", "scripts"),
}


def tox(site: Site, arguments: Words) -> Steps:
    named = value(arguments, "-c", "--conf")
    places = (
        [site.path(named), *site.at(named).upward(*_TOX_FILES)]
        if named
        else site.upward(*_TOX_FILES)
    )
    read = ((path, _tox_sections(path, site.files[path])) for path in places if path in site.files)
    path, sections = next(((path, found) for path, found in read if found), ("", {}))
    site = site._replace(folder=dirname(path)) if path else site
    core = table(sections, "tox")
    chosen = ",".join(values(arguments, "-e"))
    listed = _expanded(chosen or ",".join(_lines(_get(core, "env_list"))))
    if chosen == "ALL" or values(arguments, "-m", "-f"):
        listed = [name.partition(":")[2] for name in sections if name.startswith("testenv:")]
    yield Part("tox's list of environments", places, sorted(listed), None, site.folder)
    yield Part("the setting skip_env of tox", places, _get(core, "skip_env"), None, site.folder)
    if site.path("toxfile.py") in site.files:
        yield site.whole(site.path("toxfile.py"))
    for name in listed or ["py"]:
        own = (
            found
            for key, found in sections.items()
            if key.startswith("testenv:") and name in _expanded(key[8:])
        )
        settings = table(next(own, {}))
        inherited = [table(sections, each) for each in _lines(settings.get("base")) or ["testenv"]]
        found = {
            key: _filled(
                sections,
                next(
                    (_get(s, key) for s in (settings, *inherited) if _get(s, key) is not None), None
                ),
            )
            for key in (*_DECIDING, "set_env")
        }
        found["set_env"] = [line for line in found["set_env"] if re.search("PYTEST|file\\|", line)]
        for key, lines in found.items():
            yield Part(f"{key} of tox's environment {name}", places, lines, None, site.folder)
        folder = site.at("".join(found["change_dir"][:1]).lstrip("/")).folder
        for line in (line for key in _COMMANDS for line in found[key]):
            yield Run(re.sub(r"^([\w!,{}-]+: +)?[-!]? *", "", line), folder)


def _tox_sections(path: str, text: str) -> Table:
    """In the shape of tox.ini, whichever file it is."""
    found = documents.read(path, text)
    if path.endswith("setup.cfg"):
        return {**found, "tox": found["tox:tox"]} if "tox:tox" in found else {}
    if not path.endswith(".toml"):
        return found or {"tox": {}}
    found = table(found, "tool", "tox") if path.endswith("pyproject.toml") else found
    if "legacy_tox_ini" in found:
        return documents.ini(str(found["legacy_tox_ini"]))
    named = {f"testenv:{name}": each for name, each in table(found, "env").items()}
    return {"tox": found, "testenv": table(found, "env_run_base"), **named} if found else {}


def _get(section: Table, key: str) -> object:
    return section.get(key, section.get(key.replace("_", "")))


def _lines(setting: object) -> list[str]:
    if isinstance(setting, dict):
        return [f"{key} = {each}" for key, each in setting.items()]
    if isinstance(setting, list):
        return [" ".join(map(_word, e)) if isinstance(e, list) else str(e) for e in setting]
    lines = str(setting or "").replace("\\\n", " ").splitlines()
    return [" ".join(line.partition(" #")[0].split()) for line in lines if line.strip()]


def _word(word: object) -> str:
    if isinstance(word, dict):  # A substitution, such as that of posargs.
        return " ".join(documents.words(word.get("default")))
    return repr(word) if " " in str(word) else str(word)


def _filled(sections: Table, setting: object) -> list[str]:
    text = "\n".join(_lines(setting))
    for _ in range(3):  # References to references.
        text = re.sub(
            r"\{\[([^]]+)\](\w+)\}",
            lambda found: "\n".join(_lines(table(sections, found[1]).get(found[2]))),
            text[:100_000],
        )
    text = re.sub(r"\{(toxinidir|tox_root)\}", ".", text)
    text = re.sub(r"\{(env_?python)\}", "python", text)
    return _lines(re.sub(r"\{posargs:?([^{}]*)\}", r"\1", text))


def _expanded(names: str) -> list[str]:
    """`py{311,312}, lint` is three names."""
    found: list[str] = []
    ahead = re.findall(r"(?:[^,{\s]|\{[^}]*\})+", names)
    while ahead and len(found) < 200:
        name = ahead.pop(0)
        if group := re.search(r"\{([^{}]*)\}", name):
            ahead[:0] = (name.replace(group[0], each.strip(), 1) for each in group[1].split(","))
        else:
            found.append(name)
    return found


def nox(site: Site, arguments: Words) -> Steps:
    path = site.path(value(arguments, "-f", "--noxfile") or "noxfile.py")
    if path not in site.files:
        return
    tree = modules.parse(site.files[path])
    if not tree:
        yield site.whole(path)
        return
    for node in ast.walk(tree):  # What a session installs is not what it runs.
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".install"):
            node.args, node.keywords = [], []
    asked = values(arguments, "-s", "-e", "--session", "--sessions")
    chosen = [each for each in arguments if not each.startswith("-")] + asked if asked else []
    chosen = chosen or modules.strings_given(tree, "nox.options.sessions")
    names = {re.split(r"\(|-\d", each)[0] for each in chosen}
    for node in tree.body:
        if not isinstance(node, ast.FunctionDef):
            if re.search(r"\b_?exit\(|options\.(keywords|tags|pythons)", ast.unparse(node)):
                yield part_of(path, "the top level", ast.unparse(node))
            continue
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        name = "".join(re.findall(r"\bname='([^']+)'", decorators)) or node.name
        if "session" in decorators and (
            name in names if names else "default=False" not in decorators
        ):
            yield part_of(path, f"the session {name}", modules.with_what_it_uses(tree, node))
            for each in modules.used_by(tree, node):
                yield from modules.commands(each, site.folder)


def script(manager: str, site: Site, name: str) -> Steps:
    path = site.nearest("Pipfile" if manager == "pipenv" else "pyproject.toml")
    if not path or manager not in (*_SCRIPTS, "pipenv"):
        return
    keys = _SCRIPTS.get(manager, ("scripts",))
    environment, _, name = name.rpartition(":") if manager == "hatch" else ("", "", name)
    keys = tuple(environment or key if key == "default" else key for key in keys)
    scripts = table(documents.read(path, site.files[path]), *keys)
    for each in (f"pre_{name}", name, f"post_{name}"):
        found = scripts.get(each)
        if isinstance(found, dict):
            found = [line for key, line in found.items() if key != "help"]
        yield part_of(path, f"the script {each}", found)
        for line in found if isinstance(found, list) else [found] if found else []:
            for step in line if isinstance(line, list) else [line]:
                yield Run(
                    f"{manager} run {step}" if str(step) in scripts else str(step), dirname(path)
                )
