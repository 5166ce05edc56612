"""pytest: its settings, and the hooks with which a conftest.py or a plugin can leave tests out."""

import ast
import functools
import re
import shlex
from collections.abc import Iterator
from posixpath import basename, dirname

from timon_core.rules.delivery.guards.checks import documents, modules, settings
from timon_core.rules.delivery.guards.checks.steps import (
    Part,
    Site,
    Steps,
    Words,
    operands,
    part_of,
    value,
    values,
)
from timon_core.rules.delivery.guards.selected_tests import Selection

# In pytest's order. The first four count even when they are empty.
_FILES = {
    **dict.fromkeys(("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"), ("pytest",)),
    "pyproject.toml": ("tool", "pytest"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}
_KEYS = r"^(testpaths|python_(files|classes|functions)|norecursedirs|usefixtures|collect_\w+)$"
# Options that change how tests are run or reported, but not which.
_HARMLESS = re.compile(
    r"-[qvsxl]+|-r\w+|-[nW].*|--(verbose|quiet|showlocals|exitfirst|strict.*|no-header|(tb|color"
    r"|durations.*|dist|numprocesses|import-mode|capture|maxfail|timeout|junit-?xml|log-.*|cov"
    r"|cov-(report|branch)|asyncio-mode|disable-warnings)(=.*)?)|-p=no:(?!python|unittest).*"
)
_VALUED = (
    *("-k", "-m", "-c", "-p", "-o", "-n", "-W", "--ignore", "--ignore-glob", "--deselect", "--tb"),
    *("--dist", "--cov", "--cov-report", "--rootdir", "--timeout", "--maxfail", "--durations"),
)
_COLLECTING = re.compile(
    r"pytest_(collection(_modifyitems)?|ignore_collect|collect_(file|directory)|pycollect_\w+"
    r"|itemcollected|make_collect_report|runtestloop|runtest_protocol|pyfunc_call|cmdline_\w+"
    r"|load_initial_conftests)"
)
# What makes any other hook, a fixture that every test gets, or the module's own code count.
_DECIDING = re.compile(
    r"\b(skip|skipif|xfail|importorskip|_?exit|force_result|SkipTest)\b|\bcollect_ignore"
    r"|\.(exitstatus|testsfailed|outcome|excinfo|runtest|obj|args|option\.\w+) \+?= "
)


def follow(site: Site, arguments: Words) -> Steps:
    given = [site.path(each.partition("::")[0]) for each in operands(arguments, *_VALUED)]
    start = site._replace(folder=given[0]) if len(given) == 1 else site
    named = value(arguments, "-c", "--config-file")
    places = [site.path(named)] if named else start.upward(*_FILES)
    root, found = next(_settings(site, places), (site.folder, {}))
    yield from settings.parts("pytest", found, _KEYS, places, site.folder)
    added = _options(found.get("addopts", ""))
    counted = [each for each in added if not _HARMLESS.fullmatch(each)]
    yield Part("the setting addopts of pytest", places, counted, folder=site.folder)

    options = (*added, *arguments)
    top = site._replace(folder=root)
    paths = [top.path(each) for each in documents.words(found.get("testpaths"))]
    roots = given or (paths if root == site.folder else []) or [site.folder]
    ignored = values(options, "--ignore", "--ignore-glob")
    unentered = documents.words(found.get("norecursedirs", ".* build dist node_modules venv"))
    yield Selection(
        ending=".py",
        roots=roots,
        ignored=[
            *map(site.path, ignored),
            *(f"{at}{name}/*" for name in unentered for at in ("", "*/")),
        ],
        file_names=documents.words(found.get("python_files")),
        without_marks=_negated(value(options, "-m")),
        without_words=_negated(value(options, "-k")),
    )

    plugins = [path for name in values(options, "-p") for path in modules.files_of(top, name)]
    project = documents.read("pyproject.toml", site.files.get(top.path("pyproject.toml"), ""))
    for name in documents.table(project, "project", "entry-points", "pytest11").values():
        plugins += modules.files_of(top, str(name).partition(":")[0])
    for path in top.below("conftest.py", new=True):
        folder = f"{dirname(path)}/".lstrip("/")
        if any(
            f"{each}/".startswith(folder) or path.startswith(each.partition("*")[0])
            for each in roots
        ):
            plugins.append(path)
    for path in plugins:  # It grows by the plugins that each names.
        hooks, names = _plugin(path, site.files[path]) or ([site.whole(path)], [])
        yield from hooks
        for name in names:
            plugins += (each for each in modules.files_of(top, name) if each not in plugins)
    yield from modules.shadows(site, "pytest", "_pytest", "pluggy")
    if any(each.startswith("--cov") for each in options):
        yield from settings.follow("coverage", site, ())


def _settings(site: Site, places: list[str]) -> Iterator[tuple[str, documents.Table]]:
    for path in (place for place in places if place in site.files):
        section = _FILES.get(
            basename(path), ("tool", "pytest") if path.endswith("toml") else ("pytest",)
        )
        found = documents.table(documents.read(path, site.files[path]), *section)
        if found or "pytest." in basename(path):
            yield dirname(path), documents.table(found, "ini_options") or found


def _options(addopts: object) -> list[str]:
    """Each with its value, as `-m=not slow`."""
    try:
        words = list(map(str, addopts)) if isinstance(addopts, list) else shlex.split(str(addopts))
    except ValueError:
        return [str(addopts)]
    options: list[str] = []
    for word in words:
        if options and options[-1] in _VALUED and not word.startswith("-"):
            options[-1] += f"={word}"
        else:
            options.append(word)
    return options


def _negated(expression: str | None) -> list[str]:
    groups = re.findall(r"\bnot\s*(\([^)]*\)|\w+)", expression or "")
    return [
        name for group in groups for name in re.findall(r"\w+", group) if name not in ("or", "and")
    ]


@functools.lru_cache(maxsize=64)
def _plugin(path: str, text: str) -> tuple[list[Part], list[str]] | None:
    """What counts in a module, and the plugins that it names. None if it cannot be parsed."""
    if not re.search(r"pytest_|autouse|collect_ignore|skip|exit|SkipTest", text):
        return [], []
    tree = modules.parse(text)
    if tree is None:
        return None
    return (list(_hooks(path, tree)), modules.strings_given(tree, "pytest_plugins"))


def _hooks(path: str, tree: ast.Module) -> Iterator[Part]:
    loose = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            name = "".join(re.findall(r"specname='(\w+)'", decorators)) or node.name
            if _COLLECTING.fullmatch(name):
                yield part_of(path, name, modules.with_what_it_uses(tree, node))
            elif name.startswith("pytest_") or "autouse=True" in decorators:
                lines = (each for each in node.body if not modules.is_docstring(each))
                fixtures = [each.arg for each in node.args.args]
                codes = [modules.with_what_it_uses(tree, each, fixtures) for each in lines]
                asked = (ast.Expr(ast.Name(each)) for each in sorted(fixtures))
                codes += (modules.with_what_it_uses(tree, each) for each in asked)
                yield part_of(path, name, list(filter(_DECIDING.search, codes)))
        elif isinstance(node, ast.ImportFrom):
            names = (each.asname or each.name for each in node.names)
            loose += [name for name in names if _COLLECTING.fullmatch(name)]
        elif not isinstance(node, ast.ClassDef) and not modules.is_docstring(node):
            code = ast.unparse(node)
            is_alias = bool(re.match(r"\w+ = pytest\.mark\.", code))
            if (_DECIDING.search(code) and not is_alias) or _COLLECTING.search(code):
                loose.append(modules.with_what_it_uses(tree, node))
    yield part_of(path, "what is collected", loose)
