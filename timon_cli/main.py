"""The entry point. It imports next to nothing until it knows that the command runs here."""

import sys

from timon_cli.hand_over import hand_over

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(argv: "Sequence[str] | None" = None) -> int:
    """Run one command. Gives 0 when done, 1 when refused or failed, and 2 for wrong usage."""
    try:
        if argv is None and (code := hand_over(sys.argv[1:])) is not None:
            return code
        from timon_cli.in_process import run
    except KeyboardInterrupt:
        return 130
    return run(sys.argv[1:], is_whole_process=True) if argv is None else run(list(argv))
