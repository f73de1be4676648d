"""The content of made pages, one function for each kind of page."""

from training.made import chrome
from training.made.kit import CONTENT as C
from training.made.kit import Kit
from training.made.long_pages import long_read
from training.made.parts import code, flow, items, paragraph, table

# In a manual these are subjects, though elsewhere they name the furniture.
_SUBJECTS = (
    "Navigation|Search|Menus|Footer|Headers|Sharing|Advertising|Login|Privacy|Subscriptions|Related work"
    "|Pagination|Comments|Cookies|Widgets|Social|Banners|See also|Sidebar|Feedback|Examples|Options"
)


def title(kit: Kit, text: str) -> str:
    lead = kit.maybe(
        0.3,
        kit.tag(
            "p|div",
            "lead|subtitle|standfirst|intro",
            C + kit.pick(f"{kit.sentence()}|{kit.brief()}"),
        ),
    )
    return (
        kit.tag("header|div", "page-header|hero|title-block", f"<h1>{C}{text}</h1>", lead)
        if kit.chance(0.5)
        else f"<h1>{C}{text}</h1>{lead}"
    )


def article(kit: Kit) -> str:
    chunked, interrupted = kit.chance(0.25), kit.chance(0.4)
    parts = [paragraph(kit) + flow(kit, 0, 3)]
    for _ in kit.some(0, 5):
        parts.append(kit.maybe(0.4 * interrupted, chrome.interruption(kit)))
        parts.append(kit.maybe(0.4, f"<h2>{C}{kit.phrase()}</h2>") + flow(kit, 1, 3))
    if kit.chance(0.3):
        parts += [kit.maybe(0.6, chrome.interruption(kit)), f"<p>{C}{kit.brief()}</p>"]
    for _ in kit.some(1, 2) if chunked else ():
        parts[::2] = (
            kit.tag("div", "block|text|row", kit.tag("div", "rich-text|inner", part))
            for part in parts[::2]
        )
    return (
        kit.tag("div", "content|post-body|prose|entry", *parts)
        if kit.chance(0.5)
        else "".join(parts)
    )


def manual(kit: Kit) -> str:
    sections = [paragraph(kit) for _ in kit.some(0, 2)]
    wrapper = kit.pick("section|section|div")
    for _ in kit.some(1, 6):
        name = kit.pick(_SUBJECTS) if kit.chance(0.5) else kit.phrase(1, 3)
        slug = name.lower().replace(" ", "-").replace('"', "")
        sections.append(
            f'<{wrapper} id="{slug}"><h2>{C}{name}</h2>{paragraph(kit)}{flow(kit, 0, 2)}</{wrapper}>'
        )
    return "".join(sections) + kit.maybe(0.4, paragraph(kit))


def reference(kit: Kit) -> str:
    entries = []
    for _ in kit.some(2, 12):
        arguments = ", ".join(f"{kit.handle()}: {kit.link(kit.handle())}" for _ in kit.some(0, 3))
        signature = kit.tag(
            "dt|h3|h4|div",
            "signature|method|member-name|proto",
            f"<code>{C}{kit.handle()}({arguments})</code>",
        )
        details = kit.maybe(
            0.5,
            f"<dl><dt>{C}{kit.pick('Parameters|Returns|Throws|See also|Since')}</dt><dd>{items(kit)}</dd></dl>",
        )
        body = kit.tag(
            "dd|div", "docblock|description|doc", paragraph(kit), details, kit.maybe(0.3, code(kit))
        )
        entries.append(kit.tag("dl|section|div", "function|member|item", signature, body))
    index = "".join(f"<li>{kit.link(C + kit.handle())}</li>" for _ in kit.some(3, 25))
    return (
        paragraph(kit)
        + kit.maybe(0.3, f"<h2>{C}{kit.pick('Functions|Classes|Modules')}</h2><ul>{index}</ul>")
        + "".join(entries)
    )


def contents(kit: Kit) -> str:
    chapters = (
        f"<li>{kit.link(C + kit.phrase())}<ul>{''.join(f'<li>{kit.link(C + kit.phrase())}</li>' for _ in kit.some(0, 5))}</ul></li>"
        for _ in kit.some(3, 12)
    )
    return kit.maybe(0.7, paragraph(kit)) + kit.tag(
        "div", "toctree|index|contents|chapters", f"<ul>{''.join(chapters)}</ul>"
    )


def thread(kit: Kit) -> str:
    posts = []
    stats, actions = kit.chance(0.5), kit.chance(0.6)
    for _ in kit.some(2, 9):
        author = kit.tag(
            "div|span|h4", "author|user|poster", kit.link(C + kit.handle(), "username|name")
        )
        about = kit.tag(
            "div",
            "user-stats|joined",
            f"{kit.pick('Messages|Joined|Reputation')} {kit.rng.randint(1, 5000)}",
        )
        text = (
            C + kit.brief() if kit.chance(0.3) else flow(kit, 0, 1) + f"<p>{C}{kit.prose(1, 3)}</p>"
        )
        buttons = kit.tag(
            "div",
            "actions|controls",
            kit.link("Reply"),
            " ",
            kit.link(kit.pick("Like|Report|Share")),
        )
        posts.append(
            kit.tag(
                "article|div|li",
                "post|message|reply|answer",
                kit.tag("div|header", "meta|user-info", author, about * stats),
                kit.tag("div", "message-body|post-text|body", text),
                buttons * actions,
            )
        )
    return kit.tag("div", "thread|topic|posts|discussion", *posts)


