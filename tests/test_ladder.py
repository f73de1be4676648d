"""Site Markdown where it is sound, and conversion where it is not."""

import hashlib
import re
from dataclasses import replace

import pytest

import plainpage
from plainpage.net.guard import Guard
from plainpage.reader import twins, url_rules
from plainpage.urls import parse_url
from tests.support.site import PROSE, Reply, Site, html_page, markdown, negotiating, redirect

OWN = "# Siting the mast\n\nAs the *site* wrote it."
SHELL = '<!doctype html><div id="root"></div><script src="/app.js"></script>'
INDEX = "# Fernhill\n\n> Guides.\n\n## Docs\n\n- [Mast](/mast.md): siting\n- [Logger](/logger.md)\n"
ALTERNATE = '<link rel="alternate" type="text/markdown" href="{}">'


@pytest.fixture
def read(local):
    return lambda url, **options: plainpage.read(url, settings=local, **options)


def outcomes(page):
    return dict(page.provenance.steps)


def test_a_converted_page_has_the_whole_json_form(site, read):
    html = html_page('A sentence.</p><p><a href="/more">More information</a>', "Example Domain")
    url = site.serve("/", Reply(html, headers={"Vary": "Cookie", "Content-Signal": "ai-input=yes"}))
    found = read(url).to_dict()
    text = f"A sentence.\n\n[More information]({site.origin}/more)"
    provenance = found.pop("provenance")
    assert list(found.items()) == [
        ("url", url), ("finalUrl", url), ("title", "Example Domain"), ("byline", None),
        ("markdown", text), ("length", len(text)), ("truncated", False), ("published", None),
        ("language", None), ("description", None), ("siteName", None),
        ("tokens", found["tokens"]), ("warnings", []),
    ]  # fmt: skip
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", provenance.pop("fetchedAt"))
    steps = provenance.pop("steps")
    assert [step["method"] for step in steps] == [
        "negotiated",
        "alternate",
        "llms_txt",
        "converted",
    ]
    assert steps[0]["outcome"] == "the site answered with HTML"
    assert provenance == {
        "method": "converted",
        "contentType": "text/html",
        "vary": "Cookie",
        "converterUrl": None,
        "sha256": hashlib.sha256(text.encode()).hexdigest(),
        "contentSignal": "ai-input=yes",
    }


@pytest.mark.parametrize("label", ["text/markdown", "text/plain"])
def test_negotiated_markdown_costs_one_request(site, read, label):
    page = read(site.serve("/mast", negotiating(Reply(OWN, label), html_page())))
    assert (page.provenance.method, page.title) == ("negotiated", "Siting the mast")
    assert page.markdown == "As the *site* wrote it."
    assert site.paths == ["/mast"]


def test_plain_text_is_returned_as_it_is(site, read):
    text = "# not a heading\n\nprint(*args)  <b>\r\n"
    page = read(site.serve("/tool.py", Reply(text + "\U000e0041", "text/plain; charset=utf-8")))
    assert (page.provenance.method, page.markdown) == ("as_is", text)


@pytest.mark.parametrize(
    "unsound",
    [
        markdown(SHELL),
        markdown(""),
        markdown("# Page not found\n\nTry the search."),
        markdown("# Not here", status=404),
        markdown(INDEX),
        markdown("import Cards from './cards'\n\n# Siting the mast\n\nRead on.\n\n<DocCardList />"),
        Reply(status=406),
    ],
    ids=["shell", "empty", "soft 404", "404", "index", "mdx", "406"],
)
def test_unsound_negotiated_markdown_loses_to_the_html(site, read, unsound):
    page = read(site.serve("/mast", negotiating(unsound, html_page())))
    assert (page.provenance.method, page.markdown) == ("converted", PROSE)
    assert page.provenance.steps[0].method == "negotiated"


def test_a_missing_page_is_missing_whatever_its_markdown_says(site, read):
    url = site.serve("/x", negotiating(markdown("# 404\n\nNothing here."), Reply(status=404)))
    with pytest.raises(plainpage.FetchFailed) as raised:
        read(url)
    assert raised.value.upstream_status == 404


def test_mdx_with_all_the_content_wins(site, read):
    mdx = f"import A from 'a'\n\n# Siting the mast\n\n<Note title=\"Wind\">\n    {PROSE}\n</Note>"
    page = read(site.serve("/mast", negotiating(markdown(mdx), html_page())))
    assert (page.provenance.method, page.markdown) == ("negotiated", f"**Wind**\n\n{PROSE}")


