"""Skills: a SKILL.md of instructions, whose front matter may allow commands."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import get_args

from timon_core.rules.access.permissions import Caller
from timon_core.rules.errors import Forbidden, InvalidInput
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Grant

_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEYS = {"description": "description", "allowed-tools": "allowed[-_]tools"}


@frozen(kw_only=True)
class Skill:
    """Instructions that an agent or a task can be given. A list leaves out the `content`.

    A `product` skill ships with Timon, and is `edited` once the home has a copy of its own. A
    `linked` one is a link to somewhere else. With a `problem`, no turn that needs it starts.
    """

    id: str
    description: str = ""
    allowed_tools: tuple[str, ...] = ()
    product: bool = False
    edited: bool = False
    linked: bool = False
    problem: str | None = None
    content: str | None = None


def tidied(content: str) -> str:
    """As it will be read from its file."""
    return re.sub(r"\r\n?", "\n", content.lstrip("\ufeff"))


def instructions(content: str) -> str:
    return _FRONT.sub("", content).strip()


def grants(allowed_tools: Sequence[str]) -> list[str]:
    """A skill written for one CLI may name that CLI's other tools. Timon grants commands only."""
    return [tool for tool in allowed_tools if get_args(Grant)[1].admits(tool)]


@functools.lru_cache(32)  # Each turn reads its skills, and YAML is slow.
def front_matter(content: str) -> tuple[str, tuple[str, ...]]:
    """The description and the allowed tools."""
    front = found[1] if (found := _FRONT.match(content)) else ""
    # People write a sentence here, colons and all, which YAML would refuse.
    front = re.sub(r"(?m)^description: +(?=[^\s\"'>|])", "description: >-\n ", front)
    listed = " ".join(_texts(front, "allowed-tools"))
    tools = re.findall(r"[^\s,(]+(?:\([^)]*\))?", listed)
    return " ".join(" ".join(_texts(front, "description")).split()), tuple(dict.fromkeys(tools))


def with_front_matter(content: str, id: str, values: Mapping[str, object]) -> str:
    """Set these keys, and leave the others as they were written."""
    import yaml

    found = _FRONT.match(content)
    front = found[1] if found else yaml.safe_dump({"name": id})
    for key in values:
        front = _entry(key).sub("", front)
    front += yaml.safe_dump(dict(values), allow_unicode=True, sort_keys=False, width=10_000)
    return f"---\n{front}---\n{_FRONT.sub('', content)}"


def check_writer(caller: Caller, held: Skill, new_tools: Sequence[str] = ()) -> None:
    if caller.is_mission and (held.product or held.linked):
        what = "ships with Timon" if held.product else "is a link to somewhere else"
        raise Forbidden(
            f"The skill {held.id} {what}, so only a person may change it.",
            "Write a skill under another id, or ask the user to make the change.",
        )
    # What cannot be read may allow anything.
    allows = new_tools or held.allowed_tools or held.problem
    if allows and not caller.holds("agents:privileged-config"):
        raise Forbidden(
            f"{caller.name} may not write or remove {held.id}, a skill that may allow tools.",
            "Write one without allowed_tools, or ask an admin: it needs the permission "
            "agents:privileged-config.",
        )


def _entry(key: str) -> re.Pattern[str]:
    return re.compile(rf"^{_KEYS[key]} *:.*\n(?:(?:[ \t#-].*)?\n)*", re.MULTILINE)


def _texts(front: str, key: str) -> list[str]:
    """Each key is read alone, so that one that Timon does not use cannot be in the way."""
    import yaml

    entries = "".join(_entry(key).findall(front))
    try:
        read = yaml.load(entries, yaml.BaseLoader) if len(entries) <= 20_000 else None
    except (yaml.YAMLError, RecursionError):
        read = None
    match [*read.values()] if isinstance(read, dict) else None:
        case [str(text)]:
            return [text]
        case [list(texts)] if all(isinstance(text, str) for text in texts):
            return texts
    if entries:
        raise InvalidInput(
            f"The front matter's {key} is not one YAML text or list of up to 20,000 characters.",
            "Write it once, with each value in double quotes.",
        )
    return []
