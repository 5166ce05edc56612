"""What Timon notes about a worktree, in files that its agent cannot reach."""

import json
import tempfile
from pathlib import Path
from typing import Any


class Notes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, name: str, default: Any = None) -> Any:
        try:
            return json.loads((self.folder / f"{name}.json").read_bytes())
        except FileNotFoundError:
            return default

    def write(self, name: str, value: object) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:
            json.dump(value, draft)
        Path(draft.name).replace(self.folder / f"{name}.json")

    def add(self, name: str, *values: object) -> None:
        known = self.read(name, [])
        if new := [value for value in values if value not in known]:
            self.write(name, known + new)

    def forget(self, name: str) -> None:
        (self.folder / f"{name}.json").unlink(missing_ok=True)

    def now(self) -> int:
        """The time by which files are stamped. It lags behind the machine's clock."""
        self.write("now", None)
        return (self.folder / "now.json").stat().st_mtime_ns
