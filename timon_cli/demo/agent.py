"""The scripted agent. Like any other, it has its folder, its environment and `timon`."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from timon_cli.demo import script

_NOTICE = "I am the demo's scripted agent, not a model."


def main() -> None:
    print(_NOTICE, flush=True)
    task = _timon("get", os.environ["TIMON_TASK_ID"])
    title = _timon("get", str(task["chain_id"]))["title"] if task["chain_id"] else task["title"]
    changes = script.REPAIRS if task["chain_id"] else script.FIRST_TRIES
    if task["type"] == "review" and title in script.EXAMPLES:
        report = _review(*script.EXAMPLES[title])
    elif task["type"] == "merge":
        report = _resolve()
    elif task["type"] == "code" and title in changes:
        report = _code(changes[title])
    else:
        _timon("block", str(task["id"]), "--reason", f"{_NOTICE} This task is not in my script.")
        return
    print(report["summary"])
    flags = [f"--{name}={text}" for name, text in report.items()]
    _timon("done", str(task["id"]), *flags)


def _code(change: script.Change) -> dict[str, str]:
    changelog = Path("CHANGELOG.md").read_text("utf-8") + change.changelog
    _commit({**change.files, "CHANGELOG.md": changelog}, change.summary)
    return {"summary": change.summary, "comment": f"{_NOTICE} I wrote {', '.join(change.files)}."}


def _review(arguments: list[str], wanted: str) -> dict[str, str]:
    printed = subprocess.check_output([sys.executable, "-B", *arguments], text=True).strip()
    if printed == wanted:
        verdict, finding = "approved", f"The example gives {printed!r}."
    else:
        verdict, finding = "changes_requested", f"It gives {printed!r}, not {wanted!r}."
    return {"verdict": verdict, "summary": finding, "comment": f"{finding} {_NOTICE}"}


def _resolve() -> dict[str, str]:
    """Each side added a line to the changelog, and both belong there."""
    lines = Path("CHANGELOG.md").read_text("utf-8").splitlines(keepends=True)
    kept = (line for line in lines if not line.startswith(("<<<<<<<", "=======", ">>>>>>>")))
    _commit({"CHANGELOG.md": "".join(kept)}, "Keep both lines of the changelog")
    return {"summary": "Kept both lines of the changelog.", "comment": _NOTICE}


def _commit(files: dict[str, str], message: str) -> None:
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")
    subprocess.check_call(["git", "add", "--all"])
    subprocess.check_call(["git", "commit", "--quiet", "--message", message])


def _timon(*words: str) -> Any:
    return json.loads(subprocess.check_output(["timon", "task", *words, "--json"]))


if __name__ == "__main__":
    main()
