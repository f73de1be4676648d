"""Small pages with the right result. Each folder of `cases/` is one kind of fault."""

from pathlib import Path

import pytest

import plainpage
from plainpage.text import with_title
from tests.support import cases

FILES = sorted((Path(__file__).parent / "cases").rglob("*.toml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path):
    case = cases.load(path)
    markdown = with_title(plainpage.convert(case.html, case.url, case.content_type))
    assert cases.check(case, markdown) == [], markdown
    assert cases.check(case, ""), "the case would pass with no output"
