"""A person's word on a plan: take it, drop parts of it, edit it or leave it."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import yaml
from attrs import evolve

from timon_cli.errors import report
from timon_cli.keyboard import keyboard
from timon_cli.terminal import say
from timon_cli.views import plans as views
from timon_core import InvalidInput
from timon_core.foundation.json_values import read_argument, to_json
from timon_core.rules.board import plans
from timon_core.rules.board.plans import Outline
from timon_core.rules.errors import show

_CHOICES = "Answer yes, no, edit, or drop with numbers, as in `drop 2 4`."
_HEADER = "# Change, add or remove parts. `after` names parts that stand above.\n"


def decide(outline: Outline) -> Outline | None:
    """None if they leave it."""
    editor = _Editor()
    while True:
        say()
        word, *rest = _ask(f"Create {len(outline.parts)} tasks? [yes, no, edit, drop N]> ") or [""]
        try:
            if word in ("y", "yes") and not rest:
                return outline
            if word in ("n", "no"):
                return None
            if word in ("e", "edit"):
                outline = editor.edit(outline)
            elif word in ("d", "drop") and rest:
                outline, editor = _drop(outline, rest), _Editor()
            else:
                say(_CHOICES)
                continue
            views.outline(outline.title, outline.parts)
        except InvalidInput as error:
            report(error, as_json=False)


def _ask(prompt: str) -> list[str]:
    with keyboard() as keys:
        try:
            return re.findall(r"[^\s,]+", keys.ask(prompt, lambda: True).lower())
        except EOFError:
            return ["no"]


def _drop(outline: Outline, words: list[str]) -> Outline:
    titles = {str(number): part.title for number, part in enumerate(outline.parts, 1)}
    if unknown := [word for word in words if word not in titles]:
        raise InvalidInput(f"There is no part {show(unknown[0])}.", f"Give 1 to {len(titles)}.")
    kept = plans.without(outline.parts, [titles[word] for word in words])
    plans.check_parts(kept)
    return evolve(outline, parts=tuple(kept))


class _Blocks(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


class _Editor:
    def __init__(self) -> None:
        self._refused: bytes | None = None  # So that a slip does not cost what was typed.

    def edit(self, outline: Outline) -> Outline:
        parts = [
            {k: v for k, v in to_json(part).items() if v is not None} for part in outline.parts
        ]
        plan = {"title": outline.title, "parts": parts}
        text = _HEADER + yaml.dump(plan, Dumper=_Blocks, sort_keys=False, allow_unicode=True)
        program = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "plan.yaml")).write_bytes(self._refused or text.encode())
            if subprocess.call(["/bin/sh", "-c", f'{program} "$1"', "sh", path]):
                raise InvalidInput(f"The editor {show(program)} failed.", "Name one in $EDITOR.")
            self._refused = path.read_bytes()
        try:
            # Every value is text, also one that looks like a number.
            edited: Outline = read_argument(
                "plan", yaml.load(self._refused, yaml.BaseLoader), Outline
            )
            plans.check_parts(edited.parts)
        except (yaml.YAMLError, InvalidInput) as error:
            fault = " ".join(str(error).split())
            raise InvalidInput(
                f"The edit is not taken: {fault}", "Answer edit to mend it."
            ) from None
        self._refused = None
        return edited
