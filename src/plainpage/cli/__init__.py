"""The `plainpage` command."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from plainpage.errors import InvalidSetting, PageError

_COMMANDS = ("serve", "mcp", "batch", "map", "crawl", "archive", "provider")


def main() -> None:
    # Our matrices are tiny. Starting BLAS's threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Collecting every module on the way out would only delay the exit.
    arguments = sys.argv[1:]
    name = arguments.pop(0) if arguments and arguments[0] in _COMMANDS else "page"
    if name == "page":
        gc.disable()  # One page leaves no garbage worth the search.
    command = import_module(f"plainpage.cli.{name}").command
    # The service reports as z402's does, since operators' scripts read it.
    speaker = "markdown" if name == "serve" else "plainpage"
    try:
        program = "plainpage" if name == "page" else f"plainpage {name}"
        command.main(arguments, program, standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(speaker, error.format_message(), error.exit_code)
    except PageError as error:
        _fail(
            speaker,
            str(error) if isinstance(error, InvalidSetting) else f"{error.code}: {error}",
            1,
        )
    except click.Abort:
        sys.exit(130)


def _fail(speaker: str, message: str, status: int) -> None:
    click.echo(f"{speaker}: {' '.join(message.split())}", err=True)
    sys.exit(status)
