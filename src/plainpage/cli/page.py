"""`plainpage URL|FILE|-`: one page."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

import click

import plainpage
from plainpage.cli.flags import HELP, flags_for, setting_flags, take, take_settings
from plainpage.cli.output import emit, terminal_is_limited
from plainpage.media import label_for_file
from plainpage.options import Options
from plainpage.settings import Settings
from plainpage.text import front_matter_of
from plainpage.urls import with_scheme
from plainpage.version import VERSION
from plainpage.views.request import View, show

_HOST = re.compile(
    r"(?:localhost|\[[\w:.]+\]|[^\s/\\.:]+(?:\.[^\s/\\.:]+)+\.?|[\w-]+(?=:\d))(?::\d+)?(?=[/?#]|$)"
)
_BLANK_OR_BOM = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"
_EXAMPLES = """\b
Examples:
  plainpage example.com/guide
  plainpage https://example.com/guide --json
  plainpage saved.html --url https://example.com/guide -o guide.md
  curl -s https://example.com | plainpage - --links text
  plainpage localhost:3000/docs --allow 127.0.0.0/8
  plainpage example.com/manual --view outline
  plainpage example.com/manual --query "how do I reset it?"

Other commands, each with its own --help: serve, mcp, batch, map, crawl, archive, provider.
"""


@click.command(epilog=_EXAMPLES, context_settings=HELP)
@click.argument("source", metavar="URL|FILE|-", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the page and its provenance as JSON.")
@click.option("--front-matter", is_flag=True, help="Put the metadata on top, as YAML.")
@click.option("--explain", is_flag=True, help="Print an HTML view of what is kept and dropped.")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@click.option("--url", "base", metavar="BASE", help="Where a file came from, for absolute links.")
@click.option("--content-type", metavar="TYPE", help="A file's type, if its name does not tell.")
@click.option(
    "--schema",
    type=click.File("rb"),
    help="Print JSON that fits this JSON Schema, by a language model.",
)
@click.option("--prompt", help="Print the JSON that a language model gives for this request.")
@flags_for(Options)
@flags_for(View)
@setting_flags
@click.version_option(VERSION, message="plainpage %(version)s")
def command(
    source: str | None,
    as_json: bool,
    front_matter: bool,
    explain: bool,
    output: Path | None,
    base: str | None,
    content_type: str | None,
    schema: BinaryIO | None,
    prompt: str | None,
    **flags: Any,
) -> None:
    """Print a page's main content as clean Markdown."""
    if source is None and sys.stdin.isatty():
        raise click.UsageError("give a URL, a file, or - for standard input. See plainpage --help.")
    if as_json + front_matter + explain + bool(schema or prompt) > 1:
        raise click.UsageError("choose one of --json, --front-matter, --explain and --schema.")
    wanted = _json_in(schema) if schema else None
    url = _url_in(source or "-")
    if (flags["include"] or flags["fields"]) and not as_json:
        raise click.UsageError("--include and --fields add to the JSON. Add --json.")
    settings, view = take_settings(flags, url), View(**take(View, flags))
    if url is not None and (base or content_type):
        raise click.UsageError("--url and --content-type are for a file or standard input.")
    if url is None:
        body = _read_local(source or "-", output, settings)
        run: Any = plainpage.explain if explain else plainpage.convert
        label = content_type or _label_of(source or "-", body)
        result = run(body, base and with_scheme(base), label, settings=settings, **flags)
    else:
        result = _fetch(url, explain, settings, flags)
    if explain:
        emit(result, output)
        return
    shown = show(result, view)
    escaped = output is None and terminal_is_limited()
    if as_json:
        emit(json.dumps(shown.to_dict(), ensure_ascii=escaped, indent=2) + "\n", output)
        return
    if schema or prompt:
        value = plainpage.extract(shown.page, wanted, prompt, settings=settings)
        emit(json.dumps(value, ensure_ascii=escaped, indent=2) + "\n", output)
    elif shown.chunks is not None:
        emit(
            "".join(json.dumps(c.to_dict(), ensure_ascii=escaped) + "\n" for c in shown.chunks),
            output,
        )
    else:
        emit(front_matter_of(result) * front_matter + shown.text(), output)
    for warning in shown.page.warnings:
        click.echo(f"plainpage: warning: {warning.code}: {warning.message}", err=True)


def _label_of(name: str, body: bytes) -> str | None:
    """Source code and logs mention tags, but only a page under an odd name starts with one."""
    is_text = Path(name).suffix[1:].isalpha() and not body.lstrip(_BLANK_OR_BOM).startswith(b"<")
    return label_for_file(name) or ("text/plain" if is_text else None)


def _json_in(file: BinaryIO) -> Any:
    try:
        return json.load(file)
    except ValueError as error:
        raise click.UsageError(f"the schema is not JSON: {error}.") from None


def _url_in(source: str) -> str | None:
    """A mistyped file name must not be sent to the network as a host's name."""
    if source == "-" or source.startswith("file:") or os.path.lexists(source):
        return None
    host = _HOST.match(source.strip())
    if "://" in source or (host and not (host[0] == source and label_for_file(source))):
        return with_scheme(source)
    return None


def _fetch(url: str, explain: bool, settings: Settings, options: dict[str, Any]) -> Any:
    from plainpage.reader.sync import run

    async def fetch() -> Any:
        async with plainpage.Reader(settings) as reader:
            return await (reader.explain if explain else reader.read)(url, **options)

    return run(fetch())


def _read_local(source: str, output: Path | None, settings: Settings) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(settings.max_bytes + 1)
    path = Path(unquote(urlsplit(source).path) if source.startswith("file:") else source)
    try:
        if output is not None and output.exists() and output.samefile(path):
            raise click.UsageError("the output would overwrite the input. Name another file.")
        with path.open("rb") as file:
            return file.read(settings.max_bytes + 1)
    except OSError as error:
        raise click.ClickException(
            f"cannot read {source!r}: {error.strerror}. If it is a URL, start it with https://."
        ) from None
