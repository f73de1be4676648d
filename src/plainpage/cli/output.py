"""Write to a file, a pipe or a terminal, so that none of them garbles the text or obeys it."""

import os
import re
import sys
from pathlib import Path

import click

_TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?<!\r(?=\n))")


def terminal_is_limited() -> bool:
    return sys.stdout.isatty() and sys.stdout.encoding.lower() not in ("utf-8", "utf8")


def emit(text: str, file: Path | None) -> bool:
    """Files and pipes get UTF-8. A terminal gets its own encoding, with entities for the rest.

    False if nobody is reading any more.
    """
    if file is not None and str(file) != "-":
        try:
            file.write_bytes(text.encode())
        except OSError as error:
            raise click.ClickException(f"cannot write {str(file)!r}: {error.strerror}") from None
        return True
    data = text.encode()
    if sys.stdout.isatty():
        data = _TERMINAL_CONTROLS.sub("\ufffd", text).encode(
            sys.stdout.encoding, "xmlcharrefreplace"
        )
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would flush again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    except OSError as error:
        raise click.ClickException(f"cannot write the output: {error.strerror}") from None
    return True
