"""`convert`: its options, its limits and its edges."""

import pickle
import sys

import pytest

import plainpage
from plainpage import Anchor, Settings, convert
from plainpage.conversion import limits
from tests.support.site import PROSE, html_page

URL = "https://example.com/docs/page"
LINKED = '<p><a href="/a">One</a>, <a href="/b">two</a> and <a href="/a">one</a> [1] <img src="i.png" alt="Mast">'


def whole(html, url=URL, **options):
    return convert(html, url, "text/html", whole_page=True, **options).markdown


def test_the_public_names_are_the_documented_ones():
    assert all(getattr(plainpage, name) for name in plainpage.__all__)
    functions = [name for name in plainpage.__all__ if name.islower()]
    assert not [name for name in functions if f"plainpage.{name}" in sys.modules]


def test_example_domain():
    page = convert(
        "<title>Example Domain</title><div><h1>Example Domain</h1><p>This domain is for use in "
        'examples.</p><p><a href="https://iana.org/domains/example">Learn more</a></p></div>'
    )
    assert page.title == "Example Domain"
    assert (
        page.markdown
        == "This domain is for use in examples.\n\n[Learn more](https://iana.org/domains/example)"
    )
    assert page.warnings == ()


def test_link_and_image_styles():
    assert whole(LINKED, links="text", images="alt") == "One, two and one [1] Mast"
    assert whole(LINKED, links="reference", images="none") == (
        "[One][1], [two][2] and [one][1] \\[1\\]\n\n[1]: https://example.com/a\n[2]: https://example.com/b"
    )


def test_without_a_url_relative_targets_stay_as_written():
    assert (
        whole('<a href="../a b.html">A</a> <img src="i.png"> <a href=" java\nscript:x">B</a>', None)
        == "[A](../a%20b.html) ![](i.png) B"
    )


def test_select_and_remove():
    html = "<nav><a href=/>Home</a></nav><div class=a>One <div class=a>two <i>three</i></div></div><p hidden class=a>No</p>"
    assert (
        convert(html, select="nav, .a", remove="i", links="text").markdown == "Home\n\nOne\n\ntwo"
    )
    with pytest.raises(plainpage.NoContent):
        convert(html, select="p")


def test_whole_page_keeps_the_chrome():
    html = "<nav><a href=/>Home</a></nav>" + html_page() + "<footer>All rights reserved</footer>"
    assert convert(html).markdown == PROSE
    assert whole(html, links="text") == f"Home\n\n{PROSE}\n\nAll rights reserved"


@pytest.mark.parametrize(
    "options",
    [{"link": "text"}, {"links": "none"}, {"select": 3}, {"remove": ">>"}, {"comments": "yes"}],
)
def test_bad_options(options):
    with pytest.raises(plainpage.InvalidOption):
        convert(html_page(), **options)


@pytest.mark.parametrize(
    "keywords",
    [
        {"max_bytes": 5},
        {"allow_networks": ["lan"]},
        {"headers": {"Cookie": "a"}},
        {"headers": {URL: {"A": "b\r\nC: d"}}},
        {"proxy": "socks5://a"},
        {"converter_template": "https://{url}"},
    ],
)
def test_a_bad_setting_is_named(keywords):
    with pytest.raises(plainpage.InvalidSetting, match=f"^{next(iter(keywords))}: "):
        Settings(**keywords)


def test_anchors_are_the_pages_own_ids():
    page = convert(
        '<h1 id=top>Title</h1><section id="a"><span id="old"></span><h2>Same</h2><p>x</p></section>'
        '<h2><a name="b"></a>Same</h2><p>y</p>',
        whole_page=True,
    )
    assert page.anchors == {
        "old": Anchor("Same", 0),
        "a": Anchor("Same", 0),
        "b": Anchor("Same", 1),
    }


def test_pages_and_errors_cross_process_boundaries():
    page = convert(html_page())
    assert pickle.loads(pickle.dumps(page)) == page
    assert pickle.loads(pickle.dumps(plainpage.FetchFailed("No.", 404))).upstream_status == 404


def test_text_is_not_decoded_again_by_its_meta_charset():
    assert whole('<meta charset="iso-8859-2"><p>é 雨 \ud800') == "é 雨 ?"


def test_damaged_text_is_reported():
    page = convert(
        html_page("Café " + PROSE).encode("cp1252"), content_type="text/html; charset=utf-8"
    )
    assert [warning.code for warning in page.warnings] == ["undecodable_text"]


@pytest.mark.parametrize("body", [b"\x89PNG\r\n\x1a\n", bytes(range(256)) * 4])
def test_binary_is_refused_whatever_its_label(body):
    with pytest.raises(plainpage.UnsupportedContentType):
        convert(body, content_type="text/html")


