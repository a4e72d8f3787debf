"""The command line: `python -m countersign draft module:function`."""

import argparse
import contextlib
import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import PydanticUserError

from ._draft import draft
from ._gate import gate_of


def _gated_in(holder: object) -> list[Callable[..., Any]]:
    members = [it.__func__ if isinstance(it, (staticmethod, classmethod)) else it for it in vars(holder).values()]
    found: list[Callable[..., Any]] = [it for it in members if inspect.isfunction(it) and gate_of(it)]
    if inspect.ismodule(holder):
        classes = [it for it in members if inspect.isclass(it) and it.__module__ == holder.__name__]
        found += [method for it in classes for method in _gated_in(it)]
    return found


def _load(reference: str) -> list[Callable[..., Any]]:
    module_name, _, path = reference.partition(":")
    try:
        # What a module prints must not end up in the draft.
        with contextlib.redirect_stdout(sys.stderr):
            module = importlib.import_module(module_name.removesuffix(".py").replace("/", "."))
        named: Any = functools.reduce(getattr, path.split("."), module) if path else module
    except (Exception, SystemExit) as error:
        raise ValueError(f"{reference} cannot be loaded. {type(error).__name__}: {error}") from error
    if inspect.ismodule(named) or inspect.isclass(named):
        if found := _gated_in(named):
            return found
        raise ValueError(f"{reference} has no gated function. Decorate one, or name one as in module:function.")
    if not inspect.isroutine(named):
        raise ValueError(f"{reference} is not a function.")
    return [named]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="countersign-python")
    command = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "draft", help="print a configuration that gates some functions"
    )
    command.add_argument(
        "functions",
        nargs="+",
        metavar="MODULE[:FUNCTION]",
        help="a function or Class.method, or a module or class for all its gated functions",
    )
    command.add_argument("--agent", default="assistant", help="the agent's name (default: %(default)s)")
    options = parser.parse_args(argv)
    # `python -m` looks in the working folder, and a console script does not.
    sys.path.insert(0, os.getcwd())
    try:
        text = draft([function for reference in options.functions for function in _load(reference)], options.agent)
    except (TypeError, ValueError, PydanticUserError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    # The server reads UTF-8, whatever this terminal's encoding is.
    sys.stdout.buffer.write(text.encode())
    return 0


if __name__ == "__main__":
    sys.exit(main())
