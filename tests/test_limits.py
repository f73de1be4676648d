"""Each stated limit, at its last good value and at the first bad one."""

from dataclasses import replace

import pytest
from reportlab.pdfgen.canvas import Canvas

import plainpage
from plainpage import Settings, convert
from plainpage.conversion.layout import MOST_SCORED_BLOCKS
from plainpage.conversion.limits import MAX_NESTING, MAX_TAGS
from tests.support.site import PROSE, Reply, html_page, redirect

MIB = 1024 * 1024


def padded(size):
    return (html_page() + "<!--").ljust(size - 3, "x") + "-->"


def test_the_size_of_a_document():
    assert convert(padded(20 * MIB)).markdown == PROSE
    with pytest.raises(plainpage.TooLarge, match="MARKDOWN_MAX_BYTES"):
        convert(padded(20 * MIB + 1))


def test_the_size_of_a_fetched_or_uploaded_document(site, serve):
    service = serve(max_bytes=4096)
    for size, status in ((4096, 200), (4097, 413)):
        assert service.read(site.serve(f"/{size}", padded(size))).status_code == status
        assert service.http.post("/v1/convert", content=padded(size)).status_code == status


def test_the_number_of_tags():
    def page(tags):
        return f"<p>{PROSE}<!--" + "<" * (tags - 2) + "-->"

    assert convert(page(MAX_TAGS)).markdown == PROSE
    with pytest.raises(plainpage.TooLarge, match="tags"):
        convert(page(MAX_TAGS + 1))


def test_the_depth_of_a_large_page():
    def page(depth):
        return "<br>" * 20_000 + "<div>" * depth + PROSE

    assert convert(page(MAX_NESTING)).markdown == PROSE
    with pytest.raises(plainpage.TooLarge, match="open"):
        convert(page(MAX_NESTING + 1))


@pytest.mark.parametrize("blocks", [MOST_SCORED_BLOCKS, MOST_SCORED_BLOCKS + 1])
def test_the_longest_page_that_is_scored_loses_nothing_and_nor_does_the_next(blocks):
    html = "".join(f"<p>Reading {n} was taken at the usual hour.</p>" for n in range(blocks))
    assert convert(html).markdown.count("Reading") == blocks
    assert plainpage.explain(html).count("Reading") == blocks


def test_the_pages_of_a_pdf():
    def pdf(pages):
        canvas = Canvas(None)
        for number in range(1, pages + 1):
            if number == pages:
                canvas.drawString(72, 400, "The last reading.")
            canvas.showPage()
        return canvas.getpdfdata()

    assert convert(pdf(5000)).markdown.endswith("The last reading.")
    with pytest.raises(plainpage.TooLarge, match="5,000 pages"):
        convert(pdf(5001))


def test_the_length_of_a_url():
    url = "https://example.com/"
    assert convert(html_page(), url.ljust(8192, "a")).markdown == PROSE
    with pytest.raises(plainpage.InvalidURL, match="8192"):
        convert(html_page(), url.ljust(8193, "a"))


def test_the_number_of_redirects(site, local):
    site.serve("/0", html_page())
    hops = [site.serve(f"/{n + 1}", redirect(f"/{n}")) for n in range(6)]
    assert plainpage.read(hops[4], settings=local).markdown == PROSE
    with pytest.raises(plainpage.FetchFailed, match="more than 5"):
        plainpage.read(hops[5], settings=local)


def test_the_number_of_actions_and_of_path_patterns():
    assert len(plainpage.Options(actions=[{"wait": 1}] * 20).actions) == 20
    with pytest.raises(plainpage.InvalidOption):
        plainpage.Options(actions=[{"wait": 1}] * 21)
    assert len(plainpage.Scope(include_paths=["/a"] * 50).include_paths) == 50
    with pytest.raises(plainpage.InvalidOption, match="50"):
        plainpage.Scope(include_paths=["/a"] * 51)


def test_the_size_of_the_services_answer(site, service):
    for size, is_cut in ((MIB, False), (MIB + 1, True)):
        text = ("Rain and wind.\n\n" * size)[: size - 1] + "x"
        page = service.read(site.serve(f"/{size}.txt", Reply(text, "text/plain"))).json()
        assert page["truncated"] is is_cut
        assert page["markdown"] == text or (is_cut and text.startswith(page["markdown"].rstrip()))


def test_the_rate(site, serve):
    service = serve(rate_per_min=2)
    statuses = [service.read(site.serve(f"/{n}", html_page())).status_code for n in range(3)]
    assert statuses == [200, 200, 429]


def test_the_range_of_a_setting():
    assert replace(Settings(), max_bytes=64 * MIB).max_bytes == 64 * MIB
    with pytest.raises(plainpage.InvalidSetting, match="from 1024 to"):
        Settings(max_bytes=64 * MIB + 1)
