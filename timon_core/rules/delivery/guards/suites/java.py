"""JUnit 3 to 5 and TestNG, with AssertJ and Mockito."""

import re
from typing import TYPE_CHECKING

from attrs import evolve

from timon_core.rules.delivery.guards.suites.functions import (
    UNCOLLECTED,
    Dialect,
    Function,
    Suite,
    function,
)
from timon_core.rules.delivery.guards.syntax import Source, parts

if TYPE_CHECKING:
    from tree_sitter import Node

_DIALECT = Dialect(
    asserting=r"(.+\.)?(assert\w*|verify\w*|fail|andExpect\w*|expect[A-Z]\w*)(\..+)?|then\..+",
    skipping=r"(.+\.)?(assume\w+|assumingThat)(\..+)?|(Assumptions\.)?abort|System\.exit",
)
_TESTS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"}
_COLLECTED = re.compile(r"(^|/)(Test\w*|IT\w*|\w*(Tests?|TestCase|IT|ITCase))\.java$")


def read(path: str, text: str) -> Suite:
    source = Source(text, "java")
    functions: list[Function] = []
    collected = _COLLECTED.search(path) and "src/main/" not in path
    ahead = [
        (node, "", [] if collected else [UNCOLLECTED], list[str]()) for node in parts(source.root)
    ]
    while ahead:
        node, scope, outer, outer_tags = ahead.pop()
        if node.type != "class_declaration":
            continue
        words, annotations = _modifiers(source, node)
        if "abstract" in words or (scope and "Nested" not in annotations and "static" not in words):
            outer = [*outer, UNCOLLECTED]
        scope += f"{source.field(node, 'name')}."
        skips = [*outer, *_skips(source, annotations)]
        tags = [*outer_tags, *_tags(source, annotations)]
        is_old = "TestCase" in source.field(node, "superclass") or "Test" in annotations
        members = parts(node.child_by_field_name("body"))
        methods = []
        for member in (each for each in members if each.type == "method_declaration"):
            name = source.field(member, "name")
            each = function(source, _DIALECT, name, member.child_by_field_name("body"))
            words, annotations = _modifiers(source, member)
            if name == "setUp" or any(name.startswith("Before") for name in annotations):
                skips += each.skips
            if not (_TESTS & annotations.keys() or (is_old and name.startswith("test"))):
                methods.append(each)
                continue
            expects = "expected" in source.gist(annotations.get("Test"))
            own = [*_skips(source, annotations), *["expected"] * expects]
            own += [UNCOLLECTED] * bool({"private", "static"} & words)
            tables = (table for name, table in annotations.items() if name.endswith("Source"))
            methods.append(
                evolve(
                    each.skipped(own),
                    scope=scope,
                    is_test=True,
                    assertions=(*each.assertions, *[f"{name} throws"] * expects),
                    cases=each.cases + sum(len(source.rows(table)) for table in tables),
                    marks=(*tags, *_tags(source, annotations)),
                )
            )
        functions += (each.skipped(skips) if each.is_test else each for each in methods)
        ahead += ((member, scope, skips, tags) for member in members)
    return Suite(functions=functions, comments=source.comments, is_valid=not source.root.has_error)


def _modifiers(source: Source, node: "Node") -> tuple[set[str], dict[str, "Node"]]:
    modifiers = [each for part in parts(node) if part.type == "modifiers" for each in part.children]
    annotations = {source.call(each).last: each for each in modifiers if "annotation" in each.type}
    return {each.type for each in modifiers}, annotations


def _skips(source: Source, annotations: dict[str, "Node"]) -> list[str]:
    return [
        "skip" if name in ("Disabled", "Ignore", "Test") else source.gist(node)
        for name, node in annotations.items()
        if re.match("Disabled|Enabled|Ignore$", name) or "enabled = false" in source.gist(node)
    ]


def _tags(source: Source, annotations: dict[str, "Node"]) -> list[str]:
    return re.findall(r'"([^"]+)"', source.gist(annotations.get("Tag")))
