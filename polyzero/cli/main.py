"""`polyzero COMMAND key=value ...`

A command is a module here with a docstring for its help, a dataclass `Keys` and `run(keys)`. It imports the library
inside `run`, so that `--help` is instant. One that parses for itself has `main(arguments)` instead.
"""

import logging
import os
import sys
from importlib import import_module

import polyzero
from polyzero.cli.keys import describe, parse
from polyzero.cli.output import OutputLost, tolerant_standard_error, watched_standard_output
from polyzero.errors import UserError, clip, suggest

COMMANDS = {
    "games": "list the games, their options and shipped bots",
    "play": "play against a bot, in a browser, a terminal or a chess GUI",
    "new": "write a small working game to edit",
    "check": "test a game file against the contract",
    "train": "learn a game from self-play",
    "compare": "tell which settings of a sweep helped",
    "report": "write a page on a game's balance and depth",
    "tune": "find the options that make the fairest game",
    "arena": "hold a match or a tournament, with ratings",
    "analyze": "show the best moves of positions, or the mistakes in a record",
    "solve": "find exact values",
    "perft": "count move sequences",
    "export": "write a bot as one ONNX file",
    "bench": "measure speed, and where the time goes",
}
#: These finish their work whatever becomes of standard output.
_WRITE_FILES = frozenset({"new", "train", "compare", "report", "tune", "arena", "export"})


def main(arguments: list[str] | None = None) -> None:
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(pool, "1")  # processes are the unit of parallelism, and idle threads spin
    arguments = sys.argv[1:] if arguments is None else arguments
    _log_to_standard_error()
    with tolerant_standard_error():
        try:
            with watched_standard_output(stops_work=_WRITE_FILES.isdisjoint(arguments[:1])):
                _dispatch(arguments)
        except UserError as error:
            print(f"polyzero: {error}", file=sys.stderr)
            sys.exit(2)
        except KeyboardInterrupt:
            sys.exit(130)
        except OutputLost as lost:
            if isinstance(lost.__cause__, BrokenPipeError):  # a reader such as `head` has had enough
                sys.exit(141)
            print(f"polyzero: cannot write to standard output ({lost.__cause__}).", file=sys.stderr)
            sys.exit(2)


def _dispatch(arguments: list[str]) -> None:
    name, *rest = arguments or ["--help"]
    if name == "--version":
        print(f"polyzero {polyzero.__version__}")
    elif name in ("--help", "-h", "help"):
        listing = "\n".join(f"  {command:<9}{summary}" for command, summary in COMMANDS.items())
        print(f"{polyzero.__doc__.splitlines()[0]}\n\nUsage: polyzero COMMAND key=value ...\n\n{listing}")
        print("\n`polyzero COMMAND --help` shows a command's keys and an example.")
    elif name not in COMMANDS:
        raise UserError(f"{clip(name)}: there is no such command. {suggest(name, COMMANDS)}")
    else:
        command = import_module(f"polyzero.cli.{name}")
        if {"--help", "-h"} & set(rest):
            print(f"{command.__doc__}\nKeys:\n{describe(command.Keys)}")
        elif hasattr(command, "main"):
            command.main(rest)
        else:
            command.run(parse(command.Keys, rest))


class _StandardError(logging.Handler):
    """Looks up the stream each time, so that a line appears above a live progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        print(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), file=sys.stderr)


def _log_to_standard_error() -> None:
    log = logging.getLogger("polyzero")
    log.handlers, log.propagate = [_StandardError()], False
    log.setLevel(logging.INFO)
