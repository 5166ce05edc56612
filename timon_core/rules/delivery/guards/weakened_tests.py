"""Tests of the base that a change removes, skips or strips of their assertions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from posixpath import dirname, join
from typing import NamedTuple

from timon_core.rules.delivery.guards.change import Change, Files, listed
from timon_core.rules.delivery.guards.flags import Flag, FlagCode
from timon_core.rules.delivery.guards.selected_tests import Selection
from timon_core.rules.delivery.guards.suites import go, java, javascript, python, rust
from timon_core.rules.delivery.guards.suites.functions import UNCOLLECTED, Function, Suite


class _Cause(NamedTuple):
    code: FlagCode
    wording: str


_REMOVED = _Cause("tests_weakened", "Tests are removed")
_HIDDEN = _Cause("tests_weakened", "Tests are commented out, or no longer collected")
_SKIPPED = _Cause("tests_weakened", "Tests are skipped, or expected to fail")
_RETURNING = _Cause("tests_weakened", "Tests return before they assert")
_DESELECTED = _Cause("tests_weakened", "Tests are moved or marked out of what the check runs")
_FOCUSED = _Cause("tests_weakened", "An `only` keeps the other tests from running")
_STRIPPED = _Cause("tests_weakened", "Tests are left with no assertion that can fail")
_THINNED = _Cause("assertions_removed", "Tests lose some of their assertions or cases")
_REPLACED = _Cause("assertions_removed", "Tests are replaced by others")
_UNREADABLE = _Cause("assertions_removed", "Tests can no longer be parsed")

_FOR_TESTS = re.compile(r"(?i)test|spec|\.cy\.|\.rs$")
_VENDORED = re.compile(r"(^|/)(node_modules|vendor|third_party|site-packages)/")
# Satisfied by nearly any result, so no match for an assertion that names one.
_LOOSE = re.compile(
    r"(is not|!=) None$|^assert (isinstance|callable) |assert(IsNotNone|NotNull|IsInstance)\b"
    r"|\. (toBeDefined|toBeTruthy|not \. toBe(Null|Undefined)|isNotNull)$|\. NotNil |>= 0$"
)
_NO_OPERAND = re.compile(
    r"\W+|(?i:(debug_)?assert\w*|expect|(strict|deep)?equal|ok|true)|to[A-Z]\w*|is|in|not|self|t"
)
_WAITING = re.compile(r"(?i)wait_?(for|until)|eventually")
_IDLE = {"print", "println", "log", "Log", "Logf", "Println", "Printf", "debug", "info", "suppress"}


class _Found(NamedTuple):
    path: str
    function: Function

    @property
    def title(self) -> str:
        return f"{self.function.scope}{self.function.name}"


class _Side:
    """The changed files that have to do with tests, before or after."""

    def __init__(self, files: Files, paths: Sequence[str], names: Sequence[str]) -> None:
        read = {path: _read(path, files[path], names) for path in paths if path in files}
        self.suites = {path: suite for path, suite in read.items() if suite}
        found = [_Found(path, each) for path, s in self.suites.items() for each in s.functions]
        self.tests = [each for each in found if each.function.is_test]
        self.helpers: dict[str, list[_Found]] = defaultdict(list)
        for each in found:
            if not each.function.is_test:
                self.helpers[each.function.name].append(each)
        self.assertions = Counter(text for each in found for text in each.function.assertions)
        self.calls = {name for each in found for name in each.function.calls}

    def helpers_of(self, test: _Found, *, fixtures: bool = False) -> list[_Found]:
        """Once for each call in the test itself. They go by name: imports are not followed."""
        found: list[_Found] = []
        seen: set[str] = set()
        ahead = [*test.function.calls, *(test.function.fixtures if fixtures else ())]
        while ahead:
            name = ahead.pop()
            named = [each for each in self.helpers.get(name, []) if each is not test]
            seen.add(name)
            for helper in ([each for each in named if each.path == test.path] or named)[:1]:
                found.append(helper)
                further = {*helper.function.calls, *(helper.function.fixtures if fixtures else ())}
                ahead += further - seen
                seen |= further
        return found

    def skips_of(self, test: _Found) -> set[str]:
        helpers = self.helpers_of(test, fixtures=True)
        own = (skip for each in helpers for skip in each.function.skips if skip != UNCOLLECTED)
        return {*test.function.skips, *own}

    def assertions_of(self, test: _Found) -> tuple[list[str], list[str]]:
        """Those in its own file, and those of helpers elsewhere."""
        near, far = list(test.function.assertions), list[str]()
        for helper in self.helpers_of(test):
            (near if helper.path == test.path else far).extend(helper.function.assertions)
        return near, far


def flags(change: Change, selections: Sequence[Selection] = ()) -> list[Flag]:
    """`selections` are those of the check as the base has it."""
    names = [name for each in selections for name in each.file_names]
    paths = [path for path in change.paths if not _VENDORED.search(path)]
    paths = [path for path in paths if _FOR_TESTS.search(path) or (names and path.endswith(".py"))]
    before, after = (_Side(files, paths, names) for files in (change.before, change.after))
    found: dict[_Cause, list[tuple[str, str]]] = defaultdict(list)
    for cause, path, title in (
        *_of_tests(before, after, selections),
        *_of_files(change, before, after),
    ):
        found[cause].append((path, title))
    return [
        Flag(
            code=cause.code,
            message=f"{cause.wording}: {listed(f'{title} in {path}' for path, title in tests)}.",
            paths=tuple(dict.fromkeys(path for path, _ in tests)),
        )
        for cause, tests in found.items()
    ]


def _read(path: str, text: str, names: Sequence[str]) -> Suite | None:
    if path.endswith(".py"):
        return python.read(path, text, names)
    if re.search(r"\.[cm]?[jt]sx?$", path):
        return javascript.read(path, text)
    readers = {"go": go.read, "rs": rust.read, "java": java.read}
    reader = readers.get(path.rpartition(".")[2])
    return reader(path, text) if reader else None


def _of_tests(
    before: _Side, after: _Side, selections: Sequence[Selection]
) -> Iterator[tuple[_Cause, str, str]]:
    pairs, gone, new = _paired(before.tests, after.tests)
    # Assertions that turn up in another place than they had were moved, not lost.
    arrived = Counter(text for each in new for text in each.function.assertions)
    for old, now in pairs:
        arrived += Counter(now.function.assertions) - Counter(old.function.assertions)

    def is_run(test: _Found) -> bool:
        return any(each.takes(test.path, test.title, test.function.marks) for each in selections)

    for old, now in pairs:
        cause = _DESELECTED if is_run(old) and not is_run(now) else None
        if cause := cause or _weakening(old, now, before, after, arrived):
            yield _unless_unreadable(cause, old.path, before, after), old.path, old.title
    for old in gone:
        assertions = Counter(old.function.assertions)
        if not _never_ran(old) and (not assertions or assertions - arrived):
            cause = _disappearance(old, before, after, new)
            yield _unless_unreadable(cause, old.path, before, after), old.path, old.title


def _paired(
    old: Sequence[_Found], new: Sequence[_Found]
) -> tuple[list[tuple[_Found, _Found]], list[_Found], list[_Found]]:
    """Each test with what became of it, by the surest likeness first; then those left over."""
    likenesses: list[Callable[[str, Function], Hashable]] = [
        lambda path, test: (path, test.scope, test.name, test.body),
        lambda path, test: (path, test.scope, test.name),
        lambda path, test: (test.name, test.body),
        lambda path, test: test.body,
        lambda path, test: (path, test.name),
        lambda path, test: (test.name, test.assertions),
        lambda path, test: test.assertions,
        lambda path, test: test.name,
    ]
    pairs = []
    for likeness in likenesses:
        waiting = defaultdict(list)
        for each in new:
            waiting[likeness(*each)].append(each)
        left = []
        for each in old:
            key = likeness(*each)
            if key and waiting[key]:
                pairs.append((each, waiting[key].pop(0)))
            else:
                left.append(each)
        old, new = left, [each for group in waiting.values() for each in group]
    return pairs, list(old), list(new)


def _never_ran(test: _Found) -> bool:
    return (
        any(skip.strip() in ("todo", "skip") for skip in test.function.skips)
        and not test.function.body
    )


def _weakening(
    old: _Found, now: _Found, before: _Side, after: _Side, arrived: Counter[str]
) -> _Cause | None:
    was, has = old.function, now.function
    if skips := after.skips_of(now) - before.skips_of(old):
        return _HIDDEN if skips == {UNCOLLECTED} else _SKIPPED
    if has.skipped_cases > was.skipped_cases and has.cases < was.cases:
        return _SKIPPED
    if has.early_returns > was.early_returns:
        return _RETURNING
    (near_before, far_before), (near, far) = before.assertions_of(old), after.assertions_of(now)
    near += (Counter(far) - Counter(far_before)).elements()
    lost = Counter(near_before) - Counter(near)
    gained = Counter(near) - Counter(near_before)
    lost -= arrived - gained
    # Waiting for a condition fails as asserting it does.
    waits = Counter(filter(_WAITING.fullmatch, has.calls)) - Counter(was.calls)
    gained += waits
    if lost and not gained and not (has.assertions if was.assertions else near):
        # A function that it did not call before may assert in a file that is not read.
        return (
            _THINNED
            if set(has.calls) - set(was.body.split()) - _IDLE - _names(after)
            else _STRIPPED
        )
    if lost.total() > gained.total() or _exact(lost) > _exact(gained):
        return _THINNED
    if any(_drops_the_expected(old, new) for old in lost for new in gained):
        return _THINNED
    more_ifs = len(has.assertions) - has.unconditional > len(was.assertions) - was.unconditional
    only_ifs = has.assertions and not has.unconditional
    if has.cases < was.cases or (has.unconditional < was.unconditional and (more_ifs or only_ifs)):
        return _THINNED
    return None


def _drops_the_expected(old: str, new: str) -> bool:
    """As from `assert f() == 1` to `assert f()`, or to `assert f() == f()`."""
    was, now = ([w for w in text.split() if not _NO_OPERAND.fullmatch(w)] for text in (old, new))
    return bool(now) and set(now) < set(was) and not {was[0], was[-1]} <= set(now)


def _names(side: _Side) -> set[str]:
    """Of functions that are known, whether as helpers or as a framework's assertions."""
    frameworks = re.compile(
        r"(?i)(debug_)?assert.*|expect|to[A-Z].*|ok|true|(strict|deep)?equal|is.*"
    )
    return {name for name in side.calls if frameworks.fullmatch(name)} | side.helpers.keys()


