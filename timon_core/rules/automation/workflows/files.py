"""A workflow in a file: YAML or JSON, written by hand or printed by a command with --json."""

import json
from typing import Any

import yaml

from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.json_objects import check_plain
from timon_core.rules.text import decoded

LARGEST = 2_000_000  # Bytes.
_ABOUT = ("slug", "description", "project")


class _Loader(yaml.SafeLoader):
    """Makes only what JSON has, so that a server can be sent it. A date is the text that it is."""


def _as_text(loader: _Loader, node: yaml.ScalarNode) -> str:
    return str(loader.construct_scalar(node))


def _refuse(loader: _Loader, node: yaml.Node) -> None:
    loader.construct_undefined(node)


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_text)
for _tag in ("binary", "set", "omap", "pairs"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _refuse)


def read_file(name: str, content: bytes) -> dict[str, Any]:
    """Gives the arguments of `workflows.create`, which judges them."""
    if len(content) > LARGEST:
        raise InvalidInput(f"{show(name)} has more than {LARGEST:,} bytes.", "Shorten its texts.")
    text = decoded(show(name), content)
    try:
        data = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, _Loader)
    # PyYAML lets Python's own errors through, as for `!!bool maybe`.
    except (ValueError, LookupError, OverflowError, RecursionError, yaml.YAMLError) as error:
        raise InvalidInput(
            f"{show(name)} cannot be read: {' '.join(str(error).split())}",
            "Mend it. In YAML, a text that starts with {{ or holds a colon needs quotes.",
        ) from None
    if not isinstance(data, dict):
        raise InvalidInput(f"{show(name)} holds no workflow.", "Give it `nodes` and `edges`.")
    check_plain("workflow", data)
    about = {key: value for key in _ABOUT if (value := data.pop(key, None))}
    if "definition" in data:  # A version or a proposal.
        return {"slug": data.get("workflow"), **about, "definition": data["definition"]}
    return about | {"definition": data.get("draft", data)}
