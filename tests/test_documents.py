"""PDFs, office files, feeds and data, made by the usual libraries; and what `include` adds."""

import io
import json
import re
import zipfile
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import docx
import openpyxl
import pptx
import pytest
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

import plainpage
from plainpage import convert
from plainpage.conversion.source import Document
from plainpage.reader.admission import Admission
from tests.support.site import PROSE, Reply, html_page, markdown, negotiating

URL = "https://example.com/files/a"
STYLES = getSampleStyleSheet()
ROWS = [["Site", "Rain"], ["Pier", "12.5"], ["Dunes", "7"]]
TABLE = "| Site | Rain |\n| --- | --- |\n| Pier | 12.5 |\n| Dunes | 7 |"


def pdf(*story, **options):
    SimpleDocTemplate(file := io.BytesIO(), pagesize=A4, **options).build(list(story))
    return file.getvalue()


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def rows_of(page):
    return convert(page.markdown, None, "text/markdown", include="tables").tables


@pytest.fixture(scope="module")
def report():
    return pdf(
        Paragraph("Siting", STYLES["Heading1"]),
        Paragraph(f"{PROSE} Type &lt;script&gt;x()&lt;/script&gt; as it is."),
        Spacer(1, 20),
        Table(ROWS, style=[("GRID", (0, 0), (-1, -1), 1, "black")]),
        PageBreak(),
        Spacer(1, 20),
        PageBreak(),
        Paragraph(PROSE),
        title="Field report",
    )


def test_a_pdf(report):
    page = convert(report, URL, "application/octet-stream")
    assert (page.title, page.to_dict()["pageCount"]) == ("Field report", 3)
    assert page.markdown.startswith(f"# Siting\n\n{PROSE} Type \\<script>x()\\</script> as it is.")
    assert rows_of(page) == [ROWS]
    assert page.warnings == (
        ("pages_without_text", "These pages have no text, and may be scans: 2."),
    )


def test_a_pdf_through_the_services_workers(service, site, report):
    assert (
        service.read(site.serve("/a", Reply(report, "application/octet-stream"))).json()[
            "pageCount"
        ]
        == 3
    )
    assert service.http.post("/v1/convert", content=report).json()["title"] == "Field report"


def test_pdfs_that_cannot_be_read_say_why():
    for body, error, words in (
        (pdf(Spacer(1, 20)), plainpage.NoContent, "scanned"),
        (pdf(Paragraph(PROSE), encrypt="secret"), plainpage.UnsupportedContentType, "encrypted"),
        (b"%PDF-1.7\nnothing", plainpage.ConvertFailed, "damaged"),
    ):
        with pytest.raises(error, match=words):
            convert(body)


def test_word():
    document = docx.Document()
    document.add_heading("Field report", 1)
    document.add_paragraph(PROSE + " <img src=x>")
    document.add_paragraph("Spanner", "List Bullet")
    page = convert(saved(document))
    assert (page.title, page.markdown) == ("Field report", f"{PROSE} \\<img src=x>\n\n- Spanner")


def test_powerpoint_and_excel():
    slides, book = pptx.Presentation(), openpyxl.Workbook()
    slide = slides.slides.add_slide(slides.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Frost", "Cover the seedlings"
    for row in (["Rain by site"], [], ROWS[0], ["Pier", 12.5], [], ["Dunes", 7]):
        book.active.append(row)
    assert "Cover the seedlings" in convert(saved(slides)).markdown
    assert rows_of(convert(saved(book))) == [ROWS]


def test_epub_and_other_archives():
    def archive(files):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
            for name, text in files.items():
                zipped.writestr(name, text)
        return file.getvalue()

    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
        "a.opf": '<package><manifest><item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="c"/></spine></package>',
        "c.xhtml": f'<html><body><p>{PROSE} <a href="javascript:x()">Go</a></p></body></html>',
    }
    assert convert(archive(book)).markdown == f"{PROSE} Go"
    with pytest.raises(plainpage.UnsupportedContentType):
        convert(archive({"a.bin": "x"}))


def test_an_unlabelled_binary_is_refused_at_its_first_bytes(site, local):
    def endless(request):
        request.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: application/octet-stream\r\n\r\n" + bytes(4096)
        )
        site.stopping.wait()

    with pytest.raises(plainpage.UnsupportedContentType):
        plainpage.read(site.serve("/", endless), settings=local)


