"""Store a mid-flight home of this release under tests/: `python -m scripts.stored_home`."""

import json
import os
import shutil
import tempfile
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scripts import archive
from tests.kit import mid_flight
from tests.kit.isolation import scrub_environment
from tests.kit.repository import Repo
from tests.kit.stage import Stage
from timon_core import Timon
from timon_core.foundation.json_values import to_json

HOMES = Path(__file__).parent.parent / "tests/compatibility/homes"


def store(root: Path, target: Path) -> None:
    """Build the home in `root`, and pack it together with what this release says of it."""
    target.mkdir(parents=True)
    with Timon.open(root / "home") as timon:
        stage = Stage(timon, Repo.create(root / "repo"), root / "home", root / "stage")
        try:
            facts = mid_flight.build(stage)
            now = datetime.now(UTC)
            with Timon.open(stage.home, clock=lambda: now) as reader:
                answers = [_ask(reader, *question) for question in mid_flight.questions(timon)]
            archive.pack(root, target)
        finally:
            stage.close()
    expected = {"stored_at": now.isoformat(), **facts, "answers": answers}
    text = archive.portable(json.dumps(expected, indent=1), root)
    (target / "expected.json").write_text(f"{text}\n", "utf-8")


def _ask(timon: Timon, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result = to_json(timon.call(operation, arguments))
    return {"operation": operation, "arguments": arguments, "result": result}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, target = Path(name).resolve(), HOMES / version("timon")
        (folder / "user").mkdir()
        scrub_environment(folder / "user")
        os.environ["TZ"] = "UTC"
        store(folder / "root", folder / "archive")
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(folder / "archive", target)


if __name__ == "__main__":
    main()
