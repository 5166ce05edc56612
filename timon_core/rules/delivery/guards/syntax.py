"""Source code in any of the guards' languages, as a tree and as words without their layout."""

import functools
import importlib
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Words = tuple[str, ...]

_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_STRINGS = re.compile(r"(\w*_)?string(_literal)?|regex|char(acter)?_literal")
_ASSIGNMENTS = {
    "assignment": ("left", "right"),
    "short_var_declaration": ("left", "right"),
    "let_declaration": ("pattern", "value"),
    **dict.fromkeys(("variable_declarator", "var_spec", "const_item"), ("name", "value")),
}
_NAMES = ("identifier", "shorthand_property_identifier")
_TABLES = {
    *("list", "tuple", "set", "dictionary", "array", "object", "literal_value"),
    *("array_expression", "array_initializer", "element_value_array_initializer"),
}


class Call(NamedTuple):
    """`expect(a).not.toBe(b)` has the name `expect.not.toBe` and the arguments `a` and `b`."""

    name: str
    arguments: list[Words]

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


class Source:
    def __init__(self, text: str, grammar: str) -> None:
        from tree_sitter import Parser

        self.grammar = grammar
        self._data = text.encode(errors="replace")
        self.root = Parser(_language(grammar)).parse(self._data).root_node
        self.comments: list[str] = []
        self._starts: list[int] = []
        self._words: list[str] = []
        self._values: dict[str, list[Node]] = {}
        for node in walk(self.root, lambda node: not _is_word(node.type)):
            if node.type.endswith("comment"):
                self.comments.append(self.text(node))
            elif fields := _ASSIGNMENTS.get(node.type):
                name, value = map(node.child_by_field_name, fields)
                if name and value:
                    self._values.setdefault(self.text(name), []).append(value)
            elif _is_word(node.type) or not node.child_count:
                self._starts.append(node.start_byte)
                self._words.append(self.text(node).replace("'", '"'))

    def text(self, node: "Node | None") -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def words(self, node: "Node | None") -> Words:
        if node is None:
            return ()
        first, end = (bisect_left(self._starts, at) for at in (node.start_byte, node.end_byte))
        return tuple(self._words[first:end])

    def gist(self, node: "Node | None") -> str:
        """The same however a formatter lays it out."""
        return " ".join(word for word in self.words(node) if word not in ("(", ")", ",", ";", ""))

    def field(self, node: "Node", name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def call(self, node: "Node") -> Call:
        names: list[str] = []
        arguments: list[list[str]] = []
        depth = 0
        for word in self.words(node):
            depth -= word in _CLOSING
            if depth == 0 and word.isidentifier() and word != "await":
                names.append(word)
            elif (depth == 0 and word in _OPENING) or (depth == 1 and word == ","):
                arguments.append([])
            elif depth > 0:
                arguments[-1].append(word)
            depth = max(depth, 0) + (word in _OPENING)
        return Call(".".join(names), [tuple(each) for each in arguments if each])

    def value_of(self, node: "Node") -> "Node":
        """What a name was last given above this place. Anything else stands for itself."""
        values = self._values.get(self.text(node), []) if node.type in _NAMES else []
        above = [value for value in values if value.end_byte <= node.start_byte]
        return above[-1] if above else values[0] if values else node

    def rows(self, node: "Node | None") -> list["Node"]:
        """The items of the first table that is written or named in `node`."""
        for part in walk(node) if node else ():
            for each in walk(self.value_of(part)) if part.type == "identifier" else [part]:
                if each.type in _TABLES:
                    return [item for row in parts(each) for item in self._spread(row)]
        return []

    def _spread(self, row: "Node") -> list["Node"]:
        """`*rows` and `...rows` stand for many."""
        if row.type in ("list_splat", "dictionary_splat", "spread_element"):
            for each in map(self.value_of, walk(row)):
                if each.type in _TABLES:
                    return parts(each)
        return [row]


def walk(root: "Node", enter: Callable[["Node"], bool] = lambda _: True) -> Iterator["Node"]:
    """In the order of the text, and without recursion, which deep nesting would exhaust."""
    ahead = [root]
    while ahead:
        node = ahead.pop()
        yield node
        if enter(node):
            ahead += reversed(node.children)


def parts(node: "Node | None") -> list["Node"]:
    children = node.named_children if node else []
    return [child for child in children if not child.type.endswith("comment")]


def script_grammar(path: str) -> str:
    """The grammar of TSX also reads JavaScript, but not TypeScript's `<T>value`."""
    return "typescript" if path.endswith((".ts", ".mts", ".cts")) else "tsx"


@functools.cache
def _is_word(type: str) -> bool:
    return type.endswith("comment") or (
        type != "concatenated_string" and bool(_STRINGS.fullmatch(type))
    )


@functools.cache
def _language(grammar: str) -> "Language":
    from tree_sitter import Language

    if grammar in ("typescript", "tsx"):
        package = importlib.import_module("tree_sitter_typescript")
        return Language(getattr(package, f"language_{grammar}")())
    return Language(importlib.import_module(f"tree_sitter_{grammar}").language())
