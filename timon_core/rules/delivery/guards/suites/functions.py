"""What a test or its helper asserts, and what keeps it from running. Alike in every language."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from timon_core.rules.delivery.guards.syntax import Call, Source, Words, parts, walk
from timon_core.rules.lazy import frozen

if TYPE_CHECKING:
    from tree_sitter import Node

UNCOLLECTED = "uncollected"
TOP_LEVEL = "the top level"


@frozen(kw_only=True)
class Function:
    name: str
    scope: str = ""  # The class, module or group around it.
    is_test: bool = False
    body: str = ""
    assertions: tuple[str, ...] = ()  # Those that can be reached, and can fail.
    unconditional: int = 0  # How many of them are under no `if`.
    calls: tuple[str, ...] = ()
    fixtures: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()  # Each with its condition, and without its reason.
    early_returns: int = 0
    marks: tuple[str, ...] = ()
    cases: int = 0  # The rows of its tables, apart from those that are skipped.
    skipped_cases: int = 0

    def skipped(self, skips: Iterable[str]) -> "Function":
        return evolve(self, skips=(*self.skips, *skips))


@frozen(kw_only=True)
class Suite:
    functions: Sequence[Function]
    comments: Sequence[str]
    is_valid: bool
    focused: int = 0  # Tests and groups that ask to be the only ones run.
    modules: Sequence[tuple[str, str]] = ()  # Rust's `mod name;` lines, each with its conditions.


class Dialect(NamedTuple):
    """Patterns for the dotted names of calls."""

    asserting: str
    skipping: str


class _Place(NamedTuple):
    condition: "Node | None" = None  # The nearest `if` around.
    aside: bool = False  # In a loop or an inner function, where a return is no skip.
    swallowed: bool = False


_CALLS = ("call", "call_expression", "macro_invocation", "method_invocation")
_IFS = ("if_statement", "if_expression", "elif_clause")
_LOOPS = {
    **dict.fromkeys(("for_statement", "for_in_statement", "range_clause"), "right"),
    **dict.fromkeys(("for_expression", "enhanced_for_statement"), "value"),
}
_ASIDE = re.compile(r"for_.*|.*_for_.*|while_.*|loop_.*|.*func.*|.*lambda.*|closure_.*|method_de.*")
_ENDS = ("return_statement", "return_expression", "continue_statement", "break_statement")
_FALSE = ("False", "false", "0", "None", "null", "not True", "! true")
_TRUE = ("True", "true", "1")
_CONSTANT = re.compile(
    r'[\d"].*|[^\w`]+|True|False|None|true|false|null|nil|undefined|not|is', re.S
)
# The frameworks' own, whose arguments are all that they look at.
_PLAIN = re.compile(
    r"(self\.|Assert(ions)?\.|t\.)?(debug_)?assert(_eq|_ne|True|False|That|(Not)?(Equals?|Same|Null)"
    r"|Is(Not)?(None)?)?(\..*)?|require\..*|expect\..*|t\.(is|ok|true|truthy|(deepE|e)qual)"
)


def function(
    source: Source, dialect: Dialect, name: str, body: "Node | None", *, without: Sequence[str] = ()
) -> Function:
    """`without` are the types of node to pass over, such as a module's own functions."""
    found: list[tuple[Node, bool]] = []
    calls: list[str] = []
    skips: list[str] = []
    returns: list[Node] = []
    cases, seen = 0, -1
    ahead = [(body, _Place())] if body else []
    while ahead:
        node, place = ahead.pop()
        if node.type in without:
            continue
        call = _as_call(source, node, place)
        if call and node.type in _CALLS:
            calls.append(call.last)
        if call and node.start_byte != seen:  # The links of a chain all start in one place.
            seen = node.start_byte
            if re.fullmatch(dialect.skipping, call.name):
                condition = place.condition and place.condition.child_by_field_name("condition")
                skips.append(f"{call.last} {source.gist(condition)}")
            elif call.name in ("assert", "fail") or re.fullmatch(dialect.asserting, call.name):
                if not place.swallowed and not _cannot_fail(call):
                    found.append((node, place.condition is None))
            elif call.last == "forEach":
                cases += len(
                    source.rows(parts(parts(node)[0])[0] if parts(parts(node)[0]) else None)
                )
        if node.type in _LOOPS:
            cases += len(source.rows(node.child_by_field_name(_LOOPS[node.type])))
        if node.type.startswith("return_") and place.condition and not place.aside:
            returns.append(place.condition)
        ahead += reversed(_reachable(source, dialect, node, place))
    starts = [node.start_byte for node, _ in found]
    return Function(
        name=name,
        body=source.gist(body),
        assertions=tuple(source.gist(node) for node, _ in found),
        unconditional=sum(always for _, always in found),
        calls=tuple(calls),
        skips=tuple(skips),
        early_returns=sum(
            next((at for at in starts if at > branch.start_byte), -1) >= branch.end_byte
            for branch in returns
        ),
        cases=cases,
    )


