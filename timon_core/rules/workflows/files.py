"""A workflow in a file: YAML or JSON, written by hand or printed by a command with --json."""

import json
from typing import Any

import yaml

from timon_core.rules.errors import InvalidInput, show

LARGEST = 2_000_000  # Bytes.
_ABOUT = ("slug", "description", "project")


def read_file(name: str, content: bytes) -> dict[str, Any]:
    """Gives the arguments of `workflows.create`, which judges them."""
    if len(content) > LARGEST:
        raise InvalidInput(f"{show(name)} has more than {LARGEST:,} bytes.", "Shorten its texts.")
    try:
        text = content.decode("utf-8-sig")
        data = json.loads(text) if text.lstrip().startswith("{") else yaml.safe_load(text)
    except UnicodeDecodeError:
        raise InvalidInput(f"{show(name)} is not UTF-8 text.", "Save it as UTF-8.") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise InvalidInput(
            f"{show(name)} cannot be read: {' '.join(str(error).split())}",
            "Mend it. In YAML, a text that starts with {{ or holds a colon needs quotes.",
        ) from None
    if not isinstance(data, dict):
        raise InvalidInput(f"{show(name)} holds no workflow.", "Give it `nodes` and `edges`.")
    about = {key: value for key in _ABOUT if (value := data.pop(key, None))}
    if "definition" in data:  # A version or a proposal.
        return {"slug": data.get("workflow"), **about, "definition": data["definition"]}
    return about | {"definition": data.get("draft", data)}
