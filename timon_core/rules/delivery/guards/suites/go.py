"""Go's testing package, and testify."""

import re

from attrs import evolve

from timon_core.rules.delivery.guards.suites.functions import (
    UNCOLLECTED,
    Dialect,
    Function,
    Suite,
    function,
)
from timon_core.rules.delivery.guards.syntax import Source, parts

MAIN = "TestMain"

_DIALECT = Dialect(
    asserting=r"(t|tt|tb|f|b)\.(Error|Fatal|Fail)(f|Now)?|(assert|require|is|qt)\.(?!New$).+|Expect\..+"
    r"|(assert|require|check|expect|must)[A-Z]\w*|.+\.Assert\w*"
    r"|(s|suite)\.((Require|Assert)\..+|(Not?)?(Equal\w*|Error\w*|Nil|Empty|Contains)|True|False|Len)",
    skipping=r"(\w+|\w+\.T)\.Skip(f|Now)?|os\.Exit",
)
_PLATFORM = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris"
    r"|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)_test\.go$"
)


def read(path: str, text: str) -> Suite:
    source = Source(text, "go")
    skips = [
        " ".join(tag.split()) for tag in re.findall(r"(?m)^//(?:go:| ?\+)build (.*)", text)[:1]
    ]
    skips += _PLATFORM.findall(path)
    skips += [UNCOLLECTED] * bool(re.search(r"(^|/)([_.]|testdata/)", path))
    functions = []
    for node in parts(source.root):
        if node.type not in ("function_declaration", "method_declaration"):
            continue
        name, body = source.field(node, "name"), node.child_by_field_name("body")
        each = function(source, _DIALECT, name, body)
        if name == MAIN:
            functions.append(_main(each.body))
            continue
        output = re.search(r"(?i)//\s*(unordered )?output:", source.text(body))
        if name.startswith("Example") and output:
            each = evolve(each, assertions=(*each.assertions, f"Output of {name}"))
        is_test = re.match(r"(Test|Fuzz|Example)(?![a-z])", name) and path.endswith("_test.go")
        receiver = source.words(node.child_by_field_name("receiver"))[-2:-1]
        each = evolve(each, scope="".join(f"{type}." for type in receiver), is_test=bool(is_test))
        functions.append(each.skipped(skips) if is_test else each)
    return Suite(functions=functions, comments=source.comments, is_valid=not source.root.has_error)


def _main(body: str) -> Function:
    """A TestMain decides whether the package's tests run, and whether their result counts."""
    runs = re.search(r"\. Run\b|TestMain|Main m\b| m }", body) and "os . Exit 0" not in body
    return Function(name=MAIN, skips=() if runs else (MAIN,))