def is_false(source: Source, condition: "Node | None") -> bool:
    return bool(re.fullmatch(rf"({'|'.join(_FALSE)})( (and|&&) .*)?", source.gist(condition), re.S))


def _as_call(source: Source, node: "Node", place: _Place) -> Call | None:
    """Statements that assert or skip, in the shape of a call."""
    if node.type in _CALLS:
        return source.call(node)
    if node.type == "assert_statement" and parts(node):
        claim = parts(node)[0]
        return Call("assert", [("True",) if claim.type == "tuple" else source.words(claim)])
    if node.type in ("raise_statement", "throw_statement"):
        if "SkipTest" in source.words(node):
            return Call("SkipTest", [])
        by_hand = node.type == "throw_statement" and place.condition and not place.aside
        return Call("fail", []) if by_hand or "AssertionError" in source.words(node) else None
    if node.type == "expression_statement" and parts(node)[0].type == "member_expression":
        return source.call(node)  # As in chai's `expect(x).to.be.true`.
    return None


def _reachable(
    source: Source, dialect: Dialect, node: "Node", place: _Place
) -> list[tuple["Node", _Place]]:
    children = parts(node)
    if node.type in _IFS:
        place = place._replace(condition=node)
        if is_false(source, node.child_by_field_name("condition")):
            children = node.children_by_field_name("alternative")
    elif _ASIDE.fullmatch(node.type):
        place = place._replace(aside=True)
    elif node.type.startswith(("try_", "with_statement")) and _swallows(source, dialect, node):
        body = node.child_by_field_name("body")
        return [
            (each, place._replace(swallowed=place.swallowed or each == body)) for each in children
        ]
    for index, child in enumerate(children):
        inner = parts(child)[0] if child.type == "expression_statement" and parts(child) else child
        if inner.type in _ENDS and node.type not in _IFS:
            children = children[: index + 1]
            break
    return [(child, place) for child in children]


def _swallows(source: Source, dialect: Dialect, node: "Node") -> bool:
    """Whether a failed assertion in the body of a `try` or `with` goes unnoticed."""
    broad = {"AssertionError", "AssertionFailedError", "BaseException", "Throwable", "Error"}
    broad |= {"Exception"} if source.grammar == "python" else set()
    for clause in parts(node):
        if clause.type == "with_clause":
            words = source.words(clause)
            return "suppress" in words and bool(broad.intersection(words))
        if clause.type in ("except_clause", "catch_clause"):
            *caught, handler = parts(clause)
            named = {word for each in caught for word in source.words(each)}
            if not named or named & broad or source.grammar in ("typescript", "tsx"):
                return not any(_reports(source, dialect, each) for each in walk(handler))
    return False


def _reports(source: Source, dialect: Dialect, node: "Node") -> bool:
    if node.type in _CALLS:
        name = source.call(node).name
        return bool(re.fullmatch(rf"{dialect.asserting}|done|reject|.*\.(append|push|add)", name))
    return node.type in ("raise_statement", "throw_statement", "assert_statement")


def _cannot_fail(call: Call) -> bool:
    arguments = [each for each in call.arguments if each != ("t",)]
    if not arguments or not _PLAIN.fullmatch(call.name) or "fail" in call.name.lower():
        return False
    first = _bare(arguments[0])
    compares = bool(re.search(r"(?i)eq|same|toBe$|\.is$|assertIs$", call.name))
    if (
        " ".join(first) in _FALSE
        and not compares
        and not re.search(r"(?i)fals|null|nil|none", call.name)
    ):
        return False
    if all(_CONSTANT.fullmatch(word) for each in arguments for word in each):
        return True
    if compares:
        return arguments[1:2] == arguments[:1] and "(" not in first
    middle = len(first) // 2
    if first[middle] in ("==", "===", "is") and first[:middle] == first[middle + 1 :]:
        return "(" not in first
    either = ("or", "||")
    return (first[0] in _TRUE and (len(first) == 1 or first[1] in either)) or (
        len(first) > 2 and first[-1] in _TRUE and first[-2] in either
    )


def _bare(words: Words) -> Words:
    wrapped = len(words) > 2 and words[0] == "(" and words[-1] == ")"
    return words[1:-1] if wrapped else words
