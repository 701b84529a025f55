"""Parses the command line, and turns errors into messages and exit codes."""

import argparse
import json
import os
import sys
from collections.abc import Sequence

import opreg
from opreg.cli import bench, call, check, describe
from opreg.cli.common import Outcome, add_common_options
from opreg.cli.new import command as new
from opreg.errors import OpError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="opreg", description=opreg.__doc__)
    parser.add_argument("--version", action="version", version=f"opreg {opreg.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    modules = (describe, call, new, check, bench)
    for name, summary, configure, run in (c for module in modules for c in module.COMMANDS):
        command = commands.add_parser(name, help=summary, description=summary)
        add_common_options(command)
        configure(command)
        command.set_defaults(run=run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 on success, 1 on a refusal or failure, and 2 on bad usage."""
    options = _parser().parse_args(arguments)
    try:
        outcome: Outcome = options.run(options)
    except (OpError, MemoryError) as error:
        print(f"opreg: {error or 'out of memory'}", file=sys.stderr)
        outcome = Outcome("", {"error": str(error)}, succeeded=False)
    except KeyboardInterrupt:
        return 130
    try:
        if text := json.dumps(outcome.data, indent=2) if options.json else outcome.text:
            print(text, flush=True)
    except BrokenPipeError:
        # The reader has had enough; Python must not try to flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0 if outcome.succeeded else 1
