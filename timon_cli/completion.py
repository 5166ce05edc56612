"""`timon completion`. The script asks Timon at each Tab, so it never goes out of date."""

from timon_cli import command_lists, find_command
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json

# With no candidate, each falls back on the names of files.
_SCRIPTS = {
    "bash": """\
_timon() {
    local IFS=$'\\n' timon=${1/#\\~/$HOME}
    COMPREPLY=($("$timon" completion bash -- "${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null))
}
complete -o default -F _timon timon""",
    "zsh": """\
_timon() {
    compadd -- ${(f)"$(timon completion zsh -- "${(@)words[1,CURRENT]}" 2>/dev/null)"} || _files
}
compdef _timon timon""",
    "fish": """\
function __timon_complete
    set -l current (commandline -ct)
    timon completion fish -- (commandline -opc) "$current" 2>/dev/null | string match '*'
    or __fish_complete_path "$current"
end
complete -c timon -f -a '(__timon_complete)'""",
}


def add_flags(parser: Parser) -> None:
    parser.add_argument("shell", choices=list(_SCRIPTS), help="Your shell.")
    parser.add_argument(
        "line", nargs="*", metavar="WORD", help="For the script: the line so far, after --."
    )


def execute(options: Options, *, as_json: bool) -> int:
    line = options.get("line", [])
    lines = _replies(line[1:]) if line else [_SCRIPTS[options["shell"]]]
    if as_json:
        say_json({"items": lines, "next_cursor": None})
    elif lines:
        say("\n".join(lines))
    return 0


def _replies(words: list[str]) -> list[str]:
    """bash makes each = and : a word of its own, and replaces only what follows it."""
    if words[-1:] in (["="], [":"]):
        words = [*words, ""]
    match words:
        case [*before, head, ":", tail] if not tail.startswith("-"):
            return [word[len(head) + 1 :] for word in _candidates(before, f"{head}:{tail}")]
        case [*before, start]:
            return _candidates(before, start.lstrip("'\""))
    return []


def _candidates(before: list[str], start: str) -> list[str]:
    name, rest = find_command.split([word for word in before if word not in ("--json", "=")])
    if command := find_command.command_named(name):
        words = command.parser.words_after(rest, start)
    else:
        words = [] if rest else command_lists.words_after(name)
    return [word for word in words if word.startswith(start)]
