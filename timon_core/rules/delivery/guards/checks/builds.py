"""Cargo, Go, Maven and Gradle: the parts of a build's files that choose or excuse tests."""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import TYPE_CHECKING

from timon_core.rules.delivery.guards.checks import documents, settings
from timon_core.rules.delivery.guards.checks.steps import (
    Part,
    Run,
    Site,
    Steps,
    Words,
    operands,
    part_of,
    value,
    values,
)
from timon_core.rules.delivery.guards.selected_tests import Selection

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CARGO = (
    r"^(lib|bin\..+|test\..+)\.(test|doctest|harness|required-features)$|^package\.auto(tests|lib)$"
    r"|^workspace\.(members|default-members|exclude)$|^profile\.(test|dev)\.debug-assertions$"
)
_SUREFIRE = re.compile(
    r"skip\w*|test|(ex|in)cludes(File)?|groups|excludedGroups|testFailureIgnore|phase|suiteXmlFiles"
    r"|test(Source|Classes)Directory|test(Ex|In)cludes|rerunFailingTestsCount"
)
_MAVEN_PROPERTY = re.compile(
    r"skip(Tests|ITs)|maven\.test\..*|test|groups|excludedGroups|(surefire|failsafe)\.(?!.*version).*"
)
_GRADLE_TEST = re.compile(r"\b(test|check|Test|\w+Test)\b")
_GRADLE_SETTING = re.compile(
    r"\b((ex|in)clude\w*|enabled|isEnabled|setEnabled|onlyIf|(set)?[iI]gnoreFailures|useJUnit\w*"
    r"|useTestNG|dryRun|testClassesDirs|(setS|s)rcDirs|failOnNo\w+|actions)\b"
)


def cargo(site: Site, arguments: Words) -> Steps:
    site = site.at(dirname(value(arguments, "--manifest-path") or ""))
    for path in sorted({*site.below("Cargo.toml"), *site.upward("Cargo.toml")}):
        found = dict(documents.read(path, site.files.get(path, "")))
        for kind in ("test", "bin"):  # A new target takes nothing away.
            targets = found.get(kind) if isinstance(found.get(kind), list) else []
            found[kind] = [each for each in targets or [] if _was_target(site, path, each)]
        yield from settings.parts(path, found, _CARGO, [path], "")
    verb = "".join([each for each in operands(arguments) if not each.startswith("+")][:1])
    for path in site.upward(".cargo/config.toml", ".cargo/config", ".config/nextest.toml"):
        found = documents.read(path, site.files.get(path, ""))
        keys = rf"\.(runner|default-filter|rustc(-wrapper)?|rustdoc)$|^alias\.{re.escape(verb)}$"
        yield from settings.parts(path, found, keys, [path], "")
        if alias := documents.words(documents.table(found, "alias").get(verb)):
            yield Run(("cargo", *alias), site.folder)


def _was_target(site: Site, manifest: str, target: object) -> bool:
    name = str(documents.table(target).get("name"))
    crate = site._replace(folder=dirname(manifest))
    files = (f"tests/{name}.rs", f"tests/{name}/main.rs", str(documents.table(target).get("path")))
    return f'"{name}"' in site.base.get(manifest, "") or any(
        crate.path(f) in site.base for f in files
    )


def go(site: Site, arguments: Words) -> Steps:
    site = site.at(value(arguments, "-C"))
    for path in site.below("go.mod", new=True):
        folder = dirname(path)
        ignored = re.findall(r"(?m)^ignore\s+(\([^)]*\)|.*)", site.files[path])
        yield part_of(path, "what is ignored", [each.split() for each in ignored])
        # `./...` does not enter another module.
        tests = (each for each in site.base if each.endswith("_test.go"))
        if folder != site.folder and any(each.startswith(f"{folder}/") for each in tests):
            yield Part(f"the module in {folder}", [path], True)
    if work := site.nearest("go.work"):
        used = re.findall(r"(?m)^\s*(?:use\s+)?(\.\S*)", site.files[work])
        yield Part(f"the modules of {work}", [work], used, "grow")
    packages = [each for each in operands(arguments) if each.startswith(".")]
    if arguments[:1] == ("test",) and packages:
        yield Selection(
            ending=".go", roots=[site.path(each.removesuffix("...")) for each in packages]
        )


