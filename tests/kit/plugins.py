import contextlib
import importlib
import os
import re
import sys
from pathlib import Path
from unittest import mock

from timon_core.foundation.plugins import installed


def examples(language="python"):
    page = (Path(__file__).parents[2] / "docs/guides/plugins.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@contextlib.contextmanager
def installing(folder, **sources):
    """Lay plugins out as pip would, for this process and those that it starts."""
    for name, source in sources.items():
        (info := folder / f"timon_{name}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: timon-{name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[timon.plugins]\n{name} = timon_{name}:manifest\n")
        (folder / f"timon_{name}.py").write_text(source)
    with (
        mock.patch.object(sys, "path", [*sys.path, str(folder)]),
        mock.patch.dict(os.environ, PYTHONPATH=str(folder)),
    ):
        importlib.invalidate_caches()
        installed.cache_clear()
        try:
            yield
        finally:
            installed.cache_clear()
            for name in sources:
                sys.modules.pop(f"timon_{name}", None)
