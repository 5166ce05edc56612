"""The files on which a set-up's result depends, and the commands that read no others."""

import posixpath
import re
import shlex
from collections.abc import Collection, Sequence
from fnmatch import translate

_MANIFESTS = """
    *.lock *.lockb *-lock.* *.patch *.prisma
    .npmrc .yarnrc* .pnpmfile.* .nvmrc .node-version .python-version .tool-versions mise.toml
    package.json npm-shrinkwrap.json pnpm-workspace.yaml bunfig.toml bower.json composer.json
    pyproject.toml setup.py setup.cfg Pipfile environment.y*ml pixi.toml
    uv.toml poetry.toml pdm.toml hatch.toml
    *requirements*.txt *requirements*.in *constraints*.txt
    Gemfile *.gemspec Podfile go.mod go.sum Cargo.toml mix.exs
""".split()  # noqa: SIM905
_IS_MANIFEST = re.compile("|".join(map(translate, _MANIFESTS)))
# Read for a package's description, or by git. What they say changes nothing that is installed.
_DESCRIBES = re.compile(
    r"(?i)(.*/)?((readme|licen[cs]e|copying|notice|authors)([-_][\w-]+)?(\.(md|rst|txt))?"
    r"|\.git(ignore|attributes|modules))"
)
_IN_THEIR_FOLDER = re.compile(r"(.*/)?(requirements/[^/]+|\.yarn/.+)")

_FOR_PYTHON = r"""
    uv\ (sync|venv|pip\ (install|sync)) | (poetry|pdm|pipenv)\ (install|sync)
    | python[\d.]*\ -m\ venv | \S+/bin/(pip3?|python3?\ -m\ pip)\ install
"""
_INSTALLS = re.compile(
    rf"""(\w+=\S*\ )*
    ( (npm\ (ci|install|i) | pnpm\ (install|i) | (yarn|bun)\ install | {_FOR_PYTHON})(\ .*)?
    | yarn(\ -.*)? | cd\ \S+ | echo\ \*\ >\ \S+/\.gitignore )""",
    re.VERBOSE,
)
_LEAVES_THE_CHECKOUT = re.compile(r"-g|--(global|system|user|active)|(.*=)?([/~]|\.\.).*")
_NEEDS_A_VENV = re.compile(r"\b(pip3?|uv|poetry|pdm|pipenv|hatch|venv)\b")


def inputs_among(paths: Collection[str], setup: str) -> list[str]:
    """The manifests, the lock files, and the files that the command names."""
    named = {posixpath.basename(word) for word in re.findall(r"[\w./+-]+", setup)}
    named |= {"Makefile", "GNUmakefile"} if "make" in named else set()
    return [
        path
        for path in paths
        if (name := posixpath.basename(path)) in named
        or _IS_MANIFEST.fullmatch(name)
        or _IN_THEIR_FOLDER.fullmatch(path)
    ]


def sources_among(read: Collection[str], setup: str) -> list[str]:
    """Of the files that a set-up has read, those that are neither inputs nor descriptions."""
    inputs = {*inputs_among(read, setup)}
    return [path for path in read if path not in inputs and not _DESCRIBES.fullmatch(path)]


def names_in_an_install(paths: Collection[str]) -> set[str]:
    """An editable install may list its outermost packages, and fails without its readme."""
    tops = [posixpath.dirname(p) for p in paths if posixpath.basename(p) == "pyproject.toml"]
    starts = [posixpath.join(top, inner) for top in {"", *tops} for inner in ("", "src/")]
    return {*filter(_DESCRIBES.fullmatch, paths)} | {
        start + path.removeprefix(start).partition("/")[0]
        for path in paths
        if path.endswith(".py")
        for start in starts
        if path.startswith(start)
    }


def is_for_python(setup: str) -> bool:
    return _NEEDS_A_VENV.search(setup) is not None


def only_installs(setup: str) -> bool:
    """Whether all that it does is to have known package managers install into the checkout."""
    try:
        commands = _commands(setup)
    except ValueError:
        return False
    return not re.search(r"[$`|<]", setup) and all(
        _INSTALLS.fullmatch(" ".join(words)) and not any(map(_LEAVES_THE_CHECKOUT.fullmatch, words))
        for words in commands
    )


def _commands(setup: str) -> list[Sequence[str]]:
    lexer = shlex.shlex(setup.replace("\\\n", " "), posix=True, punctuation_chars="();&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    commands: list[list[str]] = [[]]
    for word in lexer:
        if word.strip("();&\n"):
            commands[-1].append(word)
        else:
            commands.append([])
    return [words for words in commands if words]
