"""Outline, section, paging, query and chunks."""

import itertools
import random
import re

import cmarkgfm
import pytest
from selectolax.lexbor import LexborHTMLParser

import plainpage
from plainpage import chunks, outline, part, query, section
from plainpage.tokens import estimate_tokens
from plainpage.views.packing import largest
from tests.support.site import PROSE

URL = "https://example.com/manual"
MANUAL = f"""<h1>Manual</h1><p>{PROSE}</p>
<section id="mast"><h2>The mast</h2><p>{PROSE}<sup><a href="#fn1">1</a></sup></p>
<h3>Care</h3><p>Tighten the guy wires each spring.</p><pre># not a heading</pre></section>
<h2 id="log">The logger</h2><h3>Care</h3><p>Replacing the battery needs a small screwdriver.</p>
<h2>雨量計</h2><p>漏斗は毎週掃除してください。</p><p id="fn1">1. Ten metres is usual.</p>"""


@pytest.fixture(scope="module")
def manual():
    return plainpage.convert(MANUAL, URL + "#log", whole_page=True)


def page_of(markdown):
    return plainpage.convert("x", URL, "text/plain").with_markdown(markdown)


def parts_of(page, budget, **more):
    parts = [part(page, budget, **more)]
    while parts[-1].cursor:
        parts.append(part(page, cursor=parts[-1].cursor, **more))
    return parts


def test_outline(manual):
    headings = outline(manual)
    assert [(h.level, h.title, h.id) for h in headings] == [
        (2, "The mast", "mast"), (3, "Care", "care"), (2, "The logger", "log"), (3, "Care", "care-1"), (2, "雨量計", "雨量計"),
    ]  # fmt: skip
    assert [h.url for h in headings[:2]] == [URL + "#mast", URL + "#:~:text=Care"]
    first = outline(manual, count=len)[0]
    assert first.tokens == first.end - first.start
    assert manual.markdown[first.start : first.end].endswith("```\n\n")


@pytest.mark.parametrize("name", ["The mast", "the MAST", "mast", "#mast", "## The mast"])
def test_a_section_has_its_subsections_and_its_notes(manual, name):
    text = section(manual, name).markdown
    assert text.startswith("## The mast")
    assert text.endswith("# not a heading\n```\n\n[^1]: Ten metres is usual.")


def test_sections_with_one_title_are_told_apart_by_id(manual):
    assert "battery" in section(manual, "care-1").markdown
    with pytest.raises(plainpage.NoContent, match="outline"):
        section(manual, "Wiring")


def test_query_gives_passages_under_their_headings_with_gaps_marked(manual):
    found = query(manual, "How do I replace batteries?")
    assert found.markdown == (
        f"[…]\n\n## [The logger › Care]({URL}#:~:text=Care)\n\nReplacing the battery needs a small screwdriver.\n\n[…]"
    )
    assert [passage.headings for passage in query(manual, "漏斗の掃除は？").passages] == [
        ("雨量計",)
    ]
    assert query(manual, "zeppelin").markdown == ""


def test_chunk_ids_survive_an_edit_elsewhere(manual):
    before = chunks(manual)
    after = chunks(
        plainpage.convert(MANUAL.replace("each spring", "twice a year"), URL, whole_page=True)
    )
    assert [a.id == b.id for a, b in zip(before, after, strict=True)] == [
        True,
        True,
        False,
        True,
        True,
    ]
    assert before[3].headings == ("The logger", "Care")
    assert manual.markdown[before[3].start : before[3].end].strip() == before[3].markdown


def test_a_cursor_is_refused_for_a_changed_page(manual):
    with pytest.raises(plainpage.CursorExpired):
        part(manual.with_markdown("Other"), cursor=part(manual, 50).cursor)
    with pytest.raises(plainpage.InvalidOption):
        part(manual, cursor="2")


def test_a_split_table_repeats_its_header_and_a_split_fence_is_closed():
    table = "| A | B |\n| --- | --- |\n" + "| rain | wind |\n" * 40
    assert all(
        p.markdown.startswith("| A | B |\n| --- | --- |\n| rain")
        for p in parts_of(page_of(table), 60)
    )
    for piece in parts_of(page_of("````py\n" + "  x = 1\n" * 80 + "````"), 60):
        assert re.fullmatch(r"````py\n(  x = 1\n)+````", piece.markdown)


