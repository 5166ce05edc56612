"""A small repository to try agents on."""

import os
import shlex
import sys
from pathlib import Path

from timon_core.host.delivery.git.commands import Git

CHECK = shlex.join([sys.executable, "-m", "unittest"])

_FILES = {
    ".gitignore": "__pycache__/\n",
    "CHANGELOG.md": "# Changes\n\n- Add squeeze().\n",
    "README.md": "# textkit\n\nSmall tools for text. Run the tests with `python -m unittest`.\n",
    "textkit/__init__.py": "",
    "textkit/space.py": 'def squeeze(text):\n    return " ".join(text.split())\n',
    "tests/__init__.py": "",
    "tests/test_space.py": """\
import unittest

from textkit.space import squeeze


class SqueezeTest(unittest.TestCase):
    def test_runs_of_space_become_one(self):
        self.assertEqual(squeeze(" a   b "), "a b")
""",
}

# The user's own hooks, signing key and identity stay out of it.
_CONFIG = {
    "user.name": "Timon demo",
    "user.email": "demo@example.invalid",
    "commit.gpgsign": "false",
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
    "core.autocrlf": "false",
    "merge.conflictStyle": "merge",
}


def create(folder: Path) -> None:
    for name, text in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    git = Git(folder)
    git("init", "--template=", "--initial-branch=main")
    for key, value in _CONFIG.items():
        git("config", key, value)
    git("add", "--all")
    git("commit", "--message", "Start textkit")
