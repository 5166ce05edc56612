"""The options `--quick` and `--slow` split the suite in two. Without them, all of it runs."""

import pytest

QUICK = (
    "tests/core/backends",
    "tests/core/engine/test_review.py",
    "tests/core/foundation",
    "tests/core/operations",
    "tests/core/rules",
    "tests/test_access.py",
    "tests/test_actions.py",
    "tests/test_docs.py",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the quick part of the suite")
    parser.addoption("--slow", action="store_true", help="all that --quick leaves out")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Scenarios and pages wait a fifth of their time, so one more worker keeps the cores busy."""
    return (yield) + (config.option.slow or config.option.markexpr == "browser")


def pytest_ignore_collect(collection_path, config):
    """What is left out is not even imported."""
    quick = [config.rootpath / each for each in QUICK]
    assert all(path.exists() for path in quick), "QUICK names a path that is gone."
    is_quick = any(map(collection_path.is_relative_to, quick))
    leads_there = any(path.is_relative_to(collection_path) for path in quick)
    if config.option.quick and not (is_quick or leads_there):
        return True
    return True if config.option.slow and is_quick else None