@pytest.mark.parametrize(
    "text",
    [
        "x" * 3000,
        "雨" * 900,
        "```\n" + "y" * 2000 + "\n```",
        "[a](" + "b" * 900 + ")",
        "> " * 300 + "deep",
    ],
)
@pytest.mark.parametrize("budget", [1, 40])
def test_text_with_no_good_cut_is_still_bounded_and_whole(text, budget):
    parts = parts_of(page_of(text), budget, count=len)
    assert all(len(p.markdown) <= budget for p in parts)
    assert "".join(text[p.start : p.end] for p in parts) == text


def test_largest():
    for low, high, limit in itertools.product(range(4), range(12), range(-1, 13)):
        assert largest(low, high, lambda n, limit=limit: n <= limit) == max(
            min(limit, high), low - 1
        )


class Author:
    """Writes random documents in which every word is different."""

    def __init__(self, seed):
        self.rng, self.numbers, self.definitions = random.Random(seed), itertools.count(), []

    def words(self, most):
        return " ".join(
            f"{self.rng.choice('wé雨')}{next(self.numbers)}x"
            for _ in range(self.rng.randint(1, most))
        )

    def inline(self):
        label = next(self.numbers)
        kind = self.rng.randrange(9)
        if kind < 2:
            self.definitions.append(
                [f"[^{label}]: {self.words(3)}", f"[{label}]: https://e.com/{label}"][kind]
            )
        text = self.words(3)
        return [
            f"{text}[^{label}]",
            f"[{text}][{label}]",
            f"**{text}**",
            f"`{text}`",
            *[f"{self.words(20)}."] * 5,
        ][kind]

    def block(self, depth=0):
        count, kind = (
            range(self.rng.choice([1, 2, 3, 14 >> depth])),
            self.rng.randrange(7 if depth < 2 else 5),
        )
        if kind == 0:
            return f"## {self.words(3)}"
        if kind == 1:
            return "```py\n" + "".join(f"  {self.words(4)}\n" for _ in count) + "```"
        if kind == 2:
            return "| A | B |\n| --- | --- |" + "".join(
                f"\n| {self.words(2)} | {self.inline()} |" for _ in count
            )
        if kind < 5:
            return " ".join(self.inline() for _ in count)
        if kind == 5:
            return "> " + self.blocks(depth + 1).replace("\n", "\n> ")
        marker = self.rng.choice(["- ", "1. "])
        return "\n".join(
            marker + self.blocks(depth + 1).replace("\n", "\n" + " " * len(marker)) for _ in count
        )

    def blocks(self, depth):
        return "\n\n".join(self.block(depth) for _ in range(self.rng.randint(1, 2 if depth else 8)))

    def document(self):
        return "\n\n".join([self.blocks(0), *self.definitions])


def rendered_words(markdown):
    """Each word with the elements around it, and every sign that was not read as markup."""
    html = cmarkgfm.markdown_to_html_with_extensions(
        markdown, cmarkgfm.Options.CMARK_OPT_FOOTNOTES, ["table"]
    )
    words = []
    for node in LexborHTMLParser(html).body.traverse(include_text=True):
        if node.tag == "-text":
            path, parent = [], node.parent
            while parent.tag != "body":
                path += [parent.tag] * (parent.tag != "p") + [parent.attributes.get("href")] * (
                    parent.tag == "a"
                )
                parent = parent.parent
            words += [(word, *path) for word in re.findall(r"\w\d+x|[][`*|#>]", node.text_content)]
    return sorted(words)


@pytest.mark.parametrize("seed", range(60))
def test_the_parts_of_any_document_render_as_the_document_does(seed):
    author = Author(seed)
    page, budget = page_of(author.document()), author.rng.choice([90, 150, 400])
    for pieces in (parts_of(page, budget), chunks(page, budget)):
        assert all(0 < estimate_tokens(piece.markdown) <= budget for piece in pieces)
        found = sorted(word for piece in pieces for word in rendered_words(piece.markdown))
        assert found == rendered_words(page.markdown)
    assert estimate_tokens(query(page, page.markdown[:200], budget).markdown) <= budget


def test_a_term_stays_with_its_definition_and_a_name_is_sought_whole():
    names = ["maintenance_work_mem", "autovacuum_work_mem", "work_mem", "hash_mem_work"]
    entries = "".join(f"<dt>{name}<dd>{PROSE} {PROSE}" for name in names)
    page = plainpage.convert(f"<dl>{entries}</dl>", whole_page=True)
    assert all(chunk.markdown.endswith(".") for chunk in plainpage.chunks(page, 100))
    best = max(plainpage.query(page, "What is work_mem?").passages, key=lambda found: found.score)
    assert best.markdown.startswith("**work_mem**")
