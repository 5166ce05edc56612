"""`timon serve`."""

from timon_cli.parser import Options, Parser


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "--bind",
        metavar="HOST:PORT",
        default="127.0.0.1:3010",
        help="Where to listen. Default: %(default)s.",
    )


def execute(options: Options, *, as_json: bool) -> int:
    from timon_http.server import serve

    return serve(options["bind"])
