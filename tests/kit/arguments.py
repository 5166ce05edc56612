"""Valid arguments for any operation, for tests that walk the catalog."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args, get_origin

from timon_core import InvalidInput
from timon_core.foundation.json_values import read_argument

NAME = "zebra"


def a_value(name, hint):
    """A valid argument. It is `NAME` or the id 1, if it can be."""
    bare = get_args(hint)[0] if get_origin(hint) is Annotated else hint
    if get_origin(bare) is Literal:
        return get_args(bare)[0]
    if get_origin(bare) is Sequence:
        return [a_value(name, get_args(bare)[0])]
    for value in NAME, 1, True, b"x", "1234567", "2030-01-31", "Bash(ls:*)":
        try:
            read_argument(name, value, hint)
        except InvalidInput:
            continue
        return value
    return None


def least_arguments(operation):
    """Those that it requires, and those that keep it from waiting."""
    parameters = operation.parameters
    least = {name: a_value(name, each.hint) for name, each in parameters.items() if each.required}
    least |= {name: 0 for name in ("seconds", "wait") if name in parameters}
    least |= {"wait": False} if "wait" in parameters and parameters["wait"].hint is bool else {}
    return least | ({"cursor": "0"} if operation.name == "events.wait" else {})
