"""The plugins that are installed. Looking for them is slow, so it is done only after a miss."""

import contextlib
import functools
import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import peewee

from timon_core.foundation.json_values import read_argument
from timon_core.foundation.operation import Operation, operations_of
from timon_core.foundation.rows import Row
from timon_core.rules.access.plugins import Manifest, switched_off
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import TimonError, Unavailable, show
from timon_core.rules.screen.catalog import WIDGETS, Widget
from timon_core.rules.values import Name

GROUP = "timon.plugins"


class PluginRow(Row):
    name = peewee.TextField()
    enabled = peewee.BooleanField()


class Installed(NamedTuple):
    manifest: Manifest
    problem: str | None = None  # With one, the manifest is empty.


def is_enabled(name: str) -> bool:
    row = PluginRow.first(PluginRow.name == name)
    return row is not None and row.enabled


def require_enabled(name: str, what: str) -> None:
    if not is_enabled(name):
        raise switched_off(name, what)


@functools.cache
def installed() -> Mapping[str, Installed]:
    from importlib.metadata import entry_points

    found: dict[str, Installed] = {}
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        try:
            # What it prints would spoil --json, and the MCP server's stream.
            with contextlib.redirect_stdout(sys.stderr):
                found[point.name] = Installed(_adopted(point.name, point.load(), found))
        except (Exception, SystemExit) as error:  # noqa: BLE001  It must not take Timon with it.
            problem = f"{point.value} cannot be loaded: {type(error).__name__}: {error}"
            found[point.name] = Installed(Manifest(description=""), problem)
    return found


def areas() -> dict[str, Any]:
    return {
        name: area for each in installed().values() for name, area in _areas(each.manifest).items()
    }


def operations() -> list[Operation]:
    return [each for area in areas().values() for each in operations_of(area)]


def widgets() -> tuple[Widget, ...]:
    """Those of the plugins that are on."""
    on = {row.name for row in PluginRow.where(PluginRow.enabled)}
    return tuple(
        w for name in sorted(on) if name in installed() for w in installed()[name].manifest.widgets
    )


def _areas(manifest: Manifest) -> dict[str, type]:
    return {each.area: area for area in manifest.areas for each in operations_of(area)}


def _node_names(manifest: Manifest) -> set[str]:
    return {node.type.name for node in manifest.nodes}


def _adopted(name: str, manifest: object, earlier: Mapping[str, Installed]) -> Manifest:
    from timon_core.foundation.schema import arguments_schema, schema_of

    if not isinstance(manifest, Manifest):
        raise TypeError(f"{show(manifest)} is not a timon_core.plugin.Manifest")
    for other, each in earlier.items():
        for area in _areas(manifest).keys() & _areas(each.manifest).keys():
            raise ValueError(f"the plugin {other} has an area {area} too")
        for node in _node_names(manifest) & _node_names(each.manifest):
            raise ValueError(f"the plugin {other} has a type of node {node} too")
    for operation in (each for area in manifest.areas for each in operations_of(area)):
        try:  # Now, or it would fail the whole list of tools, and the server's start.
            arguments_schema(operation), schema_of(operation.result)
        except KeyError as error:
            raise TypeError(f"{operation.name} has no usable annotation for {error}") from None
        operation.plugin, operation.function = name, _answerable(name, operation)
    _check_widgets(manifest, [w for each in earlier.values() for w in each.manifest.widgets])
    return manifest


def _answerable(plugin: str, operation: Operation) -> Callable[..., Any]:
    """Or its bugs would be told as Timon's own, with no word of which plugin to switch off."""

    @functools.wraps(function := operation.function)
    def call(*area: Any, **arguments: Any) -> Any:
        try:
            return function(*area, **arguments)
        except TimonError:
            raise
        except Exception as error:
            logging.getLogger("timon").exception("The plugin %s failed.", plugin)
            raise Unavailable(
                f"The plugin {plugin} failed in {operation.name}: {error!r}.",
                Hint(
                    "Tell its author, or switch it off with {}.",
                    action(
                        "plugins.set_enabled", f"Switch off {plugin}", name=plugin, enabled=False
                    ),
                ),
            ) from error

    return call


def _check_widgets(manifest: Manifest, others: Sequence[Widget]) -> None:
    own = (each for area in manifest.areas for each in operations_of(area))
    reads = {each.name: each for each in own if each.kind != "write"}
    for widget in manifest.widgets:
        read_argument("widget name", widget.name, Name)  # Or no zone could be given it.
        if widget.name in (each.name for each in (*WIDGETS, *others)):
            raise ValueError(f"the widget's name {widget.name} is taken")
        if widget.operation not in reads:
            raise ValueError(f"the widget {widget.name} names no reading operation of the plugin")
        for name, parameter in reads[widget.operation].parameters.items():
            if parameter.required:
                raise ValueError(f"the widget {widget.name} has no {name} to give its operation")
