"""The Python environments that hold an editable install of a project, and stand-ins for them."""

import contextlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from timon_core.host.delivery.checks.redirect import installs
from timon_core.host.delivery.checks.redirect.trees import Trees

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*t?")
# The first line of a script, or the three with which pip starts one whose path is long or odd.
_HEADER = re.compile(rb"#!/bin/sh\n'''exec' (.*python.*)\n' '''\n|#!(.*/(?:python|pypy).*)\n")


def sites_of(prefix: Path) -> list[Path]:
    return sorted(prefix.glob("lib/py*/site-packages"))


def places_installed(trees: Trees, sites: list[Path]) -> list[str]:
    """The places in the project's other checkouts that these import from."""
    places = (place for site in sites for place in installs.places(str(site)))
    return [os.path.realpath(place) for place in places if trees.counterpart(place)]


def copies_installed(trees: Trees, sites: list[Path]) -> list[str]:
    """The project's packages that are installed as copies, which no checkout can stand in for."""
    names = []
    for record in (each for site in sites for each in site.glob("*.dist-info/direct_url.json")):
        with contextlib.suppress(OSError, ValueError, LookupError):
            origin = json.loads(record.read_bytes())
            source = unquote(urlsplit(origin["url"]).path)
            if not origin["dir_info"].get("editable") and trees.counterpart(source):
                names.append(record.parent.name.partition("-")[0])
    return sorted(names)


def is_venv(prefix: Path) -> bool:
    return os.access(prefix / "pyvenv.cfg", os.R_OK)


def sites_seen_by(program: Path) -> list[Path]:
    """Where the interpreter of a program may find packages, judged by its place and first line."""
    return [site for prefix in _prefixes(program) for site in _sites_seen_from(prefix)]


def _prefixes(program: Path) -> Iterator[Path]:
    if program.parent.name == "shims":  # pyenv picks one of its versions when it runs.
        yield from program.parent.parent.glob("versions/*")
    elif _INTERPRETER.fullmatch(program.name) or is_venv(program.parent.parent):
        yield program.parent.parent
    elif header := _header(program):
        yield Path(os.fsdecode(header[1] or header[2]).strip("'\"").partition("/bin/")[0])


def _sites_seen_from(prefix: Path) -> list[Path]:
    if is_venv(prefix):
        settings = (prefix / "pyvenv.cfg").read_text(errors="replace")
        base = re.search(r"(?m)^home *= *(.*)/bin$", settings)
        if not base or not re.search(r"(?mi)^include-system-site-packages *= *true", settings):
            return sites_of(prefix)
        return sites_of(prefix) + _machine_sites(Path(base[1]))
    return _machine_sites(prefix)


def _machine_sites(prefix: Path) -> list[Path]:
    debians = sorted(prefix.glob("local/lib/py*/dist-packages"))
    return sites_of(prefix) + debians + sites_of(Path.home() / ".local")


def _header(program: Path) -> re.Match[bytes] | None:
    if not (os.access(program, os.R_OK) and program.is_file()):
        return None
    with program.open("rb") as stream:
        return _HEADER.match(stream.read(4096))


def make_stand_in(venv: Path, draft: Path, final: Path, start_up: Path) -> None:
    """Write in `draft` an environment, to be moved to `final`, with all that `venv` has.

    It runs the `sitecustomize` in `start_up` with no help from a variable, so it holds under
    `python -I` and in a child that is given no environment. What is installed goes into it.
    """
    (draft / "bin").mkdir(parents=True)
    shutil.copy(venv / "pyvenv.cfg", draft)
    for name in ("etc", "share"):
        if (venv / name).is_dir():
            (draft / name).symlink_to(venv / name)
    for site in sites_of(venv):
        (own := draft / site.relative_to(venv)).mkdir(parents=True)
        code = f"import site, sys; site.addsitedir({str(site)!a}); "
        code += f"sys.path.insert(0, {str(start_up)!a})"
        # Last, so that what a set-up installs comes first. Pip hides a plain path from its builds.
        (own / "~timon.pth").write_bytes(bytes(site) + f"\n{code}\n".encode())
    python = os.fsencode(shlex.quote(str(final / "bin/python")))
    start = b"#!/bin/sh\n'''exec' " + python + b""" "$0" "$@"\n' '''\n"""
    for program in (venv / "bin").iterdir():
        copy, header = draft / "bin" / program.name, _header(program)
        if header and bytes(venv.resolve()) in header[0].replace(
            bytes(venv), bytes(venv.resolve())
        ):
            copy.write_bytes(start + program.read_bytes()[header.end() :])
            copy.chmod(0o755)
        elif not program.name.lower().startswith("activate"):
            copy.symlink_to(program)
