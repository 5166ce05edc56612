"""Jest, Vitest, Mocha, Jasmine, node:test, AVA and Playwright, in JavaScript and TypeScript."""

import re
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
from timon_core.rules.delivery.guards.syntax import Source, parts, script_grammar

if TYPE_CHECKING:
    from tree_sitter import Node

_DIALECT = Dialect(
    asserting=r"(chai\.)?expect(TypeOf)?\.(?!(assertions|hasAssertions|extend|any\w*|soft|\w+(Containing|Matching))$).+"
    r"|(t\.|chai\.)?assert\w*(\..+)?|.+\.(should(\..+)?|expect)|expect[A-Z]\w*|done\.fail"
    r"|t\.(is|not|ok|notOk|true|false|truthy|falsy|like|regex|snapshot|fail|match|same"
    r"|\w*([eE]qual|[tT]hrows)\w*)|ok|(deep|strict|deepStrict)Equal",
    skipping=r"(this|t|ctx|context|test|testInfo)\.(skip|todo|fixme)|test\.fail|skip|pending",
)
_NAMED = re.compile(r"(^|[./_-])(test|spec|cy)s?\.\w+$|(^|/)test-[^/]*$")
_FOLDER = re.compile(r"(^|/)(__tests__|tests?|specs?)/")
_DECLARING = re.compile(
    r"(Deno\.)?(?P<letter>[xf]?)(?P<kind>test\.describe|it|test|specify|describe|context|suite)"
    r"(?P<how>(\.(each|for|only|skip|skipIf|runIf|if|todo|failing|fails|fail|fixme|ignore"
    r"|concurrent|sequential|serial|parallel))*)"
)
_SKIPS = {"skip", "skipIf", "runIf", "if", "todo", "failing", "fails", "fail", "fixme", "ignore"}
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")


def read(path: str, text: str) -> Suite:
    source = Source(text, script_grammar(path))
    functions: list[Function] = []
    focused = 0
    skips: dict[str, list[str]] = {"": [] if _NAMED.search(path) else [UNCOLLECTED]}  # By scope.
    ahead: list[tuple[Node, str, int]] = [(source.root, "", 0)]
    while ahead:
        node, scope, rows = ahead.pop()
        children = parts(node)
        if node.type == "call_expression":
            name = source.call(node).name
            arguments = parts(node.child_by_field_name("arguments"))
            declared = _DECLARING.fullmatch(name)
            if declared and arguments and not _is_skip_call(name, arguments):
                title = source.text(arguments[0]).strip("'\"`")
                values = [source.value_of(each) for each in arguments[1:]]
                body = next((_body(each) for each in values if each.type in _FUNCTIONS), None)
                options = " ".join(source.gist(each) for each in values if each.type == "object")
                how = {*declared["how"].split("."), *re.findall(r"(\w+) : (?!false)", options)}
                focused += "only" in how or declared["letter"] == "f"
                callee = node.child_by_field_name("function")
                given = callee.child_by_field_name("arguments") if callee else None
                condition = source.gist(given) if how & {"skipIf", "runIf", "if"} else ""
                own = [f"{each} {condition}" for each in sorted(how & _SKIPS)]
                own += ["skip "] * (declared["letter"] == "x" or not values)
                rows += _rows(source, given) if how & {"each", "for"} else 0
                if declared["kind"] in ("it", "test", "specify"):
                    test = function(source, _DIALECT, title, body).skipped(own)
                    functions.append(
                        evolve(test, scope=scope, is_test=True, cases=test.cases + rows)
                    )
                    continue
                scope = f"{scope}{title} > "
                skips.setdefault(scope, []).extend(own)
                children = [body] if body else []
            elif re.fullmatch(rf"{_DIALECT.skipping}|process\.exit", name):
                skips[scope] += [name] * (source.gist(node) != "process . exit 1")
            elif name.endswith("forEach"):
                rows += len(source.rows(children[0]))
        elif node.type == "for_in_statement":
            rows += len(source.rows(node.child_by_field_name("right")))
        elif node.type == "if_statement" and is_false(
            source, node.child_by_field_name("condition")
        ):
            children = node.children_by_field_name("alternative")
        elif node.type == "return_statement" and not children:
            skips[scope].append("return")
        elif node.type in ("function_declaration", "variable_declarator", "method_definition"):
            value = node.child_by_field_name("value") or node
            if value.type in (*_FUNCTIONS, "method_definition"):
                helper = function(source, _DIALECT, source.field(node, "name"), _body(value))
                functions.append(helper)
                if not {"it", "test", "describe", "each"}.intersection(helper.calls):
                    continue
        elif node.type in _FUNCTIONS:  # Such as a hook, in which a return skips nothing.
            hook = function(source, _DIALECT, "", _body(node))
            if not {"it", "test", "describe", "each"}.intersection(hook.calls):
                skips[scope] += hook.skips
                continue
        ahead += ((child, scope, rows) for child in reversed(children))
    if not any(each.is_test for each in functions):  # A script that asserts as it goes.
        script = function(source, _DIALECT, TOP_LEVEL, source.root, without=_FUNCTIONS)
        functions += [evolve(script, is_test=True, body="")] * bool(script.assertions)
    collected = bool(_NAMED.search(path) or _FOLDER.search(path))
    return Suite(
        functions=[
            each.skipped(s for scope in skips if each.scope.startswith(scope) for s in skips[scope])
            if each.is_test and collected
            else evolve(each, is_test=False)
            for each in functions
        ],
        comments=source.comments,
        is_valid=not source.root.has_error,
        focused=focused,
    )


def _is_skip_call(name: str, arguments: list["Node"]) -> bool:
    """Playwright's `test.skip(condition)` declares no test."""
    return bool(re.fullmatch(_DIALECT.skipping, name)) and "string" not in arguments[0].type


def _body(node: "Node") -> "Node | None":
    return node.child_by_field_name("body")


def _rows(source: Source, table: "Node | None") -> int:
    if table and table.type == "template_string":
        return len(source.text(table).strip("` \n").splitlines()) - 1
    return len(source.rows(table))
