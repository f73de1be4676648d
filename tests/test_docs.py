"""What the docs show is what the product does."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.site import html_page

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


@pytest.mark.parametrize("name", ["README.md", "docs/documents.md"])
def test_the_python_examples_run(name, site, monkeypatch):
    monkeypatch.setenv("MARKDOWN_ALLOW_NETWORKS", "127.0.0.1")
    url = site.serve("/", html_page())
    code = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / name).read_text())[-1]
    names = {"url": url}
    exec("import plainpage\n" + code.replace("https://example.com", url), names)
    assert names["page"].title == "Siting the mast"
