"""An operation is a typed method. Its signature and docstring define it on every surface."""

import functools
import inspect
import operator
import re
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import (
    Any,
    Concatenate,
    Literal,
    NamedTuple,
    ParamSpec,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from timon_core.foundation.json_values import read_argument
from timon_core.rules.access.permissions import Permission
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.values import UNSET, Unset

Kind = Literal["read", "write", "staged"]
Arguments = Mapping[str, Any]
# The ids of the projects that a call touches, given its arguments.
ProjectFinder = Callable[[Arguments], list[int | None]]


class Parameter(NamedTuple):
    name: str
    hint: Any  # Without `None` and `Unset`.
    doc: str
    required: bool
    default: Any  # None when there is none to show.
    positional: bool  # It names the record acted on: a path segment, or a bare word in a command.
    nullable: bool
    clearable: bool  # An update's field that None empties.


class Operation:
    def __init__(
        self,
        function: Callable[..., Any],
        kind: Kind,
        permission: Permission,
        project: ProjectFinder | None,
        people_only: bool,
    ) -> None:
        self.function = function
        self.kind = kind
        self.permission = permission
        self.project = project
        self.people_only = people_only
        self.plugin: str | None = None  # Set when the plugin that declares it is loaded.
        self.area = re.sub(r"\B([A-Z])", r"_\1", function.__qualname__.partition(".")[0]).lower()
        self.name = f"{self.area}.{function.__name__}"

    def __repr__(self) -> str:
        return f"<Operation {self.name}>"

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\nArgs:")[0].strip()

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @functools.cached_property
    def result(self) -> Any:
        return self._hints["return"]

    @functools.cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        section = (inspect.getdoc(self.function) or "").partition("\nArgs:")[2]
        docs = dict(re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE))
        _, *declared = inspect.signature(self.function).parameters.values()
        return {
            each.name: _describe(each, self._hints[each.name], docs.get(each.name, ""))
            for each in declared
        }

    @functools.cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    def name_arguments(self, values: tuple[Any, ...], named: Arguments) -> Arguments:
        names = [each.name for each in self.parameters.values() if each.positional]
        if len(values) > len(names) or named.keys() & names[: len(values)]:
            raise TypeError(f"{self.name}() takes by position only: {some(names) or 'nothing'}")
        return {**dict(zip(names, values, strict=False)), **named}

    def validate(self, arguments: Arguments) -> dict[str, Any]:
        for name in arguments.keys() - self.parameters.keys():
            raise InvalidInput(
                f"{self.name} has no argument {show(name)}.",
                f"It takes {some(self.parameters, 50) or 'none'}.",
            )
        valid: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            value = arguments.get(name, UNSET)
            if value is UNSET:
                if parameter.required:
                    raise InvalidInput(f"{name} is missing.", f"Give {name}: {parameter.doc}")
            elif value is None and parameter.nullable:
                valid[name] = None
            else:
                valid[name] = read_argument(name, value, parameter.hint)
        return valid


def _describe(declared: inspect.Parameter, hint: Any, doc: str) -> Parameter:
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    required = declared.default is declared.empty
    return Parameter(
        name=declared.name,
        hint=functools.reduce(operator.or_, (m for m in members if m not in (NoneType, Unset))),
        doc=" ".join(doc.split()),
        required=required,
        default=None if required or declared.default is UNSET else declared.default,
        positional=declared.kind is declared.POSITIONAL_OR_KEYWORD,
        nullable=NoneType in members,
        clearable=NoneType in members and Unset in members,
    )


class Port(Protocol):
    """Where calls go: to the local database, or to a server."""

    def invoke(self, operation: Operation, area: Any, arguments: Arguments) -> Any: ...


class _HasPort(Protocol):
    @property
    def _port(self) -> Port: ...


A = TypeVar("A", bound=_HasPort)
P = ParamSpec("P")
R = TypeVar("R")


class _Decorator:
    kind: Kind

    def __init__(
        self,
        permission: Permission,
        *,
        project: ProjectFinder | None = None,
        people_only: bool = False,
    ) -> None:
        self._declared = permission, project, people_only

    def __call__(self, function: Callable[Concatenate[A, P], R]) -> Callable[Concatenate[A, P], R]:
        operation = Operation(function, self.kind, *self._declared)

        @functools.wraps(function)
        def method(area: A, /, *values: P.args, **named: P.kwargs) -> R:
            result: R = area._port.invoke(operation, area, operation.name_arguments(values, named))
            return result

        vars(method)["operation"] = operation
        return method


class read(_Decorator):  # noqa: N801
    """Runs on one snapshot."""

    kind = "read"


class write(_Decorator):  # noqa: N801
    """Runs in one immediate transaction, which nested operations join."""

    kind = "write"


class staged(_Decorator):  # noqa: N801
    """Uses git, processes, files or a wait, and opens its own short transactions."""

    kind = "staged"


def operations_of(area: type) -> list[Operation]:
    return [
        member.operation
        for name, member in vars(area).items()
        if hasattr(member, "operation") and not name.startswith("_")
    ]