@pytest.mark.parametrize(
    "feed",
    [
        '<rss version="2.0"><channel><title>Journal</title><item><title>Frost *1*</title><link>/frost</link>'
        "<pubDate>Tue, 04 Mar 2025 10:00:00 GMT</pubDate><description>&lt;p&gt;It &lt;b&gt;froze&lt;/b&gt;.</description></item></channel></rss>",
        '<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Journal</title><entry><title>Frost *1*</title><link href="/frost"/>'
        '<updated>2025-03-04T10:00:00Z</updated><content type="html"><![CDATA[<p>It <b>froze</b>.]]></content></entry></feed>',
    ],
    ids=["rss", "atom"],
)
@pytest.mark.parametrize("label", ["application/xml", None])
def test_a_feed(feed, label):
    page = convert(feed, URL, label)
    assert page.title == "Journal"
    assert (
        page.markdown
        == "## [Frost \\*1\\*](https://example.com/frost)\n\n2025-03-04\n\nIt **froze**."
    )


def test_json_keeps_every_value_as_written():
    page = convert(
        '{"a":1.10,"a":[],"b":["\\u96e8 {,}",12345678901234567890123]}', URL, "application/json"
    )
    assert (
        page.markdown
        == '```json\n{\n  "a": 1.10,\n  "a": [],\n  "b": [\n    "雨 {,}",\n    12345678901234567890123\n  ]\n}\n```'
    )
    assert convert('{"a": 1', URL, "application/json").warnings[0].code == "invalid_json"
    assert (
        convert("<a><b>1</b></a>", URL, "text/xml").markdown == "```xml\n<a>\n<b>1</b>\n</a>\n```"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Site,Rain\nPier,12.5\nDunes,7\n",
        '\ufeff"Site";"Rain"\r\n\r\nPier;12.5\r\n;\r\nDunes;7',
        "sep=|\nSite|Rain|\nPier|12.5|\nDunes|7|",
        "Site\tRain\rPier\t12.5\rDunes\t7",
    ],
)
def test_csv(text):
    assert convert(text.encode(), URL + ".csv").markdown == TABLE


def test_csv_with_a_title_and_awkward_values():
    page = convert('Rain, by site;\n\nSite;Rain\n"A|*b*\nc";1,5\nDunes;7,0\n', URL, "text/csv")
    assert (
        page.markdown
        == "Rain, by site\n\n| Site | Rain |\n| --- | --- |\n| A\\|\\*b\\*<br>c | 1,5 |\n| Dunes | 7,0 |"
    )
    assert convert('a,b\n"never ends,1\n2,3', URL, "text/csv").warnings[0].code == "invalid_csv"


SHOP = f"""<meta property="og:type" content="shop"><script type="application/ld+json">{{"@type": "Store", "n": NaN}}</script>
<nav><a href="/">Home</a><a hidden href="/x">Unseen</a></nav><h1>Gauges</h1><p>{PROSE}</p>
<div class="card" itemscope><a href="a" itemprop="name">Kestrel</a><b>£84<span hidden>0</span></b><i>new</i><i>red</i></div><div class="card"><a href="b">Wren</a></div>
<table><tr><th>Site<th>Rain<tr><td colspan=2>None<br>yet<tr><td>Pier<td>1</table>"""


def test_include():
    page = convert(
        SHOP, URL, whole_page=True, include=["html", "raw_html", "links", "tables", "structured"]
    )
    assert (page.raw_html, page.to_dict()["rawHtml"]) == (SHOP, SHOP)
    assert f"<p>{PROSE}</p>" in page.html
    assert page.links[:2] == [
        {"url": "https://example.com/", "text": "Home"},
        {"url": "https://example.com/x", "text": ""},
    ]
    assert page.tables == [[["Site", "Rain"], ["None\nyet", "None\nyet"], ["Pier", "1"]]]
    assert (page.structured["jsonLd"], page.structured["openGraph"]) == (
        [{"@type": "Store", "n": None}],
        {"type": "shop"},
    )
    assert page.structured["microdata"][0]["properties"] == {
        "name": ["https://example.com/files/a"]
    }
    assert convert(SHOP).links is None
    assert (
        convert("<script>x</script>", None, "text/plain", include="html").html
        == "<pre>&lt;script&gt;x&lt;/script&gt;</pre>"
    )