def test_the_size_limit():
    assert convert(b"a" * 1024, settings=Settings(max_bytes=1024)).length == 1024
    with pytest.raises(plainpage.TooLarge, match="MARKDOWN_MAX_BYTES"):
        convert(b"a" * 1025, settings=Settings(max_bytes=1024))


@pytest.mark.parametrize(
    "html",
    [
        "<b>" * 50_000 + "<p>x" * 50_000,
        "</b>" * 50_000 + "<b>" * 50_000,
        "<span><div></span>" * 20_000,
        "<br>" * (limits.MAX_TAGS + 1),
    ],
    ids=["unclosed", "closed first", "misnested", "tags"],
)
def test_past_the_limits_on_tags_and_nesting(html):
    with pytest.raises(plainpage.TooLarge):
        whole(html)


def test_tags_that_their_cells_close_do_not_count_as_nesting():
    assert whole("<table>" + "<tr><td><font>a<td><b>b" * 6000).count("| a | **b** |") == 6000


@pytest.mark.parametrize(
    "opening",
    [
        "<div>",
        "<ul><li>",
        "<blockquote>",
        "<table><tr><td>",
        "<b><i><sup>",
        "<math><mrow>",
        "<pre><span>",
        "<h2><div>",
        "<noscript>",
    ],
)
def test_deep_nesting_keeps_its_text_within_a_small_stack(opening):
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(400)
    try:
        markdown = convert(
            opening * 1000 + "deep", content_type="text/html", select="body"
        ).markdown
    finally:
        sys.setrecursionlimit(limit)
    assert "deep" in markdown
    assert len(markdown) < 500


def test_deeply_nested_shadow_roots_do_not_crash_the_parser():
    assert whole("<p>Before</p>" + "<div><template shadowrootmode=open>" * 5000) == "Before"


def test_huge_spans_are_bounded_and_reported():
    html = f"<table><tr>{'<th>h' * 900}<tr><td colspan=900 rowspan=900>{'word ' * 400}{'<tr><td>x' * 900}"
    page = convert(html, whole_page=True)
    assert page.markdown.count("word") == 400
    assert page.markdown.count("| x") == 900
    assert page.length < 25 * len(html)
    assert [warning.code for warning in page.warnings] == ["table_spans_cut"]


def test_a_document_cut_off_within_a_meta_tag():
    assert plainpage.convert(b"<p>The gauge is dry.</p><META").markdown == "The gauge is dry."


def test_urls_are_the_distinct_pages_linked_to():
    html = (
        '<nav><a href="/b#1">B</a></nav><p>See <a href="b#2">B</a> and <a href="#top">up</a>.</p>'
    )
    for source, label in ((html, "text/html"), ("See [B](b#1) and [B](/b).", "text/markdown")):
        page = plainpage.convert(source, "https://example.com/a", label, include="urls")
        assert page.urls == ["https://example.com/b"]


@pytest.mark.parametrize("name", ["cm-content", "tabbed-set"])
def test_a_class_beside_a_space_that_html_does_not_count_is_harmless(name):
    assert (
        plainpage.convert(f'<div class="{name}\xa0x">Rain at noon.</div>').markdown
        == "Rain at noon."
    )


@pytest.mark.parametrize(
    "html",
    [
        '<sp\x01an class="ltx_td">Rain at noon.</sp\x01an>',
        '<ul =x><li aria-level="1">Rain at noon.</li></ul>',
    ],
)
def test_names_that_only_a_parser_would_accept_are_harmless(html):
    assert plainpage.convert(html).markdown.endswith("Rain at noon.")


@pytest.mark.parametrize("hiding", ["hidden", 'style="display:none"', 'class="off"'])
@pytest.mark.parametrize("order", [1, -1])
def test_a_flat_list_neither_hides_nor_shows_its_neighbour(hiding, order):
    lists = [f'<ul {hiding}><li aria-level="1">Unseen</ul>', '<ul><li aria-level="1">Seen</ul>']
    html = "<style>.off{display:none}</style><p>Pack these:</p>" + "".join(lists[::order])
    assert plainpage.convert(html).markdown == "Pack these:\n\n- Seen"


def test_a_hidden_item_leaves_a_flat_list_its_depths():
    items = '<li aria-level="1">Tools<li aria-level="1" hidden>Unseen<li aria-level="2">Level'
    assert plainpage.convert(f"<ul>{items}</ul>").markdown == "- Tools\n  - Level"


@pytest.mark.parametrize(
    "hiding", ['class="{} off"', 'class="{} sr-only"', 'style="--a:{};display:none"']
)
def test_a_very_long_attribute_is_read_to_its_end(hiding):
    unseen = f"<p {hiding.format('pad ' * 1000)}>Unseen</p>"
    assert (
        plainpage.convert(f"<style>.off{{display:none}}</style><p>Seen</p>{unseen}").markdown
        == "Seen"
    )
