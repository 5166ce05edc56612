"""The marker `needs`, for a test that runs a program which the README does not ask for.

    @pytest.mark.needs("git-crypt", "npm")

Such a test is skipped where a program is missing. With `--require-programs` it may not skip.
"""

import os
import shutil
from pathlib import Path

import pytest

from tests.kit.isolation import OUTER_ENVIRONMENT
from timon_core.host.confinement import bubblewrap


def pytest_addoption(parser):
    parser.addoption(
        "--require-programs", action="store_true", help="fail a test marked `needs` if it skips"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """The scrubbed PATH lacks folders such as nvm's, so the test gets those of its programs."""
    if not (names := _needed(item)):
        return (yield)
    outer = os.get_exec_path(item.config.stash[OUTER_ENVIRONMENT])
    if "/usr/bin" in outer:
        outer.append("/usr/sbin")  # Debian keeps nginx there, and off a user's PATH.
    found = [shutil.which(name, path=os.pathsep.join(outer)) for name in names]
    folders = [str(Path(program).parent) for program in found if program]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join([*os.get_exec_path(), *folders]))
        return (yield)


def pytest_runtest_setup(item):
    if lacks := [f"Needs {name}: {lack}." for name in _needed(item) if (lack := _lack(name))]:
        pytest.skip(" ".join(lacks))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    skipped = call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception)
    if skipped and _needed(item) and item.config.option.require_programs:
        report.outcome = "failed"
        report.longrepr = f"--require-programs allows no skip. {call.excinfo.value}"
    return report


def _needed(item):
    return [name for marker in item.iter_markers("needs") for name in marker.args]


def _lack(name):
    if shutil.which(name) is None:
        return "it is not on the PATH"
    lack = bubblewrap.lack() if name == "bwrap" else None
    return lack and lack.reason
