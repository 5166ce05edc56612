"""Python modules that a check goes through. They are parsed, never imported."""

import ast
import warnings
from collections.abc import Iterator, Sequence

from timon_core.rules.delivery.guards.checks.steps import Part, Run, Site

_RUNNING = ("run", "call", "check_call", "check_output", "system", "Popen", "run_always", "main")


def parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        ast.unparse(tree)  # Raises here, not later, for code that is nested too deeply.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


def files_of(site: Site, module: str) -> list[str]:
    stem = module.replace(".", "/")
    names = (f"{stem}.py", f"{stem}/__init__.py", f"{stem}/__main__.py")
    paths = (site.path(folder + name) for folder in ("", "src/") for name in names)
    return [path for path in paths if path in site.files]


def shadows(site: Site, *names: str) -> Iterator[Part]:
    """Files that Python would load in place of a runner, or ahead of it."""
    for name in (*names, "sitecustomize", "usercustomize"):
        for path in files_of(site, name):
            yield Part(f"{path} (it takes the place of {name})", [path], True)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def code_of(node: ast.AST) -> str:
    """Without layout, comments or docstrings."""
    for each in ast.walk(node):
        if isinstance(each, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            each.body = [line for line in each.body if not is_docstring(line)]
    return ast.unparse(node)


def used_by(tree: ast.Module, node: ast.stmt, local: Sequence[str] = ()) -> list[ast.stmt]:
    """The statement, and the module's functions and constants that it needs."""
    defining: dict[str, list[ast.stmt]] = {}
    for each in tree.body:
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            defining.setdefault(each.name, []).append(each)
        elif isinstance(each, ast.Assign | ast.AnnAssign | ast.AugAssign):
            for target in each.targets if isinstance(each, ast.Assign) else [each.target]:
                defining.setdefault(ast.unparse(target), []).append(each)
    for name in local:
        defining.pop(name, None)
    found = [node]
    for statement in found:
        for name in (each.id for each in ast.walk(statement) if isinstance(each, ast.Name)):
            found += (each for each in defining.pop(name, []) if each is not node)
    return found


def with_what_it_uses(tree: ast.Module, node: ast.stmt, local: Sequence[str] = ()) -> str:
    return "\n".join(map(code_of, used_by(tree, node, local)))


def strings(*nodes: ast.AST) -> list[str]:
    """The texts that are written there, also in a list."""
    flat = (
        each for n in nodes for each in (n.elts if isinstance(n, ast.List | ast.Tuple) else [n])
    )
    return [
        "python" if ast.unparse(each) == "sys.executable" else str(getattr(each, "value", ""))
        for each in flat
        if isinstance(each, ast.Constant) or ast.unparse(each) == "sys.executable"
    ]


def strings_given(tree: ast.Module, name: str) -> list[str]:
    assignments = (each for each in tree.body if isinstance(each, ast.Assign))
    return strings(*(each.value for each in assignments if ast.unparse(each.targets[0]) == name))


def commands(node: ast.AST, folder: str) -> Iterator[Run]:
    for call in (each for each in ast.walk(node) if isinstance(each, ast.Call)):
        name, words = ast.unparse(call.func), strings(*call.args)
        if name == "pytest.main":
            yield Run(("pytest", *words), folder)
        elif words and name.rpartition(".")[2] in _RUNNING:
            yield Run(words[0] if len(words) == 1 else tuple(words), folder)
