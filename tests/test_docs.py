"""What the docs show is what the product does."""

import ast
import json
import re
import shlex
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from starlette.applications import Starlette

import plainpage
from tests.support import warc
from tests.support.site import PROSE, Reply, html_page

with warnings.catch_warnings(action="ignore"):
    from firecrawl import Firecrawl

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "training/README.md"])


def test_the_readmes_before_and_after():
    readme, source = (ROOT / "README.md").read_text(), ROOT / "examples/weather-station.html"
    printed = subprocess.check_output([sys.executable, "-m", "plainpage", source], text=True)
    assert f"````markdown\n{printed}````" in readme
    before = re.search(r"```html\n(.*?)```", readme, re.S)[1]
    assert all(line in source.read_text() for line in before.splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(```+).*?^\1$", "", page.read_text())
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text())
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def snippets(language):
    fenced = rf"(?ms)^```{language}\n(.*?)^```"
    unquoted = {page: re.sub(r"(?ms)^````.*?^````", "", page.read_text()) for page in PAGES}
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page, text in unquoted.items()
        for number, code in enumerate(re.findall(fenced, text))
    ]


@pytest.fixture
def example_com(site, monkeypatch, tmp_path):
    """A site, a language model and a folder, for a snippet to work on."""
    reply = json.dumps({"choices": [{"message": {"content": '{"price": 12}'}}]})
    site.serve("/v1/chat/completions", Reply(reply, "application/json"))
    site.serve("/robots.txt", Reply("", "text/plain"))
    site.serve("*", html_page("</p><p>".join(f"{PROSE} Day {n}." for n in range(100))))
    monkeypatch.setenv("MARKDOWN_ALLOW_NETWORKS", "127.0.0.1")
    monkeypatch.setenv("MARKDOWN_LLM_URL", f"{site.origin}/v1")
    monkeypatch.setenv("MARKDOWN_LLM_MODEL", "small")
    monkeypatch.chdir(tmp_path)
    return lambda code: re.sub(r"(?:https://)?example\.com|localhost:3000", site.origin, code)


@pytest.mark.parametrize("code", snippets("python"))
async def test_the_python_examples_run(code, example_com):
    url = example_com("https://example.com/")
    async with plainpage.Reader() as reader:
        given = {
            "url": url,
            "urls": [url],
            "html": html_page(),
            "reader": reader,
            "app": Starlette(),
        }
        given |= {
            "plainpage": plainpage,
            "Firecrawl": Firecrawl,
            "page": plainpage.convert(html_page()),
        }
        names = dict(given)
        program = compile(example_com(code), "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if running := eval(program, names):
            await running
    assert names["page"].title == "Siting the mast"
    assert any(name[0] != "_" and names[name] is not given.get(name) for name in names)


# The others need a server, a cluster or a proxy, and are tested with those.
COMMANDS = [
    line
    for snippet in snippets("sh")
    for line in snippet.values[0].splitlines()
    if line.startswith("plainpage ") and not re.search("serve|provider|--scheduler|--proxy", line)
]


@pytest.mark.parametrize("line", COMMANDS)
def test_the_commands_run(line, example_com, tmp_path):
    url = example_com("https://example.com/")
    (tmp_path / "urls.txt").write_text(url)
    (tmp_path / "warcs").mkdir()
    (tmp_path / "warcs/a.warc.gz").write_bytes(warc.response(url, html_page()))
    arguments = shlex.split(example_com(line), comments=True)
    printed = subprocess.check_output([sys.executable, "-m", *arguments], text=True)
    if "-o" in arguments:
        output = tmp_path / arguments[arguments.index("-o") + 1]
        assert any(
            path.is_file() and path.stat().st_size for path in [output, *output.rglob("[!.]*")]
        )
    else:
        assert (url if "map" in arguments else PROSE) in printed
