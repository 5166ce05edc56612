"""The first finder that Python asks. No module of another checkout gets past it."""

from __future__ import annotations

import contextlib
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, all_suffixes
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import built
from .trees import Trees, is_within

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

REFUSAL = "refusal"  # The file that says why an import could not be redirected.


class Redirector:
    def __init__(self, trees: Trees, folder: str) -> None:
        self._trees = trees
        self._folder = folder
        self._asking: set[str] = set()
        self._moved: set[str] = set()
        self._rebuilding: dict[str, str] = {}

    def rewrite_hooks(self) -> None:
        """The usual hooks would look at the other checkout to see whether a module exists."""
        for finder in list(sys.meta_path):
            module = sys.modules.get(getattr(finder, "__module__", ""))
            name = getattr(module, "__name__", "")
            if name.startswith("__editable__"):  # setuptools
                self._rewrite(getattr(module, "MAPPING", {}))
                for folders in getattr(module, "NAMESPACES", {}).values():
                    folders[:] = self._own(folders)
            elif name == "editables.redirector":
                self._rewrite(getattr(finder, "_redirections", {}))
            elif name.endswith("_editable_loader"):  # meson-python
                self._note_rebuilding(finder, "_top_level_modules", "_build_path")
            elif name.endswith("_editable") and getattr(finder, "rebuild_flag", False):
                self._note_rebuilding(finder, "known_source_files", "path")  # scikit-build-core
        for module in list(sys.modules.values()):  # Namespaces that a `-nspkg.pth` has made.
            if isinstance(folders := getattr(module, "__dict__", {}).get("__path__"), list):
                folders[:] = self._own(folders)

    def _rewrite(self, places: dict[str, str]) -> None:
        places.update({name: self._trees.counterpart(at) or at for name, at in places.items()})

    def _own(self, folders: Iterable[str]) -> list[str]:
        return [self._trees.counterpart(each) or each for each in folders]

    def _note_rebuilding(self, finder: Any, names: str, build: str) -> None:
        sources = getattr(finder, "known_source_files", {}).values()
        for place in (getattr(finder, build, None), *sources):
            if place and self._trees.counterpart(place):
                self._rebuilding.update(dict.fromkeys(getattr(finder, names, ()), place))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        if name in self._asking:  # Another finder that asks all the others has come back here.
            return None
        if name in self._rebuilding:
            refusal = f"{name} is installed to rebuild itself from {self._rebuilding[name]}"
            with contextlib.suppress(OSError):
                Path(self._folder, REFUSAL).write_bytes(os.fsencode(refusal))
            raise ImportError(f"{refusal}, which is not this checkout.", name=name)
        self._asking.add(name)
        try:
            spec = self._ask_the_others(name, path, target)
        finally:
            self._asking.discard(name)
        if spec is None:
            return built.borrow(self._trees, name, path or self._own_path())
        if not spec.has_location or spec.origin is None:
            folders = list(spec.submodule_search_locations or ())
            if self._own(folders) != folders:
                kept = [each for each in self._own(folders) if Path(each).exists()]
                spec.submodule_search_locations = kept or self._missing(name)
            return spec
        own = self._trees.counterpart(spec.origin)
        if own is None:
            self._check_extension(name, spec.origin)
            return spec
        self._moved.add(name)
        found = self._spec_at(name, Path(own)) or self._missing(name)
        if found.submodule_search_locations:  # A package may have its built half elsewhere.
            folders = [*found.submodule_search_locations, *(spec.submodule_search_locations or ())]
            inside = (each for each in folders if not self._trees.counterpart(each))
            found.submodule_search_locations = list(dict.fromkeys(inside))
        return found

    def _check_extension(self, name: str, file: str) -> None:
        """scikit-build-core puts what it compiled from the user's checkout in `site-packages`."""
        is_own = is_within(file, self._trees.own) or is_within(file, self._folder)
        if name.partition(".")[0] not in self._moved or is_own:
            return
        is_extension = file.endswith(tuple(EXTENSION_SUFFIXES))
        if is_extension and not built.is_built_from_own_sources(self._trees, Path(file)):
            raise built.mismatch(name, Path(file))

    def _ask_the_others(
        self, name: str, path: Sequence[str] | None, target: Any
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                return spec
        return None

    def _own_path(self) -> list[str]:
        return [each for each in sys.path if is_within(str(each), self._trees.own)]

    def _spec_at(self, name: str, file: Path) -> ModuleSpec | None:
        """The module may have become a package here, or the other way round."""
        stem = file.name.partition(".")[0]
        place = file.parent if stem == "__init__" else file.with_name(stem)
        for base in (place / "__init__", place):
            for found in (base.with_name(base.name + suffix) for suffix in all_suffixes()):
                if found.is_file():
                    return spec_from_file_location(name, str(found))
        folders = [str(place.parent)]
        return PathFinder.find_spec(name, folders) or built.borrow(self._trees, name, folders)

    def _missing(self, name: str) -> Any:
        """With None, Python would go on to the finder that has the other checkout's copy."""
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
