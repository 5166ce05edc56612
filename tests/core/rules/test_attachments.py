import io
import zipfile

import pytest

from timon_core import Conflict, InvalidInput
from timon_core.records import Attachment, NewFile
from timon_core.rules.board.attachments import MB, check_room, check_together, media_type

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def zipped(*members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        for member in members:
            file.writestr(member, "x")
    return archive.getvalue()


ACCEPTED = {
    "Mock Up.PNG": (PNG, "image/png"),
    "a.jpg": (b"\xff\xd8\xff\xe0", "image/jpeg"),
    "a.gif": (b"GIF89a", "image/gif"),
    "a.webp": (b"RIFF\n\0\0\0WEBPVP8 ", "image/webp"),
    "a.pdf": (b"%PDF-1.7", "/pdf"),
    "a.rtf": (rb"{\rtf1", "/rtf"),
    "a.docx": (zipped("[Content_Types].xml", "word/document.xml"), ".document"),
    "a.xlsx": (zipped("xl/workbook.xml"), ".sheet"),
    "a.pptx": (zipped("ppt/presentation.xml"), ".presentation"),
    "a.odt": (zipped("mimetype", "content.xml"), "opendocument.text"),
    "health.csv": (b"BMI,age\r\n22,40", "text/csv"),
    "excel.csv": ("nom;âge".encode("cp1252"), "text/csv"),
    "notepad.txt": ("héllo".encode("utf-16"), "text/plain"),
    "readme.md": (b'<p align="center">Logo</p>\n# Use `<html>`', "text/markdown"),
    "empty.json": (b"", "/json"),
    "a.yml": (b"a: 1", "/yaml"),
}
REFUSED = {
    "a.svg": b"<svg/>",
    "a.html": b"<p>",
    "a.zip": zipped("a"),
    "a.exe": b"MZ",
    "png": PNG,
    "svg.png": b"<svg onload=alert(1)>",
    "jpeg.png": b"\xff\xd8\xff\xe0",
    "zip.docx": zipped("payload.exe"),
    "cut.docx": zipped("word/document.xml")[:40],
    "page.txt": b"\xef\xbb\xbf\n <!DOCTYPE HTML><p>",
    "wide page.txt": "<html>".encode("utf-16"),
    "drawing.md": b'<?xml version="1.0"?>\n<!-- c -->\n<svg/>',
    "program.txt": b"\x7fELF\x02\x01\x01\0",
    "script.txt": b"#!/bin/sh\n",
    "large.png": PNG + bytes(15 * MB),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_images_and_documents_are_accepted(name):
    content, type = ACCEPTED[name]

    assert media_type(name, content).endswith(type)


@pytest.mark.parametrize("name", REFUSED)
def test_anything_else_is_refused_by_name_or_by_content(name):
    with pytest.raises(InvalidInput, match=name):
        media_type(name, REFUSED[name])


def test_task_holds_twenty_files_and_a_hundred_megabytes():
    def held(count, size):
        return [Attachment(id=1, task_id=1, name="a", media_type="", size=size)] * count

    check_room(1, held(19, 5 * MB), "last.png", 5 * MB)
    with pytest.raises(Conflict, match="20 files"):
        check_room(1, held(20, 1), "one more.png", 1)
    with pytest.raises(Conflict, match="100 MB"):
        check_room(1, held(10, 10 * MB), "one more.png", 1)


def test_new_task_has_the_same_room():
    def files(count, size):
        return [NewFile(name="a.txt", content=bytes(size))] * count

    last = NewFile(name="last.txt", content=b"a")

    check_together(files(20, 5 * MB))
    for full in files(20, 1), files(10, 10 * MB):
        with pytest.raises(InvalidInput, match=r"'last\.txt' does not fit"):
            check_together([*full, last])