@pytest.mark.parametrize("option", [{"force_convert": True}, {"select": "p"}, {"whole_page": True}])
def test_options_that_need_the_html_never_ask_for_markdown(site, read, option):
    page = read(
        site.serve("/", negotiating(markdown(OWN), html_page(head=ALTERNATE.format("/index.md")))),
        **option,
    )
    assert (page.provenance.method, page.markdown) == ("converted", PROSE)
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    "page",
    [
        html_page(head=ALTERNATE.format("mast.md") + '<meta name="author" content="Ada">'),
        Reply(
            html_page(head='<meta name="author" content="Ada">'),
            headers={"Link": '</x>; rel=next, <mast.md>; rel="alternate"; type="text/markdown"'},
        ),
    ],
    ids=["tag", "header"],
)
def test_an_alternate_wins_and_the_page_stays_the_source(site, read, page):
    site.serve("/docs/mast.md", markdown(OWN))
    found = read(url := site.serve("/docs/mast.html", page))
    assert (found.provenance.method, found.final_url, found.byline) == ("alternate", url, "Ada")
    assert found.markdown == "As the *site* wrote it."


def test_a_shell_with_a_twin_needs_no_rendering(site, read):
    site.serve("/mast.md", markdown(OWN))
    assert (
        read(site.serve("/mast", ALTERNATE.format("/mast.md") + SHELL)).provenance.method
        == "alternate"
    )


@pytest.mark.parametrize(
    "twin",
    [
        markdown(SHELL),
        Reply(html_page()),
        markdown("# Not found"),
        markdown(OWN, status=500),
        markdown(INDEX),
        Reply(b"\0" * 99, "image/png"),
        lambda request: None,
    ],
    ids=["shell", "html", "soft 404", "500", "index", "image", "reset"],
)
def test_a_bad_twin_never_fails_the_page(site, read, twin):
    site.serve("/mast.md", twin)
    page = read(site.serve("/mast", html_page(head=ALTERNATE.format("/mast.md"))))
    assert (page.provenance.method, page.markdown) == ("converted", PROSE)
    assert "/mast.md" in site.paths


def test_a_stub_or_an_unrelated_alternate_loses(site, read):
    site.serve("/a.md", markdown(OWN))
    site.serve("/llms.txt", markdown(OWN))
    for path, text, href in (
        ("/a", PROSE * 4, "/a.md"),
        ("/b", PROSE, "/a.md"),
        ("/c", PROSE, "/llms.txt"),
    ):
        assert read(site.serve(path, html_page(text, head=ALTERNATE.format(href)))).markdown == text


def test_twins_on_other_origins_are_not_fetched(site, read):
    with Site() as other:
        elsewhere = other.serve("/mast.md", markdown(OWN))
        site.serve("/llms.txt", markdown(f"# Site\n\n- [Mast]({elsewhere})\n- [Mast](/mast.md)"))
        site.serve("/mast.md", redirect(elsewhere))
        assert (
            read(site.serve("/mast", html_page(head=ALTERNATE.format(elsewhere)))).markdown == PROSE
        )
    assert other.connections == 0


@pytest.mark.parametrize(
    ("path", "twin"),
    [
        ("/guide.html", "/guide.md"),
        ("/guide.html", "/guide.html.md"),
        ("/guide/", "/guide/index.md"),
        ("/guide", "/guide.md"),
        ("/", "/index.md"),
    ],
)
def test_llms_txt_leads_to_the_pages_own_twin(site, read, path, twin):
    site.serve(
        "/llms.txt",
        Reply(f"# Site\n\n- [Other](/guides.md)\n- [Guide]({twin}): notes\n", "text/plain"),
    )
    site.serve(twin, Reply(OWN, "text/plain"))
    assert read(site.serve(path, html_page())).provenance.method == "llms_txt"


def test_llms_txt_is_not_followed_for_another_page_or_a_query(site, read):
    site.serve("/llms.txt", markdown(INDEX))
    site.serve("/mast.md", markdown(OWN))
    for path in ("/old/mast", "/mast?page=2"):
        assert read(site.serve(path, html_page())).provenance.method == "converted"
    assert "/mast.md" not in site.paths


def test_the_most_specific_llms_txt_wins(site, read):
    site.serve("/llms.txt", markdown("# Site\n\n- [Mast](/docs/mast.html.md)"))
    site.serve("/docs/llms.txt", markdown("# Docs\n\n- [Mast](mast.md)"))
    site.serve("/docs/mast.md", markdown(OWN))
    assert read(site.serve("/docs/mast.html", html_page())).provenance.method == "llms_txt"


