"""Call one of the library's methods with JSON. The parameters are an object on standard input.

The response goes to standard output. So does an error, as {kind, builtin, message}.
"""

import argparse

from hostlib.api import METHODS, call, find_method, load
from hostlib.cli.output import write_json
from hostlib.errors import HostlibError, raised_by
from hostlib.files import parse_json, read_argument


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("method", metavar="METHOD", help=", ".join(METHODS))


def run(args: argparse.Namespace) -> int:
    try:
        parser = load(find_method(args.method).parser)
        with raised_by(args.method):
            params = parse_json(read_argument("-", "the request"), "the request", parser)
        response = call(args.method, params)
    except HostlibError as error:
        write_json(error.to_dict())
        raise
    write_json(response)
    return 0
