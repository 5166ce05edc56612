"""A mirror of PyPI and npm on loopback, which has the package `tiny`."""

import hashlib
import io
import json
import tarfile
import zipfile

import pytest

from tests.kit.isolation import own_network
from tests.kit.service import Service

WHEEL = "tiny-1-py3-none-any.whl"


def wheel():
    files = {
        "tiny.py": "def main(): print('tiny ran')",
        "tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1",
        "tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "tiny-1.dist-info/entry_points.txt": "[console_scripts]\ntiny = tiny:main",
        "tiny-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarball(manifest):
    text, member = json.dumps(manifest).encode(), tarfile.TarInfo("package/package.json")
    member.size = len(text)
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


@pytest.fixture
def mirror():
    with own_network(), Service() as service:
        packed = tarball(manifest := {"name": "tiny", "version": "1.0.0"})
        dist = {"tarball": f"{service.url}/tiny.tgz", "shasum": hashlib.sha1(packed).hexdigest()}
        versions = {"1.0.0": manifest | {"dist": dist}}
        packument = {"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": versions}
        pages = {
            "/simple/tiny/": ("text/html", f'<a href="/{WHEEL}">{WHEEL}</a>'),
            f"/{WHEEL}": ("application/zip", wheel()),
            "/tiny": ("application/json", json.dumps(packument)),
            "/tiny.tgz": ("application/gzip", packed),
        }

        def answer(request):
            kind, body = pages.get(request.path, ("text/plain", ""))
            request.reply(body, 200 if body else 404, {"Content-Type": kind})

        service.answer = answer
        yield service
