"""Runs an experiment as polyzero runs a command."""

import sys
from collections.abc import Callable
from typing import Any

from polyzero.cli.keys import describe, parse
from polyzero.errors import UserError


def run_script(summary: str, schema: type, main: Callable[[Any], None]) -> None:
    if {"--help", "-h"} & set(sys.argv):
        print(f"{summary}\nKeys:\n{describe(schema)}")
        return
    try:
        main(parse(schema, sys.argv[1:]))
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
