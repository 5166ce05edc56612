"""The set-up and check in Go, Rust, Java and Ruby, whose tools leave little to choose."""

import re
import shlex

from timon_core.rules.team.guesses.folder import Folder, Recipe


def go(folder: Folder) -> Recipe | None:
    if (source := folder.first("go.work", "go.mod")) is None:
        return None
    # `./...` stops at the edge of a module.
    listed = re.sub(r"//.*", "", folder.text("go.work"))
    used = " ".join(map("".join, re.findall(r"(?m)^\s*use\s*(?:\(([^)]*)\)|(.+))", listed)))
    named = re.findall(r'"[^"]*"|\S+', used)
    modules = [each.strip('"').removeprefix("./").rstrip("/") for each in named] or ["."]
    packages = ["./..." if each == "." else f"./{each}/..." for each in modules]
    inner = [] if named else _inner_modules(folder)
    steps = [f"(cd {shlex.quote(f'./{each}')} && go test ./...)" for each in inner]
    return Recipe(
        setup=None if "vendor/modules.txt" in folder else "go mod download",
        setup_from=source,
        check=" && ".join([f"go test {shlex.join(packages)}", *steps]),
        check_from=source,
        programs=("go",),
    )


def _inner_modules(folder: Folder) -> list[str]:
    """Those with tests, outside the folders that Go itself passes over."""
    found = (path.removesuffix("/go.mod") for path in folder.paths if path.endswith("/go.mod"))
    return [
        each
        for each in found
        if not re.search(r"(^|/)([._]|(testdata|vendor)(/|$))", each)
        and any(path.endswith("_test.go") for path in folder.below(each).paths)
    ]


def rust(folder: Folder) -> Recipe | None:
    if "Cargo.toml" not in folder:
        return None
    is_locked = any("Cargo.lock" in each for each in folder.upwards())
    return Recipe(
        setup="cargo fetch --locked" if is_locked else "cargo fetch",
        setup_from="Cargo.lock" if is_locked else "Cargo.toml",
        check="cargo test" + " --workspace" * ("workspace" in folder.toml("Cargo.toml")),
        check_from="Cargo.toml",
        programs=("cargo",),
    )


def java(folder: Folder) -> Recipe | None:
    """Both tools fetch what they need as they go. `sh`, since a wrapper often lacks its mode."""
    gradle = ("settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle")
    if source := folder.first("pom.xml"):
        program, wrapper, words = "mvn", "mvnw", "--batch-mode test"
    elif source := folder.first(*gradle):
        program, wrapper, words = "gradle", "gradlew", "--no-daemon test"
    else:
        return None
    if wrapper in folder:
        return Recipe(check=f"sh {wrapper} {words}", check_from=source, programs=("java",))
    return Recipe(check=f"{program} {words}", check_from=source, programs=(program,))


def ruby(folder: Folder) -> Recipe | None:
    if "Gemfile" not in folder:
        return None
    check = source = None
    if any(path.endswith("_spec.rb") for path in folder.below("spec").paths):
        check, source = "bundle exec rspec", "the files in spec/"
    elif "bin/rails" in folder and folder.below("test").paths:
        check, source = "bundle exec rails test", "bin/rails"
    elif re.search(r"TestTask|task\W+test\b", folder.text("Rakefile")):
        check, source = "bundle exec rake test", "Rakefile"
    # Into the checkout, since a confined set-up can write to no other place that lasts.
    steps = ["bundle config set --local path .bundle/gems", "bundle install"]
    steps += [] if folder.ignores(".bundle/config") else ["echo '*' > .bundle/.gitignore"]
    return Recipe(
        setup=" && ".join(steps),
        setup_from=folder.first("Gemfile.lock") or "Gemfile",
        check=check,
        check_from=source or "",
        runner="bundle exec ",
        programs=("bundle",),
    )
