"""Which files a task may carry. A file is judged by its name, and must then be what that says."""

import io
import re
from collections.abc import Sequence
from typing import Annotated

from timon_core.rules.actions import ID, Hint, action, partial_action
from timon_core.rules.errors import Conflict, InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.text import decoded
from timon_core.rules.values import AtMost, Text

MB = 1 << 20
MAX_FILE = 15 * MB
MAX_FILES = 20
MAX_TOTAL = 100 * MB
MAX_INLINE = 16 << 10  # A model pays for base64 by the token, and can make little of it.

FileName = Annotated[
    str, Text(255, r"[^/\\\x00-\x1f\x7f]*[^/\\\x00-\x20\x7f]", "a file's name without its folder")
]

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"
_OLE = rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Extension: media type, and how such a file starts.
_BINARY = {
    "png": ("image/png", rb"\x89PNG\r\n\x1a\n"),
    "jpg": ("image/jpeg", rb"\xff\xd8\xff"),
    "jpeg": ("image/jpeg", rb"\xff\xd8\xff"),
    "gif": ("image/gif", rb"GIF8[79]a"),
    "webp": ("image/webp", rb"(?s)RIFF....WEBP"),
    "pdf": ("application/pdf", rb"(\xef\xbb\xbf)?\s*%PDF-"),
    "rtf": ("application/rtf", rb"\{\\rtf"),
    "doc": ("application/msword", _OLE),
    "xls": ("application/vnd.ms-excel", _OLE),
    "ppt": ("application/vnd.ms-powerpoint", _OLE),
}
# Extension: media type, and the member that tells it from any other zip archive.
_ZIPPED = {
    "docx": (f"{_OFFICE}.wordprocessingml.document", r"word/document\d*\.xml"),
    "xlsx": (f"{_OFFICE}.spreadsheetml.sheet", r"xl/workbook\.xml"),
    "pptx": (f"{_OFFICE}.presentationml.presentation", r"ppt/presentation\.xml"),
    "odt": (f"{_OPEN}.text", r"content\.xml"),
    "ods": (f"{_OPEN}.spreadsheet", r"content\.xml"),
    "odp": (f"{_OPEN}.presentation", r"content\.xml"),
}
_TEXT = {
    "txt": "text/plain",
    "log": "text/plain",
    "md": "text/markdown",
    "markdown": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
    "yaml": "application/yaml",
    "yml": "application/yaml",
}
EXTENSIONS = (*_BINARY, *_ZIPPED, *_TEXT)
_ACTIVE = re.compile(
    r"#!\s*/|\s*(?:(?><\?xml.*?\?>|<!--.*?-->)\s*)*"
    r"<(?:!doctype\s+(?:html|svg)|html|head|body|svg|script)\b",
    re.IGNORECASE | re.DOTALL,
)


@frozen(kw_only=True)
class Attachment:
    """A file that a task carries. `size` is in bytes."""

    id: int
    task_id: int
    name: str
    media_type: str
    size: int


@frozen(kw_only=True)
class File:
    """An attachment's content. JSON carries it as base64."""

    name: str
    media_type: str
    content: bytes


@frozen(kw_only=True)
class NewFile:
    """A file to attach. Its name's extension gives its type, and JSON carries it as base64."""

    name: FileName
    content: bytes


NewFiles = Annotated[Sequence[NewFile], AtMost(MAX_FILES)]


def media_type(name: str, content: bytes) -> str:
    """The type of a file that may be attached."""
    if len(name.encode()) > 255:
        raise InvalidInput(f"The name {show(name)} is over 255 bytes long.", "Shorten it.")
    if len(content) > MAX_FILE:
        raise InvalidInput(
            f"{show(name)} has {len(content):,} bytes, and a file may have {MAX_FILE // MB} MB.",
            "Attach a smaller copy, or the part that matters.",
        )
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    if extension in _BINARY:
        media, start = _BINARY[extension]
        genuine = re.match(start, content[:1024]) is not None
    elif extension in _ZIPPED:
        media, member = _ZIPPED[extension]
        genuine = any(re.fullmatch(member, each) for each in _members(content))
    elif extension in _TEXT:
        media, genuine = _TEXT[extension], _is_plain_text(content)
    else:
        raise InvalidInput(
            f"{show(name)} is not of a type that can be attached.",
            f"Attach one of: {', '.join(EXTENSIONS)}.",
        )
    if not genuine:
        raise InvalidInput(
            f"{show(name)} is not what its name says: its content is not {extension}.",
            "Give it the extension of its real type. SVG, HTML, archives and programs are refused.",
        )
    return media


def picture_type(content: bytes) -> str | None:
    pictures = (each for each in _BINARY.values() if each[0].startswith("image/"))
    return next((media for media, start in pictures if re.match(start, content)), None)


def _members(content: bytes) -> list[str]:
    import zipfile

    try:
        return zipfile.ZipFile(io.BytesIO(content)).namelist() if content[:2] == b"PK" else []
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return []


def _is_plain_text(content: bytes) -> bool:
    start = decoded("The file", content[:65536], lossy=True)
    return "\0" not in start and _ACTIVE.match(start) is None


def check_room(task_id: int, held: Sequence[Attachment], name: str, size: int) -> None:
    remove = Hint(
        "Remove one with {}; {} lists them.",
        partial_action("attachments.remove", id=ID),
        action("tasks.get", id=task_id),
    )
    if len(held) >= MAX_FILES:
        raise Conflict(
            f"Task #{task_id} has {MAX_FILES} files, so {show(name)} does not fit.", remove
        )
    if sum(each.size for each in held) + size > MAX_TOTAL:
        raise Conflict(
            f"{show(name)} would take task #{task_id} past {MAX_TOTAL // MB} MB.", remove
        )


def check_together(files: Sequence[NewFile]) -> None:
    """Whether a message, or a task that has no files yet, has room for these."""
    total = 0
    for count, file in enumerate(files, 1):
        total += len(file.content)
        if count > MAX_FILES or total > MAX_TOTAL:
            raise InvalidInput(
                f"{show(file.name)} does not fit: "
                f"a task or a message may have {MAX_FILES} files and {MAX_TOTAL // MB} MB.",
                "Give fewer files, or smaller ones.",
            )


def check_inline(id: int, file: File) -> None:
    """Whether a file may go into a model's conversation."""
    if len(file.content) > MAX_INLINE:
        raise InvalidInput(
            f"{show(file.name)} has {len(file.content):,} bytes, "
            f"and this tool returns at most {MAX_INLINE >> 10} KB.",
            "If it belongs to your task, open the path that your brief lists for it. "
            f"Otherwise save it with `timon attachment read {id} > FILE`, and open that.",
        )
