"""Metadata, verdicts, comments and the explanation."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

import plainpage
from plainpage import convert
from plainpage.conversion.extract import choice
from plainpage.conversion.extract.dates import read_date
from tests.support.site import PROSE, html_page

BODY = f"<p>{PROSE}</p>" * 3
SCRIPT = '<script src="/app.js"></script>'


def codes(html):
    return [warning.code for warning in convert(html).warnings]


def linked_data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Frost - Fernhill</title><h1>Fernhill</h1><h2>Frost</h2>", "Frost"),
        ("<title>Frost hollows explained | Blog | Fernhill</title>", "Frost hollows explained"),
        (
            "<title>Fernhill: News » Frost</title><meta property=og:site_name content='Fernhill: News'>",
            "Frost",
        ),
        (
            "<title>Ten frost tips (2025)</title><h1>Search</h1><h1>Ten tips for frost</h1>",
            "Ten tips for frost",
        ),
        (
            "<title>Wind - and why it matters to every grower</title>",
            "Wind - and why it matters to every grower",
        ),
        ("<meta property=og:title content='Rain &amp;amp; wind'>", "Rain & wind"),
        (
            "<title>Why the vane sticks</title><h1>Thread: Why the vane sticks</h1>",
            "Why the vane sticks",
        ),
        (
            "<title>Why the vane sticks in frost</title><h1>Why the vane sticks...</h1>",
            "Why the vane sticks in frost",
        ),
        ("<svg><title>Icon</title></svg>", None),
    ],
)
def test_title(html, title):
    assert convert(html + BODY, "https://fernhill.example/a").title == title


def test_json_ld_comes_first_and_references_are_followed():
    graph = [
        {"@type": "WebSite", "name": "Fernhill", "datePublished": "2001-01-01"},
        {"@type": "Person", "@id": "#ada", "name": "Ada Moss"},
        {
            "@type": "Article",
            "headline": "Frost",
            "author": [{"@id": "#ada"}, "Lin Bay"],
            "datePublished": "2025-03-04T23:00:00-08:00",
        },
    ]
    head = (
        linked_data({"@graph": graph})
        + '<meta name=author content="Web team"><meta name=description content="On frost">'
    )
    page = convert(f"<html lang=en_GB>{head}{BODY}")
    assert (page.title, page.byline, page.published) == ("Frost", "Ada Moss, Lin Bay", "2025-03-04")
    assert (page.language, page.description, page.site_name) == ("en-GB", "On frost", "Fernhill")


def test_a_byline_and_date_that_are_only_shown():
    page = convert(f"<h1>Frost</h1><p>By Ada Moss | 4 March 2025</p>{BODY}")
    assert (page.byline, page.published) == ("Ada Moss", "2025-03-04")


@pytest.mark.parametrize(
    "value",
    [
        [],
        [[1]],
        {"author": {"name": {}}, "headline": 3, "@type": [None], "@graph": 1},
        {"headline": "\ud800"},
    ],
)
def test_odd_json_ld_is_harmless(value):
    assert PROSE in convert(linked_data(value) + BODY).markdown


@pytest.mark.parametrize(
    ("text", "language", "date"),
    [
        ("March 4th, 2025", None, "2025-03-04"),
        ("am 4. März 2025", None, "2025-03-04"),
        ("04.03.2025", None, "2025-03-04"),
        ("2025年3月4日", None, "2025-03-04"),
        ("03/04/2025", "en-US", "2025-03-04"),
        ("04/03/2025", "fr", "2025-03-04"),
        ("03/24/2025", None, "2025-03-24"),
        ("03/04/2025", "en", None),
        ("2025-02-30", None, None),
    ],
)
def test_dates(text, language, date):
    assert read_date(text, language) == date


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>"
        + SCRIPT,
        '<title>shop.example</title><p>Please enable JS and disable any ad blocker</p><script src="https://ct.captcha-delivery.com/c.js"></script>',
        "<h1>shop.example</h1><p>Verifying you are human. This may take a few seconds.</p>",
        '<iframe src="/_Incapsula_Resource?CWUDNSAI=1"></iframe>',
    ],
)
def test_a_bot_challenge(html):
    with pytest.raises(plainpage.BlockedBySite):
        convert(html)


@pytest.mark.parametrize(
    "body",
    [
        "<div id=root></div>",
        "<noscript>You need to enable JavaScript to run this app.</noscript><div id=app></div>",
        "<app-root>Loading…</app-root>",
        "<header><a href=/>Home</a></header><div id=__next></div><footer>© 2025 Fernhill</footer>",
    ],
)
def test_a_javascript_shell(body):
    with pytest.raises(plainpage.NeedsRendering):
        convert(f"<title>App</title><body>{body}{SCRIPT}")


@pytest.mark.parametrize(
    "html", ["", "<html><body> </body></html>", "<title>T</title><p hidden>x</p>"]
)
def test_an_empty_page(html):
    with pytest.raises(plainpage.NoContent):
        convert(html)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Just a moment",
            "A short poem about waiting for the rain to stop, written at a bus shelter.",
        ),
        (
            "Why sites challenge you",
            "Many now ask you to verify you are human, with a script named _cf_chl_opt.",
        ),
        (
            "Fixing 404 not found errors",
            "The server could not match the path, so check the routes first.",
        ),
        ("On paywalls", "The banner said “Subscribe to continue reading”, and most people left."),
        ("Testing without scripts", "Turn JavaScript off, and see whether the form still works."),
    ],
)
def test_a_page_about_such_things_is_read(title, text):
    page = convert(html_page(text, title) + SCRIPT)
    assert (page.markdown, page.warnings) == (text.replace(" _cf", " \\_cf"), ())


def test_warnings():
    assert codes(html_page("Try the search.", "Page not found")) == ["soft_404"]
    assert codes(html_page() + "<div>Subscribe to continue reading.</div>") == ["paywall"]
    assert codes(linked_data({"isAccessibleForFree": False}) + html_page()) == ["paywall"]
    assert codes(html_page("Welcome back.", "Log in") + "<input type=password>") == [
        "login_required"
    ]


def test_comments_are_left_out_unless_asked_for():
    comments = "".join(
        f'<li class="comment"><b class="comment-author">{name}</b><div class="comment-content"><p>{text}</p></div><div class="reply"><a href="/r">Reply</a></div></li>'
        for name, text in (
            ("Ada", "We had the same trouble with our hedge last year."),
            ("Lin", "Thank you for this."),
        )
    )
    html = (
        f'<article><h1>Frost</h1>{BODY}</article><div id="comments"><h2>2 comments</h2><ol class="comment-list">{comments}</ol>'
        '<div id="respond"><h3>Leave a reply</h3><form><label>Your name</label></form></div></div>'
    )
    assert "Ada" not in convert(html).markdown
    kept = convert(html, comments=True).markdown
    assert all(text in kept for text in (PROSE, "Ada", "same trouble", "Lin", "Thank you"))
    assert not any(text in kept for text in ("Reply", "Your name"))


def test_the_explanation_shows_both_choices_and_runs_nothing():
    html = html_page(
        PROSE + " &lt;script&gt;x()&lt;/script&gt;<img src=//e.example/i onerror=x()>",
        "&lt;img src=x&gt;",
    )
    view = LexborHTMLParser(
        plainpage.explain(
            html + "<div class='footer \"><script>'>© Fernhill. All rights reserved</div>"
        )
    )
    assert view.css("script, img, a, link, iframe") == []
    assert any("<script>x()" in row.text() for row in view.css("tr.kept"))
    (dropped,) = view.css("tr.dropped")
    assert "All rights reserved" in dropped.text()
    assert float(dropped.css("td")[1].text()) < 0.45


def test_a_break_in_the_headline_parts_its_words():
    assert convert(f"<h1>Frost<br>hollows</h1>{BODY}").title == "Frost hollows"


@pytest.mark.parametrize(
    ("body", "scores"),
    [
        (
            f'<section id="a"><h1>T</h1>{BODY}<section id="b"><h2>End</h2><p>Wanted.</p></section></section>',
            [1, 1, 1, 1, 0, 0],
        ),
        (
            f"<div><h1>T</h1><h2>Name</h2><p>Wanted.</p></div><div>{BODY}</div>",
            [1, 0, 0.05, 1, 1, 1],
        ),
        (
            f'<meta name=generator content=rustdoc><main><h1>T</h1>{BODY}<h3><a href="/a">Wanted.</a></h3><p>A</p></main>',
            [1, 1, 1, 1, 0, 0],
        ),
        (
            f'<div class="sect1"><div><h1>T</h1></div>{BODY}<div><p>Wanted.</p></div></div>',
            [1, 1, 1, 1, 0],
        ),
        (f"<div><h1>T</h1><p>Wanted.</p>{BODY}</div>", [0, 0.25, 1, 1, 1]),
        (f"<div><h1>T</h1>{BODY}<p>Like this:</p><pre>Wanted.</pre></div>", [1, 1, 1, 1, 1, 0.2]),
    ],
)
def test_what_the_structure_shows_to_be_content_outweighs_the_models_doubt(
    body, scores, monkeypatch
):
    model = SimpleNamespace(scores=lambda _: np.array([*scores, 0.0]))
    monkeypatch.setattr(choice, "shipped_model", lambda: model)
    markdown = convert(f"{body}<div>Spare.</div>").markdown
    assert "Wanted." in markdown
    assert "Spare." not in markdown


def test_a_title_is_not_cut_at_a_closing_bracket():
    title = "Ring< Reading > Class Reference"
    assert convert(f"<title>{title}</title>{BODY}").title == title


def test_a_long_site_name_with_its_own_heading_is_not_the_title():
    site = "Fernhill Logger 2.0 Documentation"
    html = (
        f"<title>Quick Start — {site}</title><div><h1>{site}</h1></div><h1>Quick Start</h1>{BODY}"
    )
    assert convert(html).title == "Quick Start"
    book = f'<title>Quick Start - {site}</title><h1 class="menu-title">{site}</h1><h2>Quick Start</h2>{BODY}'
    assert convert(book).title == "Quick Start"


def test_the_day_on_which_a_poster_joined_is_not_the_pages_date():
    post = "<p>Joined: 4 July 2012</p><p>Posted 11 September 2024</p>"
    assert convert(f"<h1>Sticking vane</h1>{post}{BODY}").published == "2024-09-11"


def test_a_page_that_is_hidden_until_it_has_loaded_is_read():
    rows = "".join(f"<p>Reading <b>{n}</b> was taken at the usual hour.</p>" for n in range(90))
    html = f"<h1>Log</h1><p>{PROSE}</p><div style='opacity:0'>{rows}</div><p hidden>Buy now</p>"
    markdown = convert(html, whole_page=True).markdown
    assert "Reading **89**" in markdown
    assert "Buy now" not in markdown


def test_a_rule_that_blanks_the_page_is_lifted_for_the_parts_inside():
    parts = f"<div class=box><h1>Log</h1>{BODY}<div class=box><p>The last part.</p></div></div>"
    html = f"<style>.box {{ visibility: hidden }}</style>{parts}"
    assert convert(html, whole_page=True).markdown.endswith("The last part.")


def test_comments_that_outweigh_their_article_are_left_out(monkeypatch):
    model = SimpleNamespace(scores=lambda features: np.ones(len(features.sizes)))
    monkeypatch.setattr(choice, "shipped_model", lambda: model)
    replies = "".join(f"<li><p>Reply {n}: {PROSE}</p></li>" for n in range(20))
    html = f"<meta property=og:type content=article>{BODY * 2}<ol class=comment-list>{replies}</ol>"
    assert "Reply" not in convert(html).markdown
    assert "Reply 19" in convert(html, comments=True).markdown


def test_a_hidden_consent_form_is_no_page_however_long():
    rows = "".join(f"<p class=purpose>Partner <b>{n}</b> stores your data.</p>" for n in range(90))
    skip = '<a class="sr-only focus:not-sr-only" href="#a">Skip</a>'
    html = f"{skip}<p>{PROSE}</p><div style='display:none'>{rows}</div>"
    assert convert(html, whole_page=True).markdown == PROSE
