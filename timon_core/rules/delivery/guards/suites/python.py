"""pytest and unittest."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename
from typing import TYPE_CHECKING

from attrs import evolve

from timon_core.rules.delivery.guards.suites.functions import (
    TOP_LEVEL,
    UNCOLLECTED,
    Dialect,
    Function,
    Suite,
    function,
    is_false,
)
from timon_core.rules.delivery.guards.syntax import Source, parts, walk

if TYPE_CHECKING:
    from tree_sitter import Node

_DIALECT = Dialect(
    asserting=r"(.*\.)?_?assert\w*|(pytest\.)?(raises|warns|deprecated_call|fail)|self\.fail\w*"
    r"|expect\..+",
    skipping=r"(pytest\.)?(skip|xfail|importorskip)|(.*\.)?[sS]kipTest|pytest\.exit|os\._exit",
)
_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_SKIP = re.compile(r"(?i)skip\w*|xfail|expectedFailure|(needs|requires|only)_\w+|disabled?|nottest")
_SET_UP = re.compile(r"(?i)set_?up_?(class|module|method|function)?|asyncSetUp")


def read(path: str, text: str, patterns: Sequence[str] = ()) -> Suite:
    """`patterns` are the project's own for the names of test files."""
    source = Source(text, "python")
    globs = ("test*.py", "*_test.py", "*_tests.py", *patterns)
    collected = any(fnmatchcase(basename(path), glob) for glob in globs)
    functions = list(_within(source, source.root, ""))
    if not collected:
        functions = [evolve(each, is_test=False) for each in functions]
    elif not any(fnmatchcase(basename(path), glob) for glob in ("test_*", "*_test.py", *patterns)):
        functions = [each.skipped([UNCOLLECTED]) for each in functions]  # By unittest at most.
    return Suite(functions=functions, comments=source.comments, is_valid=not source.root.has_error)


def _within(source: Source, block: "Node", scope: str) -> Iterator[Function]:
    """The functions of a module or class, each with what that says about all of its tests."""
    own = function(source, _DIALECT, TOP_LEVEL, block, without=_DEFINITIONS)
    skips, marks = list(own.skips), list[str]()
    found: dict[str, list[Function]] = {}  # A later definition replaces an earlier one.

    def is_entered(node: "Node") -> bool:
        dead = node.type == "if_statement" and is_false(
            source, node.child_by_field_name("condition")
        )
        return not dead and node.type not in _DEFINITIONS

    for node in walk(block, is_entered):
        if node.type in _DEFINITIONS:
            name, functions = _defined(source, node, scope)
            found[name] = functions
            if _SET_UP.fullmatch(name) or any(
                "autouse = True" in source.gist(d) for d in _decorators(node)
            ):
                skips += (skip for each in functions for skip in each.skips)
        elif node.type == "delete_statement":
            for name in source.words(node):
                found.pop(name, None)
        elif node.type == "assignment":
            name, value = source.field(node, "left"), node.child_by_field_name("right")
            if name == "pytestmark" and value:
                for each in source.rows(value) if value.type in ("list", "tuple") else [value]:
                    skips += _skips(source, each)
                    marks += _marks(source, each)
            elif name.endswith("__test__") and is_false(source, value):
                if name == "__test__":
                    skips.append(UNCOLLECTED)
                found.pop(name.partition(".")[0], None)
            elif name.startswith("test") and name not in source.words(value):
                found.pop(name, None)
    if own.assertions and not scope:
        yield evolve(own, is_test=True, body="")
    for one in (each for functions in found.values() for each in functions):
        yield evolve(one.skipped(skips), marks=(*one.marks, *marks)) if one.is_test else one


def _defined(source: Source, node: "Node", scope: str) -> tuple[str, list[Function]]:
    definition = node.child_by_field_name("definition") or node
    name, body = source.field(definition, "name"), definition.child_by_field_name("body")
    decorators = _decorators(node)
    skips = [skip for each in decorators for skip in _skips(source, each)]
    marks = [mark for each in decorators for mark in _marks(source, each)]
    names = [source.call(each).last for each in decorators]
    rows = [
        source.gist(row)
        for each, called in zip(decorators, names, strict=True)
        if called in ("parametrize", "expand", "parameters")
        for row in source.rows((parts(each.child_by_field_name("arguments")) or [each])[:2][-1])
    ]
    skipped = sum(bool(re.search(r"marks = .*(skip|xfail)", row, re.S)) for row in rows)
    if definition.type == "class_definition":
        inner = body and scope.count(".") < 20
        functions = list(_within(source, body, f"{scope}{name}.")) if body and inner else []
        bases = source.field(definition, "superclasses")
        is_plain = name.startswith("Test") and all(each.name != "__init__" for each in functions)
        if not (is_plain or re.search("Test|Case", bases) or re.search("Mixin|Base", name)):
            skips.append(UNCOLLECTED)
    else:
        functions = [
            evolve(
                function(source, _DIALECT, name, body),
                scope=scope,
                is_test=name.startswith("test") and "fixture" not in names,
                fixtures=(*source.words(definition.child_by_field_name("parameters")), *names),
            )
        ]
    return name, [
        evolve(
            each.skipped(skips),
            marks=(*each.marks, *marks),
            cases=each.cases + len(rows) - skipped,
            skipped_cases=each.skipped_cases + skipped,
        )
        for each in functions
    ]


def _decorators(node: "Node") -> list["Node"]:
    return [parts(each)[0] for each in parts(node) if each.type == "decorator" and parts(each)]


def _skips(source: Source, decorator: "Node") -> list[str]:
    call = source.call(source.value_of(decorator))
    if not _SKIP.fullmatch(call.last):
        return []
    conditions = [
        each for each in call.arguments[:1] if each[0] != "reason" and call.last != "skip"
    ]
    return [" ".join([call.last, *(word for each in conditions for word in each if word != ",")])]


def _marks(source: Source, decorator: "Node") -> list[str]:
    call = source.call(source.value_of(decorator))
    return [call.last] if "mark." in call.name else []
