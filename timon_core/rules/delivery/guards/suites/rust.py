"""Rust's tests, inline and under tests/, with tokio, rstest and test-case."""

import re
from typing import TYPE_CHECKING

from attrs import evolve

from timon_core.rules.delivery.guards.suites.functions import UNCOLLECTED, Dialect, Suite, function
from timon_core.rules.delivery.guards.syntax import Source, parts

if TYPE_CHECKING:
    from tree_sitter import Node

_DIALECT = Dialect(
    asserting=r"(\w+\.)?(debug_|prop_)?assert\w*|.+\.assert(\..+|_\w+)|panic|unreachable|.+\.(unwrap|expect)_err",
    skipping=r"(std\.)?process\.exit",
)
_TEST = re.compile(r"(\w+ :: )*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b")


def read(path: str, text: str) -> Suite:
    source = Source(text, "rust")
    functions = []
    modules = []
    in_tests = bool(re.search(r"(^|/)tests?(/|\.rs$)", path))
    unbuilt = [UNCOLLECTED] * bool(re.search(r"(^|/)(examples|benches)/", path))
    ahead: list[tuple[Node, str, list[str], bool]] = [(source.root, "", unbuilt, in_tests)]
    while ahead:
        block, scope, outer, for_tests = ahead.pop()
        attributes: list[str] = []
        for node in parts(block):
            if node.type.endswith("attribute_item"):
                attribute = "".join(map(source.gist, parts(node)))
                if node.type.startswith("inner"):
                    outer = [*outer, *_skips([attribute])]
                else:
                    attributes.append(attribute)
                continue
            name, body = source.field(node, "name"), node.child_by_field_name("body")
            skips = [*outer, *_skips(attributes)]
            if node.type == "mod_item" and body:
                ahead.append(
                    (body, f"{scope}{name}::", skips, for_tests or "cfg test" in attributes)
                )
            elif node.type == "mod_item":
                modules.append((name, " ".join(skips)))
            elif node.type == "function_item":
                is_test = any(map(_TEST.match, attributes))
                if is_test or for_tests:
                    each = function(source, _DIALECT, name, body)
                    cases = sum(bool(re.match(r"(test_)?case\b", each)) for each in attributes)
                    each = evolve(each, scope=scope, is_test=is_test, cases=each.cases + cases)
                    if any(attribute.startswith("should_panic") for attribute in attributes):
                        # Added to a test, it turns a failure into a pass.
                        each = evolve(each, assertions=(*each.assertions, f"{name} panics"))
                        skips.append("should_panic")
                    functions.append(each.skipped(skips) if is_test else each)
            attributes = []
    return Suite(
        functions=functions,
        comments=source.comments,
        is_valid=not source.root.has_error,
        modules=modules,
    )


def _skips(attributes: list[str]) -> list[str]:
    return [
        each.partition(' = "')[0] if each.startswith("ignore") else each
        for each in attributes
        if re.match(r"ignore\b|cfg (?!test$)|cfg_attr .*\bignore\b", each)
    ]
