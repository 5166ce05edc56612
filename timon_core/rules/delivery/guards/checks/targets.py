"""The targets of a Makefile, a justfile or a Taskfile, with their prerequisites and variables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import dirname

from timon_core.rules.delivery.guards.checks import documents
from timon_core.rules.delivery.guards.checks.steps import (
    Part,
    Run,
    Site,
    Steps,
    Words,
    operands,
    part_of,
    value,
)

_MAKE_VARIABLE = re.compile(r"((?:(?:export|override)\s+)*)([^\s:=#]+?)\s*([:+?!]{0,3}=)\s*(.*)")
_MAKE_USE = re.compile(r"\$[({](?:call )?([\w.-]+)(?:[:,][^(){}]*)?[)}]")
_MAKE_ALWAYS = ("SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".RECIPEPREFIX", "PATH")
_JUST_RECIPE = re.compile(r"@?([\w-]+)((?:[^:'\"]|'[^']*'|\"[^\"]*\")*):(?!=)(.*)")


class _Book:
    """What a file and those that it includes define. Each line is kept with its conditions."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = list(paths)
        self.first = ""
        self.needs: dict[str, list[str]] = defaultdict(list)
        self.recipes: dict[str, list[str]] = defaultdict(list)
        self.variables: dict[str, list[str]] = defaultdict(list)
        self.values: dict[str, str] = {}
        self.always: list[str] = []  # Variables that reach every recipe.

    def used(self, texts: Sequence[str], pattern: re.Pattern[str]) -> list[str]:
        names = dict.fromkeys(self.always)
        ahead = [*texts, *(line for name in names for line in self.variables.get(name, []))]
        while ahead:
            for name in pattern.findall(ahead.pop()):
                if name in self.variables and name not in names:
                    names[name] = None
                    ahead += self.variables[name]
        return list(names)

    def expanded(self, text: str, pattern: re.Pattern[str] = _MAKE_USE) -> str:
        for _ in range(5):
            text = pattern.sub(lambda use: self.values.get(use[1], use[0])[:2000], text)[:20_000]
        return text

    def part(self, name: str, lines: Sequence[str], folder: str) -> Part:
        words = [word for line in lines for word in line.split() if not word.endswith("=")]
        # A list of sources or tests gets longer in the course of ordinary work.
        is_list = words and all(re.fullmatch(r"\w[\w/-]*\.\w+", word) for word in words)
        return Part(
            name, self.paths, words if is_list else list(lines), "grow" if is_list else None, folder
        )


def make(site: Site, arguments: Words) -> Steps:
    site = site.at(value(arguments, "-C", "--directory"))
    named = value(arguments, "-f", "--file", "--makefile")
    places = [
        site.path(name) for name in ([named] if named else ("GNUmakefile", "makefile", "Makefile"))
    ]
    book = _Book(places)
    book.values.update(MAKE="make", CURDIR=".")
    if path := next((place for place in places if place in site.files), None):
        _read_makefile(book, site, path)
    words = operands(arguments, "-C", "-f", "-I", "--directory", "--file")
    goals = [word for word in words if "=" not in word and not word.isdecimal()]
    goals = goals or [book.values.get(".DEFAULT_GOAL") or book.first]
    goals += [name for name in (".IGNORE", ".ONESHELL", ".DEFAULT") if name in book.needs]
    texts = []
    for goal in goals:  # It grows by the prerequisites.
        patterns = (
            each for each in book.needs if "%" in each and fnmatchcase(goal, each.replace("%", "*"))
        )
        for target in [goal] if book.recipes.get(goal) else [goal, *patterns]:
            if target not in book.needs:
                continue
            needs, recipe = book.needs[target], book.recipes[target]
            texts += [*needs, *recipe]
            is_made = (
                site.path(goal) in site.files
                and goal not in book.expanded(" ".join(book.needs.get(".PHONY", []))).split()
            )
            yield Part(f"the target {target}", book.paths, [target, *recipe], folder=site.folder)
            yield book.part(f"what the target {target} needs", needs, site.folder)
            yield Part(
                f"a file named as the target {goal}",
                [site.path(goal), *book.paths],
                is_made and "." not in goal,
            )
            if not goal.startswith("."):
                goals += (
                    each for each in book.expanded(" ".join(needs)).split() if each not in goals
                )
            for line in recipe:
                yield Run(book.expanded(line).lstrip("@+- ").replace("$$", "$"), site.folder)
    book.always += (name for name in _MAKE_ALWAYS if name in book.variables)
    for name in book.used(texts, re.compile(r"(?:\$[({](?:call )?|\$\$|ifn?def )([\w.-]+)")):
        yield book.part(f"the variable {name}", book.variables[name], site.folder)


