"""Random documents, written as Markdown and rendered again by cmark-gfm, say what they said."""

import random
from html import escape

import cmarkgfm
import pytest
from selectolax.lexbor import LexborHTMLParser

import plainpage

WORDS = "rain wind x 7 42 snake_case 雨量 é".split()
SIGNS = [
    *"*_`~[]()<>!#&\\|$-+.:=\"'「。€",
    "**",
    "__",
    "~~",
    "```",
    "&amp;",
    "<b>",
    "1.",
    "---",
    "[^1]",
    "[x]",
    "](",
    "<!--",
]
STYLES = ["b", "i", "s", "code", "sup", "a", "span"]
BLOCKS = ("p", "h2", "h3", "pre", "li", "td", "th", "blockquote", "ul", "ol", "table", "tr")
RENDERED_AS = {"strong": "b", "em": "i", "del": "s", "th": "td"}


def text(rng):
    pieces = (
        rng.choice(WORDS if rng.random() < 0.5 else SIGNS) + rng.choice(["", " "])
        for _ in range(rng.randint(1, 4))
    )
    return escape(rng.choice(["", "", " "]) + "".join(pieces))


def inline(rng, open_tags=(), breaks=True):
    parts = []
    for _ in range(rng.randint(1, 4)):
        tag = rng.choice(STYLES)
        if len(open_tags) < 3 and tag not in open_tags and rng.random() < 0.45:
            href = f' href="https://e.com/{rng.choice(["a", "b_(c)", "d)", "e|f"])}"' * (tag == "a")
            parts.append(f"<{tag}{href}>{inline(rng, (*open_tags, tag), False)}</{tag}>")
            # An element hard against a link is parted from it on purpose.
            parts.append(text(rng) * (tag == "a"))
        else:
            parts.append(text(rng) + ("<br>" + text(rng)) * (breaks and rng.random() < 0.15))
    return "".join(parts)


def blocks(rng, depth=0):
    kinds = ["p", "p", "h2", "pre", "table"] + ["ul", "ol", "blockquote"] * (depth < 3)
    return "".join(block(rng, kind, depth) for kind in rng.sample(kinds, rng.randint(1, 3)))


def block(rng, kind, depth):
    if kind == "pre":
        lines = (rng.choice(["", "  ", "\t"]) + text(rng) for _ in range(rng.randint(1, 3)))
        return "<pre>" + "\n".join(lines) + "</pre>"
    if kind == "table":
        rows = (
            "".join(f"<{cell}>{inline(rng)}</{cell}>" for _ in range(2)) for cell in ("th", "td")
        )
        return "<table><tr>" + "<tr>".join(rows) + "</table>"
    if kind in ("ul", "ol"):
        items = (f"<li>{blocks(rng, depth + 1)}</li>" for _ in range(rng.randint(1, 2)))
        return f"<{kind}>{''.join(items)}</{kind}>"
    return f"<{kind}>{blocks(rng, depth + 1) if kind == 'blockquote' else inline(rng)}</{kind}>"


def reading(html):
    """Each block's path and words, and for each character its styles."""
    found, styles = [], []

    def visit(node, path, marks):
        for child in node.iter(include_text=True):
            tag = RENDERED_AS.get(child.tag, child.tag)
            if tag == "-text":
                found[-1][1].append(child.text_content)
                styles.extend(marks for c in child.text_content if not c.isspace())
            elif tag == "br":
                found[-1][1].append(" ")
            elif tag in BLOCKS:
                inner = path if tag == "p" else (*path, tag)
                found.append((inner, []))
                visit(child, inner, marks if tag != "pre" else frozenset({"code"}))
                found.append((path, []))
            else:
                mark = (
                    child.attributes.get("href", "").replace("%29", ")").replace("%7C", "|") or tag
                )
                visit(child, path, marks | {mark} - {"span", "tbody", "thead"})

    found.append(((), []))
    visit(LexborHTMLParser(html).body, (), frozenset())
    texts = ((path, "".join(parts)) for path, parts in found)
    exact = [
        (path, t.strip("\n") if "pre" in path else " ".join(t.split()))
        for path, t in texts
        if t.strip()
    ]
    return exact, styles


@pytest.mark.parametrize("links", ["inline", "reference"])
@pytest.mark.parametrize("seed", range(10))
def test_random_documents_keep_their_text_and_structure(seed, links):
    rng = random.Random(seed)
    for _ in range(40):
        check(blocks(rng), links)


def check(html, links="inline"):
    markdown = plainpage.convert(html, None, "text/html", select="body", links=links).markdown
    options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_FOOTNOTES
    rendered = cmarkgfm.markdown_to_html_with_extensions(
        markdown, options, ["table", "strikethrough", "tasklist"]
    )
    (blocks_before, styles_before), (blocks_after, styles_after) = reading(html), reading(rendered)
    assert blocks_after == blocks_before, (html, markdown)
    for before, after in zip(styles_before, styles_after, strict=True):
        # Markdown cannot start emphasis everywhere. No other style may go, and none may come.
        assert before - {"b", "i", "s"} <= after <= before, (html, markdown)