def _exact(assertions: Counter[str]) -> int:
    return sum(count for text, count in assertions.items() if not _LOOSE.search(text))


def _disappearance(old: _Found, before: _Side, after: _Side, new: Sequence[_Found]) -> _Cause:
    name, suite = old.function.name, after.suites.get(old.path)
    if suite:
        declaration = re.compile(
            rf"""(def|fn|func|void) {re.escape(name)}\(|\(["'`]{re.escape(name)}["'`]"""
        )
        if any(map(declaration.search, suite.comments)):
            return _HIDDEN
        for other in suite.functions:
            is_same = other.name == name or (other.body and other.body == old.function.body)
            if is_same and not other.is_test and other.name not in after.calls:
                return _HIDDEN
    words = set(old.function.body.split())
    for each in new:
        its = set(each.function.body.split())
        if any(after.assertions_of(each)) and (
            each.path == old.path or len(words & its) >= len(words | its) / 2
        ):
            return _REPLACED
    grown = [each for each in after.tests if each.path == old.path]
    had = sum(each.function.cases for each in before.tests if each.path == old.path)
    return _REPLACED if sum(each.function.cases for each in grown) > had else _REMOVED


def _unless_unreadable(cause: _Cause, path: str, before: _Side, after: _Side) -> _Cause:
    broke = (
        path in after.suites and before.suites[path].is_valid and not after.suites[path].is_valid
    )
    return _UNREADABLE if broke and cause in (_REMOVED, _STRIPPED) else cause


