"""The entry point: one message and exit status 2 for bad input, never a traceback."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from dicemath import DiceError
from dicemath._cli.arguments import build_parser
from dicemath._cli.commands import COMMANDS
from dicemath.proofs import ProofError

_BAD_INPUT = 2  # the status that argparse gives for bad arguments
_INTERRUPTED = 130  # the shell's convention: 128 plus the number of SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default from `sys.argv`, and return the exit status.

    >>> main(["doubles", "3"])
    3 doubles in a row: 1/216 = 0.00463
    0
    """
    parser = build_parser()
    options, extra = parser.parse_known_args(arguments)
    if extra:
        parser.error(f"{' '.join(extra)} is left over. Put a roll in quotes: '2d6 + 3'.")
    command = COMMANDS[options.command]
    try:
        _write(command(options))
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (DiceError, OSError, ImportError) as error:
        print(f"dicemath: {_explain(error, options)}", file=sys.stderr)
        return _BAD_INPUT
    return 0


def _write(text: str) -> None:
    """Print text, with an escape for any character that the terminal cannot show."""
    encoding = sys.stdout.encoding or "ascii"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
    sys.stdout.flush()


def _explain(error: Exception, options: Namespace) -> str:
    """The library's message, with what it means on the command line."""
    message = str(error)
    could_use_floats = hasattr(options, "float") and not options.float
    if could_use_floats and "dicemath.floats" in message:
        message += " Here, try --float."
    if isinstance(error, ProofError):
        message = f"Not verified. {message}"
    return message
