"""Editable installs, laid out by hand as their tools write them. tests/tools has the real ones."""

import os
import subprocess
import venv

# Like that of setuptools: a table in a module of this name, and a finder behind Python's own.
_SETUPTOOLS = """import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
MAPPING = {mapping!r}
NAMESPACES = {{}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        for file in ("/__init__.py", ".py") if name in MAPPING else ():
            if Path(MAPPING[name] + file).exists():
                return spec_from_file_location(name, MAPPING[name] + file)
def install():
    sys.meta_path.append(Finder)
"""
# Like that of the package `editables`, which does not look whether the file is there.
_REDIRECTOR = """import sys
from importlib.util import spec_from_file_location
class RedirectingFinder:
    _redirections = {}
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in cls._redirections:
            return spec_from_file_location(name, cls._redirections[name])
sys.meta_path.append(RedirectingFinder)
"""


class Venv:
    def __init__(self, path):
        venv.create(path, symlinks=True)
        self.path, self.python = path, path / "bin/python"
        (self.site,) = path.glob("lib/*/site-packages")

    def activate(self, monkeypatch):
        monkeypatch.setenv("PATH", f"{self.path}/bin:{os.environ['PATH']}")

    def write(self, name, text):
        (self.site / name).parent.mkdir(exist_ok=True)
        (self.site / name).write_text(text)

    def script(self, name, code):
        (self.path / "bin" / name).write_text(f"#!{self.python}\n{code}\n")
        (self.path / "bin" / name).chmod(0o755)

    def run(self, code):
        return subprocess.run([self.python, "-Bc", code], capture_output=True, text=True).stdout

    def path_file(self, package):
        """setuptools for a src layout, hatchling, flit, pdm-backend, poetry-core and uv."""
        self.write(f"{package.name}.pth", f"{package.parent}")

    def finder(self, package):
        name = f"__editable___{package.name}_1_finder"
        self.write(f"{name}.py", _SETUPTOOLS.format(mapping={package.name: str(package)}))
        self.write(f"__editable__.{package.name}-1.pth", f"import {name}; {name}.install()")

    def redirector(self, package):
        self.write("editables/__init__.py", "")
        self.write("editables/redirector.py", _REDIRECTOR)
        code = "from editables.redirector import RedirectingFinder as F\n"
        code += f"F._redirections[{package.name!r}] = '{package}/__init__.py'"
        self.write("_editable_impl_acme.py", code)
        self.write("_editable_impl_acme.pth", "import _editable_impl_acme")

    def unknown_hook(self, package):
        self.write("hook.py", _SETUPTOOLS.format(mapping={package.name: str(package)}))
        self.write("hook.pth", "import hook; hook.install()")

    def link_tree(self, package):
        tree = package.parents[1] / "build/__editable__.acme-1-py3-none-any"
        (tree / package.name).mkdir(parents=True)
        for file in package.glob("*.py"):
            (tree / package.name / file.name).symlink_to(file)
        self.write("__editable__.acme-1.pth", f"{tree}\n")

    def link(self, package):
        (self.site / package.name).symlink_to(package)

    def egg_link(self, package):
        (package.parent / "acme.egg-info").mkdir()
        (package.parent / "acme.egg-info/PKG-INFO").write_text("Name: acme\nVersion: 7\n")
        self.write("acme.egg-link", f"{package.parent}\n.")
        self.write("easy-install.pth", f"{package.parent}\n")