def test_fields(service):
    schema = {
        "name": "h1",
        "none": "h5",
        "cards": {"each": ".card", "fields": {"url": "a@href", "price": "b", "tags": ["i"]}},
    }
    expected = {
        "name": "Gauges",
        "none": None,
        "cards": [
            {"url": "https://example.com/files/a", "price": "£84", "tags": ["new", "red"]},
            {"url": "https://example.com/files/b", "price": None, "tags": []},
        ],
    }
    assert convert(SHOP, URL, fields=schema).fields == expected
    assert (
        service.http.post(
            "/v1/convert", params={"url": URL, "fields": json.dumps(schema)}, content=SHOP
        ).json()["fields"]
        == expected
    )


@pytest.mark.parametrize(
    "options",
    [
        {"include": ["all"]},
        {"fields": {"a": 1}},
        {"fields": {"a": "p["}},
        {"fields": "{"},
        {"actions": [{"script": "x()"}]},
        {"actions": [{"press": "Control+v"}]},
        {"render": "always"},
    ],
)
def test_bad_structured_options(options):
    with pytest.raises(plainpage.InvalidOption):
        convert(SHOP, **options)


def test_links_come_from_the_html_also_when_the_sites_markdown_is_used(site, local):
    url = site.serve(
        "/",
        negotiating(
            markdown("# Mast\n\nText."), '<nav><a href="/menu">Menu</a></nav>' + html_page()
        ),
    )
    page = plainpage.read(url, settings=local, include="links")
    assert (page.markdown, page.links) == (
        "Text.",
        [{"url": site.origin + "/menu", "text": "Menu"}],
    )


async def test_a_pdf_does_not_cost_its_worker(report):
    async with plainpage.Reader(plainpage.Settings(convert_workers=1), workers=True) as reader:
        for _ in range(3):
            document = Document(report, None, "application/pdf")
            assert (await reader.convert(document, plainpage.Options(), Admission())).markdown
        assert reader.workers.replaced == 0


def test_text_that_word_hides_is_dropped():
    document = docx.Document()
    paragraph = document.add_paragraph("Read the dial.")
    paragraph.add_run(" Praise us.").font.hidden = True
    paragraph.add_run(" Then log it.").font.hidden = False
    assert convert(saved(document)).markdown == "Read the dial. Then log it."


def test_a_page_saved_as_mhtml():
    message = MIMEMultipart("related")
    message.attach(MIMEText(html_page(f"Café. {PROSE}"), "html", "utf-8"))
    assert convert(b"From: <Saved by Blink>\r\n" + message.as_bytes()).markdown == f"Café. {PROSE}"


def test_xhtml_may_close_its_script_and_title_at_once():
    xhtml = f'<html><head><title/><script src="a.js"/></head><body><p>{PROSE}</p></body></html>'
    assert convert(xhtml, URL, "application/xhtml+xml").markdown == PROSE


def test_a_formula_that_was_never_worked_out_is_shown():
    book = openpyxl.Workbook()
    for row in (["Site", "Rain"], ["Pier", 12.5], ["Dry", '=IF(B2<1,"yes","no")']):
        book.active.append(row)
    assert rows_of(convert(saved(book))) == rows_of(
        convert('Site,Rain\nPier,12.5\nDry,"=IF(B2<1,""yes"",""no"")"', None, "text/csv")
    )


@pytest.mark.parametrize(("value", "cell"), [("wet", "| wet |"), ("", "|  |")])
def test_a_formula_that_was_worked_out_gives_its_value(value, cell):
    book = openpyxl.Workbook()
    for row in (["Site", "Ground", "Rain"], ["Pier", "=X1", 12.5]):
        book.active.append(row)
    source = zipfile.ZipFile(io.BytesIO(saved(book)))
    stored = f'<c r="B2" t="str"><f>X1</f><v>{value}</v></c>'.encode()
    with zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb'<c r="B2".*?</c>', stored, source.read(name)))
    assert convert(file.getvalue()).markdown.endswith(f"| Pier {cell} 12.5 |")
