"""Reading a check's command and a tree's manifests for ways into another checkout."""

import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

_OWN_FILE_SYSTEM = ("docker", "podman", "ssh")
_WRITING = (">", ">>", ">&", ">|", "&>", "&>>")
_SHELLS = ("sh", "bash", "dash", "zsh")
_RECIPES = {
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_QUOTED = r"""["'](/[^"'\n]*)["']"""
_PATHS_IN_MANIFEST = {
    "go.mod": r"""=>[ \t]*(?:"(/[^"\n]*)"|(/\S*))""",
    "go.work": r"""(?m)(?:=>|^[ \t]*use\b[ \t]*\(?|^)[ \t]*(?:"(/[^"\n]*)"|(/[^\s)]*))""",
    "Cargo.toml": rf"\bpath[ \t]*=[ \t]*{_QUOTED}",
    ".cargo/config.toml": rf"\bpaths?[ \t]*=[\s\[]*{_QUOTED}",
    "Gemfile": rf"\bpath(?::|[ \t]*=>)?[ \t]*{_QUOTED}",
}
_OWN_FOLDER = re.compile(
    r"(dirname|readlink|realpath)\b.*\$\{?0|\$\{0[%:]|BASH_SOURCE"
    r"|__(file|FILE|dir)__|__dirname|import\.meta\.(url|dirname)"
)
MANIFESTS = tuple(_PATHS_IN_MANIFEST)


class Named(NamedTuple):
    path: str
    entered: bool = False  # As by `cd`: whatever is there is what the check works on.


def commands(script: str) -> list[list[str]]:
    """The words of each simple command, those given to `sh -c` included."""
    found: list[list[str]] = []
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        found.append([])
        try:
            words = list(lexer)
        except ValueError:  # A quotation that goes on in the next line.
            words = line.split()
        for word in words:
            if word and set(word) <= set(";&|()"):
                found.append([])
            else:
                found[-1].append(word)
    inner = [
        words[at + 2]
        for words in found
        for at in range(len(words) - 2)
        if _name(words[at]) in _SHELLS and re.fullmatch(r"-\w*c", words[at + 1])
        if _name(words[0]) not in _OWN_FILE_SYSTEM
    ]
    return [*filter(None, found), *(words for each in inner for words in commands(each))]


def paths_named(script: str, user_home: str) -> Iterator[Named]:
    """The absolute paths that a script reads or enters."""
    for words in commands(script):
        words = [
            re.sub(r"(^|[=:])(~|\$HOME|\$\{HOME\})/", lambda m: f"{m[1]}{user_home}/", word)
            for word in words
        ]
        program = _name(words[0])
        for before, word in zip(["", *words], words, strict=False):
            if program in _OWN_FILE_SYSTEM:
                pieces = word.split(":")[:1] if before in ("-v", "--volume") else []
            elif program in ("git", "echo") or before in _WRITING:
                pieces = []
            else:
                pieces = [word, *re.split(r"[=:,'\"]|^-[A-Za-z](?=/)", word)]
            entered = before.lstrip("@") in ("cd", "pushd", "-C")
            yield from (Named(each, entered) for each in dict.fromkeys(pieces) if each[:1] == "/")


def files_run(script: str) -> list[str]:
    """The files, from the project's folder, in which a script may have more of its commands."""
    words = [word for command in commands(script) for word in command]
    recipes = [file for word in words for file in _RECIPES.get(_name(word), ())]
    return [*recipes, *(word for word in words if not word.startswith(("/", "-")))]


def programs(script: str) -> list[str]:
    """The first word of each command, after its variables."""
    starts = ([word for word in words if not re.match(r"\w+=", word)] for words in commands(script))
    return [words[0] for words in starts if words]


def is_shell_script(name: str, text: str) -> bool:
    first = text.partition("\n")[0]
    return name.lower().endswith((".sh", "makefile", "justfile")) or (
        first.startswith("#!") and "sh" in first
    )


def finds_its_own_folder(name: str, text: str) -> bool:
    """Such a script works on the checkout that it lies in, wherever it is started."""
    is_script = text.startswith("#!") or name.endswith((".sh", ".py", ".js", ".mjs", ".ts", ".rb"))
    return is_script and bool(_OWN_FOLDER.search(text))


def bare_programs(script: str) -> Iterator[str]:
    """The programs that a script starts in such a way that Python gets no PYTHONPATH of Timon's."""
    dropped = False  # For the rest of the script.
    for words in commands(script):
        line = " ".join(words)
        replaced = any(re.match(r"PYTHONPATH=(?!.*\$\{?PYTHONPATH)", word) for word in words)
        if words[0] in ("export", "unset"):
            dropped |= replaced or (words[0] == "unset" and "PYTHONPATH" in words)
            continue
        emptied = re.search(r"\benv (-i?|--ignore-environment|(-u ?|--unset=)PYTHONPATH) ", line)
        for at, word in enumerate(words):
            if re.fullmatch(r"(python|pypy)[\d.]*t?", _name(word)):
                if dropped or replaced or emptied or _is_isolated(words[at + 1 :]):
                    yield word
                break
        else:
            run = [word for word in words if not re.match(r"\w+=|-|env$|exec$|PYTHONPATH$", word)]
            yield from run[:1] if dropped or replaced or emptied else ()


def _is_isolated(arguments: Sequence[str]) -> bool:
    options = re.match(
        r"(?:-[XW] ?\S+ |-[abd-ln-zA-V]+ )*(?:-[abd-ln-zA-V]+)?", " ".join(arguments)
    )
    letters = re.sub(r"-[XW] ?\S+", "", options[0] if options else "")
    return bool(set(letters) & set("IE")) and "S" not in letters


def paths_in_manifest(path: str, text: str) -> list[str]:
    """The absolute paths from which a Go, Cargo or Bundler manifest takes code."""
    code = re.sub(r"(?m)^[ \t]*(#|//).*", "", text)
    return [
        match[match.lastindex or 0]
        for name, pattern in _PATHS_IN_MANIFEST.items()
        if fnmatchcase(f"/{path}", f"*/{name}")
        for match in re.finditer(pattern, code)
    ]


def _name(word: str) -> str:
    return PurePosixPath(word).name
