"""Reading a line of shell, as far as is needed to tell which commands it runs."""

import functools
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from timon_core.rules.lazy import frozen

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Words = tuple[str, ...]

_DEEPEST = 10  # Substitutions in one another. Each level reads the text of those inside it again.


@frozen
class Script:
    """`commands` holds those in pipes, lists, loops and substitutions too."""

    commands: tuple[Words, ...]
    assigned: tuple[str, ...]  # The names of the variables that it sets.
    read: tuple[str, ...]  # Files, by redirection.
    written: tuple[str, ...]
    understood: bool


def parse(line: str) -> Script:
    from tree_sitter import Parser

    root = Parser(_bash()).parse(line.encode(errors="replace")).root_node
    commands: list[Words] = []
    assigned: list[str] = []
    read: list[str] = []
    written: list[str] = []
    understood = not root.has_error
    for node, parent, depth in _walk(root):
        if depth > _DEEPEST:
            understood = False
        elif node.type == "command":
            commands.append(_words(node, "name", "argument") + _after_redirects(parent))
        elif node.type == "variable_assignment":
            assigned += _words(node, "name")
        elif node.type == "file_redirect":
            operator = next((each.type for each in node.children if not each.is_named), "")
            for file in _words(node, "destination")[:1]:
                if not (operator.endswith("&") and file.isdecimal()):
                    (written if ">" in operator else read).append(file)
    return Script(tuple(commands), tuple(assigned), tuple(read), tuple(written), understood)


@functools.cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _walk(root: "Node") -> Iterator[tuple["Node", "Node", int]]:
    """Each node with its parent, which tree-sitter is slow to find, and how deep it lies."""
    ahead = [(root, root, 0)]
    while ahead:
        node, _, depth = found = ahead.pop()
        yield found
        depth += node.type.endswith("_substitution")
        ahead += ((child, node, depth) for child in reversed(node.children))


def _after_redirects(statement: "Node") -> Words:
    """In `rm >log -r x`, the grammar takes `-r x` for further destinations."""
    if statement.type in ("pipeline", "list", "program"):  # A search of these may be long.
        return ()
    redirects = statement.children_by_field_name("redirect")
    return tuple(word for each in redirects for word in _words(each, "destination")[1:])


def _words(node: "Node", *fields: str) -> Words:
    parts = (child for field in fields for child in node.children_by_field_name(field))
    return tuple(_unquoted((part.text or b"").decode()) for part in parts)


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:  # Quotes inside a substitution, which shlex does not know.
        return word