async def test_a_missing_or_slow_llms_txt_is_asked_for_once(site, local, monkeypatch):
    monkeypatch.setattr(twins, "BUDGET_SECONDS", 0.1)
    site.serve("/llms.txt", lambda request: site.stopping.wait() and None)
    async with plainpage.Reader(local) as reader:
        for path in ("/a", "/b", "/docs/c"):
            assert (await reader.read(site.serve(path, html_page()))).markdown == PROSE
    assert [path for path in site.paths if "llms" in path] == ["/llms.txt"]


def test_a_page_that_only_refreshes_is_followed(site, read):
    site.serve("/new", html_page())
    page = read(
        site.serve("/old", '<meta http-equiv="Refresh" content="0; URL=\'new\'"><p>Redirecting…')
    )
    assert (page.final_url, page.markdown) == (site.origin + "/new", PROSE)


class TestRemoteConverter:
    @pytest.fixture
    def converter(self):
        with Site() as running:
            yield running

    @pytest.fixture
    def settings(self, local, converter):
        return replace(local, converter_template=converter.origin + "/md?key=secret&url={url}")

    @pytest.fixture
    def as_if_public(self, monkeypatch):
        monkeypatch.setattr(Guard, "is_private", lambda self, host: False)

    @pytest.mark.usefixtures("as_if_public")
    def test_its_markdown_is_used_for_the_pages_url(self, site, converter, settings):
        converter.serve("*", markdown("See [more](more)."))
        page = plainpage.read(url := site.serve("/docs/a", html_page()), settings=settings)
        assert (page.provenance.method, page.final_url) == ("remote_converter", url)
        assert page.markdown == f"See [more]({site.origin}/docs/more)."
        quoted = f"http%3A%2F%2F127.0.0.1%3A{site.port}%2Fdocs%2Fa"
        assert converter.paths == [f"/md?key=secret&url={quoted}"]
        assert page.provenance.converter_url == f"{converter.origin}/md?url={quoted}"

    @pytest.mark.usefixtures("as_if_public")
    def test_html_or_a_redirect_elsewhere_is_not_accepted(self, site, converter, settings):
        for answer in (html_page("Its own page."), redirect(site.serve("/md", markdown(OWN)))):
            converter.serve("*", answer)
            page = plainpage.read(site.serve("/", html_page()), settings=settings)
            assert (page.markdown, page.provenance.converter_url) == (PROSE, None)
        assert "/md" not in site.paths

    def test_a_page_from_an_allowed_network_never_goes_there(self, site, converter, settings):
        page = plainpage.read(site.serve("/", html_page()), settings=settings)
        assert "not public" in outcomes(page)["remote_converter"]
        assert converter.connections == 0

    @pytest.mark.usefixtures("as_if_public")
    def test_a_page_read_with_own_headers_never_goes_there(self, site, converter, settings):
        own = replace(settings, headers={site.origin: {"Cookie": "id=1"}})
        assert plainpage.read(site.serve("/", html_page()), settings=own).markdown == PROSE
        assert converter.connections == 0


@pytest.mark.parametrize(
    ("view", "raw"),
    [
        (
            "https://github.com/o/r/blob/main/src/a.py#L3",
            "https://raw.githubusercontent.com/o/r/main/src/a.py",
        ),
        (
            "https://gitlab.com/g/s/r/-/blob/v1/a.md?ref_type=tags",
            "https://gitlab.com/g/s/r/-/raw/v1/a.md",
        ),
        ("https://github.com/o/r/tree/main/src", None),
        ("https://github.com.example/o/r/blob/main/a.py", None),
    ],
)
def test_file_views_map_to_raw_files(view, raw):
    found = url_rules.raw_file(parse_url(view))
    assert (found and found.url.href) == raw


def test_a_raw_file_is_fenced_if_it_is_code(site, read, monkeypatch):
    monkeypatch.setitem(url_rules._RULES, "a view", (re.compile(r"(.*)/blob/(.*)"), r"\1/raw/\2"))
    site.serve("/raw/a.py", Reply("# Comment\n\nx = '```'\n", "text/plain"))
    site.serve("/raw/b.md", Reply(OWN, "text/plain"))
    code = read(site.origin + "/blob/a.py")
    assert (code.title, code.markdown) == ("a.py", "````python\n# Comment\n\nx = '```'\n````")
    assert code.provenance.sha256 == hashlib.sha256(code.markdown.encode()).hexdigest()
    assert outcomes(code) == {"url_rule": "a view was read as its raw file"}
    assert read(site.origin + "/blob/b.md").title == "Siting the mast"


@pytest.mark.parametrize("status", [404, 500])
def test_a_site_that_fails_only_when_asked_for_markdown(site, local, status):
    url = site.serve(
        "/", negotiating(Reply(status=status, headers={"Vary": "Accept"}), html_page())
    )
    assert plainpage.read(url, settings=local).markdown == PROSE
