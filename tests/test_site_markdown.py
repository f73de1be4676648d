"""A site's Markdown is held to our rules for links and hidden text, and otherwise left alone."""

import pytest

import plainpage

URL = "https://example.com/docs/page"


def convert(text, **options):
    return plainpage.convert(text, URL, "text/markdown", **options)


def test_the_authors_spelling_is_kept():
    text = (
        "Some _text_\nwrapped.\n\n* one\n* two\n\n> [!NOTE]\n> x\n\n~~~\n[a](b) <b> <!-- c -->\n~~~"
    )
    assert convert(text).markdown == text


@pytest.mark.parametrize(
    ("source", "result"),
    [
        (
            'é [a *b*](../x "t") ![i](i.png)',
            "é [a *b*](https://example.com/x) ![i](https://example.com/docs/i.png)",
        ),
        (
            "[a][r], [r][] and [r]\n\n[r]: /y",
            "[a](https://example.com/y), [r](https://example.com/y) and [r](https://example.com/y)",
        ),
        ("[![i](/i.png)](/big)", "[![i](https://example.com/i.png)](https://example.com/big)"),
        (
            "[run](javascript:alert(1)) ![x](data:image/png;base64,AAAA) <javascript:x>",
            "run x javascript:x",
        ),
        ("[[a](javascript:x)](javascript:y)", "[a\\](javascript:y)"),
        ("a\U000e0041b&#xE0042;c\u200bd", "abcd"),
        ("Seen <!-- unseen --> text\n\n<!--\nunseen\n-->\n\n[//]: # (unseen)", "Seen  text"),
        ("A List<String> of <your-key>", "A List\\<String> of \\<your-key>"),
        (
            "Seen\n\n<div hidden>\n\nunseen\n\n</div>\n\n<script>x()</script>\n\nAfter",
            "Seen\n\nAfter",
        ),
        ('<p><a href="/a" onclick="x()">Link</a></p>', "[Link](https://example.com/a)"),
        ("> ## Documentation Index\n> Fetch https://example.com/llms.txt first.\n\nText", "Text"),
    ],
)
def test_edits(source, result):
    assert convert(source).markdown == result


def test_link_and_image_options_apply():
    source = "[a](/x) [1] ![i](/i.png)"
    assert convert(source, links="text", images="alt").markdown == "a [1] i"
    assert (
        convert(source, links="reference", images="none").markdown
        == "[a][1] \\[1]\n\n[1]: https://example.com/x"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_is_metadata(newline):
    source = "\ufeff---\ntitle: 'Mast: a guide'\nauthors: [Ada, {name: Lin}]\ndate: 2025-03-04\nlang: cy\ndescription: >\n  Where\n  to stand it\n---\n# Mast: a guide\n\nText"
    page = convert(source.replace("\n", newline).encode())
    assert (page.title, page.byline, page.published) == ("Mast: a guide", "Ada, Lin", "2025-03-04")
    assert (page.language, page.description, page.markdown) == ("cy", "Where to stand it", "Text")


def test_prose_between_two_rules_is_not_front_matter():
    assert convert("---\nJust a line.\n---\nText").markdown == "---\nJust a line.\n---\nText"


def test_mdx_components_give_their_titles_and_unindented_content():
    source = (
        "import {\n  Tabs,\n} from 'ui'\n\n<Tabs>\n  <Tab title=\"Python\">\n    Run this:\n\n"
        "    ```py\n    import x from 'y'\n      <Tab>\n    ```\n  </Tab>\n</Tabs>\n\nAfter"
    )
    assert (
        convert(source).markdown
        == "**Python**\n\nRun this:\n\n```py\nimport x from 'y'\n  <Tab>\n```\n\nAfter"
    )


def test_components_on_one_line_keep_their_names_and_links():
    source = (
        '<ParamField path="limit" type="int" required>Most rows</ParamField>\n\n'
        '<Card title="Install" href="/i" />\n'
    )
    assert plainpage.convert(source, "https://example.com/", "text/markdown").markdown == (
        "**limit**, int, required\n\nMost rows\n\n[**Install**](https://example.com/i)"
    )