def maven(site: Site, arguments: Words) -> Steps:
    from xml.etree import ElementTree

    site = site.at((value(arguments, "-f", "--file") or "").removesuffix("pom.xml"))
    excluded = values(arguments, "-DexcludedGroups")
    for path in site.below("pom.xml"):
        try:
            project = ElementTree.fromstring(site.files[path].strip())
        except (ElementTree.ParseError, ValueError):
            yield site.whole(path)
            continue
        for each in project.iter():
            each.tag = each.tag.rpartition("}")[2]
        yield Part(
            f"the modules of {path}", [path], [_text(e) for e in project.iter("module")], "grow"
        )
        found = list(_surefire(project))
        yield part_of(path, "the settings of the tests", sorted(found))
        excluded += (text for tag, text in found if tag == "excludedGroups")
    for path in site.upward(".mvn/maven.config", ".mvn/jvm.config"):
        options = [
            word
            for word in site.files.get(path, "").split()
            if re.search(r"(?i)test|skip|fail|groups|^-(fn|pl|P)", word)
        ]
        yield part_of(path, "the options", options)
    yield Selection(ending=".java", without_marks=documents.words(excluded))


def _surefire(project: "Element") -> Iterator[tuple[str, str]]:
    properties = {each.tag: _text(each) for group in project.iter("properties") for each in group}
    yield from (each for each in properties.items() if _MAVEN_PROPERTY.fullmatch(each[0]))
    yield from ((each.tag, _text(each)) for each in project.iterfind("build/testSourceDirectory"))
    for plugin in project.iter("plugin"):
        name = plugin.findtext("artifactId") or ""
        for each in plugin.iter():
            is_for_tests = re.search("surefire|failsafe", name) or each.tag.startswith("testExcl")
            if is_for_tests and _SUREFIRE.fullmatch(each.tag):
                yield (
                    each.tag,
                    re.sub(r"\$\{(.*?)\}", lambda use: properties.get(use[1], use[0]), _text(each)),
                )


def _text(element: "Element") -> str:
    return " ".join(" ".join(element.itertext()).split())


def gradle(site: Site, arguments: Words) -> Steps:
    site = site.at(value(arguments, "-p", "--project-dir"))
    excluded: list[str] = []
    for path in site.below(
        "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"
    ):
        text = re.sub(r"(?s)(?<!\S)/\*.*?\*/|(?<!\S)//[^\n]*", "", site.files[path]).replace(
            "'", '"'
        )
        lines = list(_test_settings(text))
        yield part_of(path, "the settings of the tests", lines)
        excluded += (
            tag for each in lines if "excludeTags" in each for tag in re.findall(r'"(.*?)"', each)
        )
        included = " ".join(re.findall(r"(?m)^\s*include\b\s*(\([^)]*\)|(?:.*,\s*\n)*.*)", text))
        if "settings" in path.rpartition("/")[2]:
            yield Part(f"the projects of {path}", [path], re.findall(r'"(.*?)"', included), "grow")
    yield Selection(ending=".java", without_marks=excluded)


def _test_settings(text: str) -> Iterator[str]:
    """Statements on, or in the block of, a task for tests. Groovy and Kotlin are alike in this."""
    blocks: list[str] = []
    for statement, end in re.findall(r'((?:"[^"\n]*"|,\s*\n|[^{}\n;])*)([{}\n;]|$)', text):
        statement = " ".join(statement.split())
        around = " ".join([*blocks, statement])
        is_for_tests = _GRADLE_TEST.search(around) and "dependencies" not in around
        if statement and (
            (is_for_tests and _GRADLE_SETTING.search(around)) or "excludedTaskNames" in statement
        ):
            yield statement
        if end == "{":
            blocks.append(statement)
        elif end == "}":
            del blocks[-1:]
