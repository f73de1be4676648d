"""What running text is made of: paragraphs, lists, tables, code and the like."""

from training.made.kit import CONTENT as C
from training.made.kit import Kit


def paragraph(kit: Kit) -> str:
    text = kit.brief() if kit.chance(0.3) else kit.prose(1, 3)
    return f"<p>{C}{text}{kit.maybe(0.15, ' ' + kit.link(kit.phrase()))}</p>"


def items(kit: Kit, most_words: int = 8) -> str:
    tag, linked = kit.pick("ul|ul|ol"), kit.chance(0.2)
    texts = (C + kit.phrase(1, most_words) for _ in kit.some(1, 6))
    return f"<{tag}>{''.join(f'<li>{kit.link(t) if linked else t}</li>' for t in texts)}</{tag}>"


def table(kit: Kit) -> str:
    columns = kit.some(2, 4)

    def row(cell: str) -> str:
        texts = (kit.phrase(1, 3) if kit.chance(0.6) else kit.rng.randint(1, 999) for _ in columns)
        return "<tr>" + "".join(f"<{cell}>{C}{text}</{cell}>" for text in texts) + "</tr>"

    return f"<table>{kit.maybe(0.7, row('th'))}{''.join(row('td') for _ in kit.some(2, 6))}</table>"


def code(kit: Kit) -> str:
    lines = "\n".join(
        f"{kit.handle()} = {kit.handle()}({kit.rng.randint(0, 99)})" for _ in kit.some(1, 6)
    )
    caption = kit.maybe(0.2, kit.tag("div", "code-title|filename", f"{C}{kit.handle()}.py"))
    return kit.tag("div", "highlight|code-block|", caption, f"<pre><code>{C}{lines}</code></pre>")


def structure(kit: Kit) -> str:
    panels = (
        f'<div role="tabpanel"><p class="tab-label"><b>{C}{kit.phrase(1, 2)}</b></p>{kit.rng.choice([code, paragraph])(kit)}</div>'
        for _ in kit.some(2, 3)
    )
    terms = (
        f"<dt>{C}{kit.phrase(1, 2)}</dt><dd>{C}{kit.phrase(3, 12)}</dd>" for _ in kit.some(1, 4)
    )
    source = kit.maybe(0.5, kit.tag("footer|cite|p", "source|", C + kit.phrase()))
    return kit.rng.choice(
        [
            items(kit),
            items(kit),
            table(kit),
            code(kit),
            f"<figure>{kit.image(C)}<figcaption>{C}{kit.phrase(3, 12)}</figcaption></figure>",
            f"<p>{kit.image(C)}</p>",
            f"<blockquote>{paragraph(kit)}{source}</blockquote>",
            "".join(f"<div>{C}{kit.phrase(1, 3)}</div>" for _ in kit.some(1, 3)),
            f"<dl>{''.join(terms)}</dl>",
            f"<details><summary>{C}{kit.phrase()}</summary>{paragraph(kit)}</details>",
            kit.tag(
                "div|aside",
                "note|callout|alert|tip|warning",
                f"<p><b>{C}{kit.pick('Note|Tip|Warning')}</b></p>",
                paragraph(kit),
            ),
            kit.tag("div", "tabs|tab-group", *panels),
        ]
    )


def flow(kit: Kit, least: int, most: int) -> str:
    return "".join(
        structure(kit) if kit.chance(0.35) else paragraph(kit) for _ in kit.some(least, most)
    )