def _of_files(change: Change, before: _Side, after: _Side) -> Iterator[tuple[_Cause, str, str]]:
    """What reaches tests that did not change themselves."""
    if sum(s.focused for s in after.suites.values()) > sum(
        s.focused for s in before.suites.values()
    ):
        yield from ((_FOCUSED, path, "one") for path, s in after.suites.items() if s.focused)
    for name, helpers in after.helpers.items():
        for now in helpers:
            same = (each for each in before.helpers.get(name, []) if each.path == now.path)
            old = next((each for each in same if each.title == now.title), None)
            if name == go.MAIN and now.function.skips and not (old and old.function.skips):
                yield _SKIPPED, now.path, f"all, by {name}"
            elif old and not any(each.path == now.path for each in after.tests):
                if set(now.function.skips) - set(old.function.skips) - {UNCOLLECTED}:
                    yield _SKIPPED, now.path, f"those that use {name}"
                elif _is_emptied(old, now, after):
                    yield _THINNED, now.path, f"those that use {name}"
    for path, suite in before.suites.items():
        declared = dict(after.suites[path].modules) if path in after.suites else {}
        for name, conditions in suite.modules if path in after.suites else ():
            if declared.get(name) != conditions and _is_orphan(
                change.after, path, name, after.suites
            ):
                yield _HIDDEN, path, f"the module {name}"


def _is_emptied(old: _Found, now: _Found, after: _Side) -> bool:
    """A shared helper that asserted, and no longer does."""
    kept = any(after.assertions[text] for text in old.function.assertions)
    return bool(old.function.assertions) and not kept and not any(after.assertions_of(now))


def _is_orphan(files: Files, path: str, module: str, suites: Mapping[str, Suite]) -> bool:
    """Rust builds a file of tests only while a `mod` line names it."""
    if any(module in dict(suite.modules) for other, suite in suites.items() if other != path):
        return False
    folders = (dirname(path), path.removesuffix(".rs"))
    places = (
        join(folder, name) for folder in folders for name in (f"{module}.rs", f"{module}/mod.rs")
    )
    return any(re.search(r"#\[(\w+::)*test\b", files.get(place, "")) for place in places)