def _read_makefile(book: _Book, site: Site, path: str) -> None:
    targets: list[str] = []
    conditions: list[str] = []
    lines = iter(re.sub(r"\\\r?\n\s*", " ", site.files[path]).splitlines())
    for raw in lines:
        line = " ".join((raw if raw.startswith("\t") else raw.partition("#")[0]).split())
        keyword, _, rest = line.partition(" ")
        if not line or line.startswith("#"):
            continue
        if raw.startswith("\t") and targets:
            for target in targets:
                book.recipes[target] += [*conditions, line]
        elif re.match(r"ifn?(eq|def)\b", keyword):
            conditions.append(line)
        elif keyword in ("else", "endif"):
            conditions[-1:] = [f"{''.join(conditions[-1:])} {line}"] * (keyword == "else")
        elif keyword == "define":
            body = list(iter(lambda: next(lines, "endef").strip(), "endef"))
            name = rest.partition(" ")[0]
            book.variables[name] += body
            book.values[name] = "\n".join(each.lstrip("@+-") for each in body)
        elif keyword in ("include", "-include", "sinclude"):
            for glob in map(site.path, book.expanded(rest).split()):
                for each in _matching(site, glob):
                    if each not in book.paths and len(book.paths) < 100:
                        book.paths.append(each)
                        _read_makefile(book, site, each)
        elif found := _MAKE_VARIABLE.fullmatch(line):
            marks, name, operator, text = found.groups()
            book.variables[name] += [*conditions, f"{operator} {text}"]
            book.values[name] = f"{book.values.get(name, '')} {text}" if operator == "+=" else text
            book.always += [name] * ("export" in marks and _reaches_runners(name))
            targets = []
        elif keyword == "export":
            book.always += filter(_reaches_runners, rest.split())
        elif ":" in line:
            names, _, needs = line.partition(":")
            needs, _, recipe = needs.lstrip(":").partition(";")
            targets = book.expanded(names).split()
            for target in targets:
                book.needs[target] += [needs.strip()] * bool(needs.strip())
                book.recipes[target] += [recipe.strip()] * bool(recipe)
                if not book.first and not target.startswith(".") and "%" not in target:
                    book.first = target


def _matching(site: Site, glob: str) -> list[str]:
    if "*" in glob:
        return [path for path in site.files if fnmatchcase(path, glob)]
    return [glob] * (glob in site.files)


def _reaches_runners(variable: str) -> bool:
    """An exported variable counts if a runner reads it, though no recipe names it."""
    return bool(re.search(r"TEST|SKIP|FLAGS|OPT|^TOX|^NOX|PATH$", variable))


def just(site: Site, arguments: Words) -> Steps:
    named = value(arguments, "-f", "--justfile")
    places = (
        [site.path(named)]
        if named
        else site.upward("justfile", "Justfile", ".justfile", "JUSTFILE")
    )
    path = next((place for place in places if place in site.files), None)
    if not path:
        return
    site, book = site._replace(folder=dirname(path)), _Book(places)
    _read_justfile(book, site, path)
    words = operands(arguments, "-f", "--justfile")
    goals = [word for word in words if word in book.needs] or [book.first]
    texts = []
    for goal in goals:  # It grows by the dependencies.
        lines = [*book.needs[goal], *book.recipes[goal]]
        texts += lines
        yield Part(f"the recipe {goal}", book.paths, lines, folder=site.folder)
        needs = re.findall(r"[\w-]+", "".join(book.needs[goal][-1:]))
        goals += (each for each in needs if each in book.needs and each not in goals)
        body = "\n".join(line.lstrip("@-") for line in book.recipes[goal])
        yield Run(book.expanded(body, re.compile(r"\{\{\s*([\w-]+)\s*\}\}")), site.folder)
    code = [each for text in texts for each in re.findall(r"\{\{.*?\}\}|\$\w+|=\w+|\(.*\)", text)]
    for name in book.used(code, re.compile(r"[\w-]+")):
        yield Part(f"the variable {name}", book.paths, book.variables[name], folder=site.folder)


def _read_justfile(book: _Book, site: Site, path: str) -> None:
    recipe = ""
    attributes: list[str] = []
    for raw in site.files[path].splitlines():
        line = " ".join(raw.split())
        if not line or (line.startswith("#") and not line.startswith("#!")):
            continue
        if raw[0] in " \t":
            book.recipes[recipe].append(line)
        elif line.startswith("["):
            attributes += [line] * (not re.match(r"\[(doc|group|private)", line))
        elif found := re.fullmatch(r"import\?? ['\"](.*)['\"]", line):
            other = site._replace(folder=dirname(path)).path(found[1])
            if other in site.files and other not in book.paths and len(book.paths) < 100:
                book.paths.append(other)
                _read_justfile(book, site, other)
        elif found := re.fullmatch(r"alias ([\w-]+) ?:= ?(.*)", line):
            book.needs[found[1]].append(found[2])
        elif found := re.fullmatch(r"(export |set )?([\w-]+) ?:= ?(.*)", line):
            mark, name, text = found.groups()
            book.variables[name].append(text)
            book.values[name] = text.strip("'\"")
            is_setting = mark == "set " and name in ("shell", "working-directory")
            book.always += [name] * (is_setting or (mark == "export " and _reaches_runners(name)))
        elif found := _JUST_RECIPE.fullmatch(line):
            recipe = found[1]
            book.needs[recipe] += [
                *attributes,
                found[2].strip(),
                found[3].partition("#")[0].strip(),
            ]
            book.first, attributes = book.first or recipe, []


def task(site: Site, arguments: Words) -> Steps:
    path = site.nearest("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml")
    if not path:
        return
    found = documents.read(path, site.files[path])
    goals = operands(arguments) or ["default"]
    for goal in goals:  # It grows by the tasks that each calls.
        own = documents.table(found, "tasks").get(goal, found.get(""))
        own = own if isinstance(own, dict) else {"cmds": own}
        own = {key: each for key, each in own.items() if key not in ("desc", "summary")}
        variables = {k: v for k, v in documents.table(found, "vars").items() if f".{k}" in str(own)}
        yield part_of(path, f"the task {goal}", [own, variables])
        folder = site._replace(folder=dirname(path)).at(str(own.get("dir", ""))).folder
        for key, step in _task_steps(own):
            if key == "cmd":
                yield Run(step, folder)
            elif step not in goals:
                goals.append(step)


def _task_steps(task: documents.Table) -> Iterator[tuple[str, str]]:
    for key, plain in (("deps", "task"), ("cmds", "cmd"), ("cmd", "cmd")):
        steps = task.get(key) or []
        for step in steps if isinstance(steps, list) else [steps]:
            named = step if isinstance(step, dict) else {plain: step}
            yield from ((kind, str(named[kind])) for kind in ("task", "cmd") if kind in named)
