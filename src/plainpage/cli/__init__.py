"""The `plainpage` command."""

import os
import sys

import click

from plainpage.cli.page import page_command
from plainpage.errors import PageError


def main() -> None:
    # Our matrices are tiny. Starting BLAS's threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        page_command.main(prog_name="plainpage", standalone_mode=False)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except PageError as error:
        _fail(f"{error.code}: {error}", 1)
    except click.Abort:
        sys.exit(130)


def _fail(message: str, status: int) -> None:
    click.echo(f"plainpage: {' '.join(message.split())}", err=True)
    sys.exit(status)
