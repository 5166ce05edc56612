"""Style sheets and scripts. Their address changes with their content, so browsers keep them."""

import hashlib
from functools import cache
from pathlib import Path

from falcon import Request, Response

from timon_core import NotFound
from timon_core.rules.errors import show

_FOLDER = Path(__file__).parent / "static"
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _files() -> dict[str, bytes]:
    """The sheets are joined in the order of their names, so a new one needs no entry."""
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    sheets = [files.pop(name) for name in list(files) if name.endswith(".css")]
    return files | {"timon.css": b"\n".join(sheets)}


@cache
def _version() -> str:
    return hashlib.sha256(b"".join(_files().values())).hexdigest()[:12]


def address(name: str) -> str:
    return f"/static/{_version()}/{name}"


def modules() -> list[str]:
    return [address(name) for name in _files() if name.endswith(".js")]


def send(req: Request, resp: Response, version: str, name: str) -> None:
    if name not in _files():
        raise NotFound(f"There is no file {show(name)}.", "Reload the page.")
    resp.content_type = f"{_TYPES[Path(name).suffix]}; charset=utf-8"
    resp.data = _files()[name]
    if version == _version():
        resp.cache_control = ["max-age=31536000", "immutable"]