def listing(kit: Kit) -> str:
    image, summary, dated, priced = (kit.chance(p) for p in (0.4, 0.8, 0.4, 0.25))
    cards = (
        kit.tag(
            "article|div|li",
            "card|item|entry|result|teaser",
            kit.image(C) * image,
            kit.tag("h2|h3", "title|name", kit.link(C + kit.phrase(2, 8))),
            kit.tag(
                "p|div",
                "excerpt|summary|description",
                C + kit.pick(f"{kit.sentence()}|{kit.brief()}"),
            )
            * summary,
            kit.tag("div|time", "date|meta", C + kit.date()) * dated,
            kit.tag("div", "price", C + kit.price()) * priced,
        )
        for _ in kit.some(3, 14)
    )
    return kit.maybe(0.3, paragraph(kit)) + kit.tag("div|section", "list|grid|results|feed", *cards)


def product(kit: Kit) -> str:
    offer = kit.tag("p|div", "price|product-price", C + kit.price()) + kit.maybe(
        0.5,
        kit.tag(
            "p|div",
            "availability|stock",
            C + kit.pick("In stock|Only 3 left|Ships in 2 days|Sold out"),
        ),
    )
    facts = f"<h2>{C}{kit.pick('Details|Technical data|Features|Specs')}</h2>{kit.rng.choice([table, items])(kit)}"
    return (
        offer
        + "<form><button>Add to cart</button></form>"
        + kit.tag("div|section", "description|product-info", paragraph(kit), flow(kit, 0, 1))
        + kit.tag("div|section", "specs|attributes", facts)
    )


def plans(kit: Kit) -> str:
    cards = (
        kit.tag(
            "div",
            "plan|tier|pricing-card",
            f"<h3>{C}{kit.pick('Free|Starter|Pro|Team|Business')}</h3>",
            kit.tag(
                "p|div", "price|amount", f"{C}{kit.price()} {kit.pick('per month|/mo|a year')}"
            ),
            items(kit, 4),
            kit.link(kit.pick("Get started|Buy now|Contact sales"), "button|cta"),
        )
        for _ in kit.some(2, 4)
    )
    return kit.tag("div|section", "plans|pricing|tiers", *cards) + kit.maybe(0.3, questions(kit))


def releases(kit: Kit) -> str:
    linked, wrapped = kit.chance(0.5), kit.chance(0.6)
    entries = []
    for _ in kit.some(2, 10):
        version = (
            C + kit.pick("v|Version |") + ".".join(str(kit.rng.randint(0, 12)) for _ in range(3))
        )
        entry = f"<h2>{kit.link(version) if linked else version}</h2>" + kit.tag(
            "p|div|time", "date|", C + kit.date()
        )
        entry += (
            kit.maybe(0.2, paragraph(kit))
            + kit.maybe(0.4, f"<h3>{C}{kit.pick('Added|Fixed|Changed')}</h3>")
            + items(kit)
        )
        entries.append(
            kit.tag("section|article|div", "version|entry|update", entry) if wrapped else entry
        )
    return "".join(entries)


def questions(kit: Kit) -> str:
    entries = (
        kit.tag(
            "details|div",
            "faq-item|accordion-item|question",
            kit.tag("summary|h3", "", f"{C}{kit.phrase(3, 8)}?"),
            kit.tag("div", "answer|panel", paragraph(kit)),
        )
        for _ in kit.some(2, 8)
    )
    return kit.tag("div|section", "faq|accordion", *entries)


def notice(kit: Kit) -> str:
    return f"<p>{C}{kit.pick(f'{kit.sentence()}|{kit.brief()}')}</p>" + kit.maybe(
        0.5, f"<p>{kit.link(C + kit.phrase(1, 4))}</p>"
    )


def contact(kit: Kit) -> str:
    lines = [
        f"<address>{C}{kit.rng.randint(1, 99)} {kit.phrase(1, 2)}<br>{kit.phrase(1, 1)}</address>",
        f"<p>{kit.link(f'{C}{kit.handle()}@example.com')}</p>",
        f"<p>{C}{kit.pick('Phone:|Tel.|Call')} {kit.rng.randint(10**8, 10**9)}</p>",
        *(f"<p><b>{C}{kit.phrase(1, 2)}:</b> {kit.phrase(1, 3)}</p>" for _ in kit.some(0, 3)),
    ]
    kit.rng.shuffle(lines)
    return paragraph(kit) + kit.tag(
        "div|section", "details|contact|info", *lines[: kit.rng.randint(2, 5)]
    )


KINDS = {
    contact: 0.7,
    article: 7,
    manual: 3,
    long_read: 2.5,
    reference: 1.5,
    contents: 1,
    thread: 2,
    listing: 2,
    product: 1,
    plans: 1,
    releases: 1.5,
    questions: 0.7,
    notice: 2.5,
}


def page(kit: Kit) -> str:
    kind = kit.rng.choices(list(KINDS), list(KINDS.values()))[0]
    headline = kit.phrase(1, 7)
    body = title(kit, headline) + kind(kit)
    after = chrome.after_content(kit)
    if kind in (article, product):
        after += kit.maybe(0.3, chrome.teasers(kit))
    if kind is article:
        after += kit.maybe(0.2, chrome.comments(kit))
    body = kit.tag("article|div", "post|page|document", body) if kit.chance(0.6) else body
    main = kit.tag("main|main|div", "main|content|container", body, after)
    if kind is not notice or kit.chance(0.6):
        side = kit.maybe(0.25, chrome.sidebar(kit))
        main = side + main if kit.chance(0.5) else main + side
        main = (
            kit.maybe(0.9, chrome.header(kit))
            + main
            + kit.maybe(0.9, chrome.footer(kit))
            + kit.maybe(0.1, chrome.consent(kit))
        )
    return f"<!DOCTYPE html><title>{headline}{kit.maybe(0.5, ' | ' + kit.phrase(1, 2))}</title><body>{main}"
