"""From a line of shell to each program that it starts, and on to what decides what that runs."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from posixpath import basename, dirname

from timon_core.rules.delivery.guards.checks import (
    builds,
    environments,
    modules,
    packages,
    pytest,
    settings,
    targets,
)
from timon_core.rules.delivery.guards.checks.steps import (
    Part,
    Run,
    Site,
    Steps,
    Words,
    operands,
    value,
)
from timon_core.rules.delivery.guards.selected_tests import Selection
from timon_core.rules.team.commands import shell_syntax

# A script can call itself with ever new arguments.
_DEEPEST = 40
_MOST_TEXT = 2_000_000

_RUNNERS: dict[str, Callable[[Site, Words], Steps]] = {
    **{name: partial(settings.follow, name) for name in settings.TOOLS},
    **{name: partial(packages.follow, name) for name in ("npm", "pnpm", "yarn", "bun")},
    **dict.fromkeys(("npm-run-all", "run-s", "run-p", "concurrently"), packages.several),
    **dict.fromkeys(("turbo", "lerna", "nx"), packages.monorepo),
    **dict.fromkeys(("pytest", "py.test"), pytest.follow),
    **dict.fromkeys(("make", "gmake"), targets.make),
    **dict.fromkeys(("mvn", "mvnw"), builds.maven),
    **dict.fromkeys(("gradle", "gradlew"), builds.gradle),
    **dict.fromkeys(("go", "gotestsum"), builds.go),
    "cargo": builds.cargo,
    "just": targets.just,
    "task": targets.task,
    "tox": environments.tox,
    "nox": environments.nox,
}
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "source", ".")
_INTERPRETERS = ("python", "pypy", "node", "tsx", "ts-node", "deno", "ruby", "perl", "php")
_MANAGERS = (
    "uv",
    "poetry",
    "pipenv",
    "pdm",
    "hatch",
    "rye",
    "pixi",
    "pipx",
    "conda",
    "poe",
    "task",
)
_WRAPPERS = (
    *_MANAGERS,
    *("env", "exec", "command", "time", "timeout", "nice", "nohup", "sudo", "flock", "xargs"),
    *("xvfb-run", "npx", "pnpx", "bunx", "uvx", "cross-env", "dotenv", "c8", "nyc", "coverage"),
    *("bundle", "corepack", "mise", "direnv", "nix", "micromamba"),
)
# The project's own program, or a test: the check is there to try changes to these.
_TRIED = re.compile(
    r"(^|/)(src|lib|app|dist)/|(^|/)(main|app|index|cli|server|setup|__init__|test_[^/]*|[^/]*[._](test|spec)"
    r"|tests?)\.\w+$"
)
_TOOLING = re.compile(
    r"(?i)test|check|verif|valid|lint|smoke|gate|manage|script|tool|\b(ci|run|bin|build)"
)
_VARIABLE = re.compile(r"\$\{?(\w+)(?::?[-=]([^}]*))?\}?")


def follow(site: Site, lines: Sequence[str]) -> tuple[list[Part], list[Selection]]:
    parts: list[Part] = []
    selections: list[Selection] = []
    ahead = deque((Run(line, site.folder), 0) for line in lines)
    seen: set[Run] = set()
    left = _MOST_TEXT
    while ahead and left > 0:
        run, depth = ahead.popleft()
        left -= 200 + sum(map(len, run.command))
        here = site._replace(folder=run.folder)
        if isinstance(run.command, str):
            steps = _shell(here, run.command, run.script)
        else:
            steps = _command(here, run.command, run.script)
        for step in steps:
            if isinstance(step, Part):
                parts.append(step)
            elif isinstance(step, Selection):
                selections.append(step)
            elif step not in seen and depth < _DEEPEST:
                seen.add(step)
                ahead.append((step, depth + 1))
    return parts, selections


def _shell(site: Site, text: str, script: str) -> Steps:
    plain = r"""(?m)^\s*(?:export |readonly |local )?(\w+)=("[^"`(\n]*"|[^\s"'`(;]+)\s*$"""
    known = {name: given.strip('"') for name, given in re.findall(plain, text)}
    # The parser's list of commands does not say where a subshell, and so its `cd`, ends.
    returns = bool(re.search(r"(?<!\$)\(\s*cd\b|\bpopd\b|\bcd -(?!\S)", text))
    folders = [site.folder]
    for words in shell_syntax.parse(text).commands:
        words = tuple(each for word in words for each in _filled(word, known))
        if words[:1] not in (("cd",), ("pushd",)):
            yield from (Run(words, folder, script) for folder in folders if words)
        elif target := "".join(operands(words[1:])[:1]):
            here = site._replace(folder=folders[-1])
            options = [*_places(here, target, script), site.path(target)]
            exists = (o for o in options if not o or any(p.startswith(f"{o}/") for p in site.files))
            folder = next(exists, here.folder)
            folders = [*folders[-8:], folder] if returns else [folder]


def _filled(word: str, known: dict[str, str]) -> list[str]:
    filled = word
    for _ in range(2):
        filled = _VARIABLE.sub(lambda use: known.get(use[1], use[2] or use[0])[:2000], filled)
    return filled.split() if filled != word and _VARIABLE.fullmatch(word) else [filled]


def _places(site: Site, word: str, script: str) -> list[str]:
    """Where a path may lead. One that starts at a variable may start at any usual folder."""
    if "$" not in word and "`" not in word:
        return [site.path(word)]
    rest = re.split(r"[)}`]|\$\w+", word)[-1].lstrip('"/')
    starts = (
        [""]
        if "--show-toplevel" in word
        else [dirname(script), site.folder, dirname(dirname(script)), ""]
    )
    return [site._replace(folder=start).path(rest) for start in starts]


def _files(site: Site, word: str, script: str) -> list[str]:
    return [path for path in _places(site, word, script) if path in site.files][:1]


def _program(word: str) -> str:
    if variable := _VARIABLE.fullmatch(word):  # Such as $PYTHON.
        return variable[1].lower()
    return re.sub(r"(?<=python)[\d.]+$|(?<=pypy)3$|(?<=.)@.*|\.[cm]?js$", "", basename(word))


def _command(site: Site, words: Words, script: str) -> Steps:
    program, arguments = _program(words[0]), words[1:]
    own = _files(site, words[0], script) if "/" in words[0] else []
    if program in ("mvnw", "gradlew"):  # Their makers' scripts, which only start the tool.
        yield from map(site.whole, own)
    elif own:
        yield from _script(site, own[0], is_shell=False)
        return
    for path in site.upward(f"node_modules/.bin/{program}"):
        yield Part(path, [path], path in site.files)
    if program in _RUNNERS:
        yield from _RUNNERS[program](site, arguments)
    if program in _SHELLS:
        flag = next((at for at, each in enumerate(arguments) if re.fullmatch(r"-\w*c", each)), None)
        if flag is not None:
            yield Run("".join(arguments[flag + 1 : flag + 2]), site.folder, script)
            return
        named = [each for each in operands(arguments) if each != "pipefail"][:1]
        for path in (path for word in named for path in _files(site, word, script)):
            yield from _script(site, path, is_shell=True)
    elif program == "eval":
        yield Run(" ".join(arguments), site.folder, script)
    elif program in _INTERPRETERS:
        yield from _interpreted(site, program, arguments, script)
    elif program in _WRAPPERS:
        yield from _wrapped(site, program, arguments, script)


def _interpreted(site: Site, program: str, arguments: Words, script: str) -> Steps:
    for at, word in enumerate(arguments):
        if word.startswith("-m") and program in ("python", "pypy"):
            module, *rest = (
                (word[2:], *arguments[at + 1 :]) if word[2:] else (*arguments[at + 1 :], "")
            )
            if module in (*_RUNNERS, *_WRAPPERS, "unittest"):
                yield from modules.shadows(site, module)
                yield Run((module, *filter(None, rest)), site.folder, script)
            else:
                for path in modules.files_of(site, module):
                    yield from _script(site, path, is_shell=False)
            return
        if word == "--run":
            yield Run(("npm", "run", *arguments[at + 1 :]), site.folder)
        if word in ("-c", "-e", "--test", "--run"):
            return
        if "node_modules/" in word:
            yield Run(arguments[at:], site.folder, script)
            return
        for path in _files(site, word, script):
            yield from _script(site, path, is_shell=False)
            return


def _wrapped(site: Site, program: str, arguments: Words, script: str) -> Steps:
    """The options of a wrapper are its own affair: its command is the first word that is one."""
    site = site.at(
        value(arguments, "--directory", "--chdir", *["-C"] * (program in ("env", "poetry")))
    )
    if program in _MANAGERS:
        if program not in ("poe", "task", "pdm") and "run" not in arguments:
            return
        for name in [each for each in operands(arguments) if each != "run"][:1]:
            yield from environments.script(program, site, name)
    known = (*_RUNNERS, *_SHELLS[:-1], *_INTERPRETERS, *_WRAPPERS)
    valued = (
        "--with",
        "--from",
        "--extra",
        "--group",
        "--python",
        "-p",
        "--package",
        "--env-file",
        "-e",
    )
    for at, word in enumerate(arguments):
        if at and arguments[at - 1] in valued:
            continue
        if word == "-m" and program in ("coverage", "uv"):
            yield Run(("python", *arguments[at:]), site.folder, script)
        elif _program(word) in known and "=" not in word:
            yield Run(arguments[at:], site.folder, script)
        elif _files(site, word, script):
            yield Run(
                (word if "/" in word else f"./{word}", *arguments[at + 1 :]), site.folder, script
            )
        else:
            continue
        return


def _script(site: Site, path: str, *, is_shell: bool) -> Steps:
    text = site.files[path]
    first = text.partition("\n")[0]
    interpreter = first if first.startswith("#!") else ""
    has_ending = "." in basename(path).lstrip(".")
    if (
        is_shell
        or re.search(r"sh\b", interpreter)
        or path.endswith((".sh", ".bash"))
        or not (interpreter or has_ending)
    ):
        yield site.whole(path)
        if "\0" not in text:
            yield Run(text, site.folder, path)
    elif _TOOLING.search(path) and not _TRIED.search(path):
        tree = modules.parse(text) if path.endswith(".py") or "python" in interpreter else None
        yield Part(path, [path], modules.code_of(tree) or " ") if tree else site.whole(path)
        yield from modules.commands(tree, site.folder) if tree else ()
