"""Timon's API for one confined turn, where no server runs. Its keeper starts this with a socket."""

import sys

from timon_cli.hand_over import hand_over

WORDS = ["\0turn"]  # No command line can hold it.

if __name__ == "__main__":
    if (code := hand_over(WORDS, int(sys.argv[1]))) is None:
        from timon_http import create_app
        from timon_http.children import serve_turn

        code = serve_turn(create_app(), int(sys.argv[1]))
    sys.exit(code)
