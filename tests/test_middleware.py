"""A real site inside MarkdownMiddleware."""

import sys

import pytest

import plainpage
from tests.support.processes import Running
from tests.support.site import PROSE
from tests.support.wrapped_site import LARGE, PAGE

MARKDOWN = {"Accept": "text/markdown"}


@pytest.fixture(scope="module")
def wrapped():
    with Running([sys.executable, "-m", "tests.support.wrapped_site"]) as running:
        yield running


def test_our_ladder_negotiates_with_it(wrapped, local):
    page = plainpage.read(f"{wrapped.origin}/page", settings=local)
    assert (page.provenance.method, page.title) == ("negotiated", "Siting the mast")
    assert page.markdown == f"{PROSE} [Née]({wrapped.origin}/next)"


@pytest.mark.parametrize("path", ["/page", "/streamed"])
def test_the_markdown_has_its_own_length_and_validator(wrapped, path):
    answer = wrapped.http.get(path, headers=MARKDOWN | {"If-None-Match": '"html"'})
    assert answer.text.startswith('---\ntitle: "Siting the mast"\n')
    assert int(answer.headers["content-length"]) == len(answer.content)
    assert int(answer.headers["x-markdown-tokens"]) > 30
    again = wrapped.http.get(path, headers=MARKDOWN | {"If-None-Match": answer.headers["etag"]})
    assert again.status_code == 304
    assert (
        wrapped.http.head(path, headers=MARKDOWN).headers["content-type"]
        == answer.headers["content-type"]
    )


@pytest.mark.parametrize(
    ("accept", "kind"),
    [
        ("*/*", "html"),
        ("text/html, text/markdown;q=0.9", "html"),
        ("text/markdown;q=0, */*", "html"),
        ("text/markdown, text/html", "markdown"),
        ("text/html;q=0.5, text/markdown", "markdown"),
    ],
)
def test_q_values_choose_and_both_forms_vary(wrapped, accept, kind):
    headers = wrapped.http.get("/page", headers={"Accept": accept}).headers
    assert (headers["content-type"], headers["set-cookie"]) == (
        f"text/{kind}; charset=utf-8",
        "a=1",
    )
    assert "Accept" in headers["vary"].split(", ")


@pytest.mark.parametrize("coding", ["gzip", "identity"])
def test_all_else_passes_untouched(wrapped, coding):
    for path, body in {
        "/large": "".join(LARGE),
        "/missing": PAGE,
        "/empty": "<p></p>",
        "/data": '{"a":1}',
    }.items():
        assert wrapped.http.get(path, headers=MARKDOWN | {"Accept-Encoding": coding}).text == body
