"""What surrounds and interrupts the content of a made page."""

from training.made.kit import Kit

_MENU = "Home|About|Blog|Docs|Pricing|Contact|Log in|Sign up|Support|Shop|News|Careers|Community"


def menu(kit: Kit, least: int = 3, most: int = 8) -> str:
    labels = (
        kit.pick(_MENU) if kit.chance(0.6) else kit.phrase(1, 3) for _ in kit.some(least, most)
    )
    if kit.chance(0.25):
        return kit.tag("div|p", "links|menu", kit.pick(" | · |<br>").join(map(kit.link, labels)))
    return kit.tag("ul", "menu|nav-list|", *(f"<li>{kit.link(label)}</li>" for label in labels))


def header(kit: Kit) -> str:
    return kit.tag(
        "header|div",
        "header|masthead|topbar|site-head|navbar",
        kit.link(kit.phrase(1, 2), "logo|home-link"),
        kit.maybe(0.2, kit.tag("p", "tagline|slogan", kit.phrase(3, 7))),
        kit.tag("nav|nav|div", "navigation|main-menu", menu(kit)),
    )


def footer(kit: Kit) -> str:
    notice = kit.pick(
        "© 2024 {}|Copyright {}. All rights reserved.|{} Ltd. All rights reserved|Powered by {}"
    ).format(kit.phrase(1, 2))
    legal = " ".join(
        kit.link(kit.pick("Privacy|Terms|Imprint|Cookie policy|Legal")) for _ in kit.some(0, 3)
    )
    columns = (f"<div><h4>{kit.phrase(1, 2)}</h4>{menu(kit, 2, 5)}</div>" for _ in kit.some(2, 4))
    return kit.tag(
        "footer",
        "footer|page-footer|colophon",
        kit.maybe(0.4, "".join(columns)),
        f"<p>{notice}</p>",
        legal,
    )


def sidebar(kit: Kit) -> str:
    titles = "Categories|Recent posts|Archives|On this page|Popular|Contents"
    widgets = (
        kit.tag("div|section", "widget|box", f"<h3>{kit.pick(titles)}</h3>", menu(kit))
        for _ in kit.some(1, 3)
    )
    return kit.tag("aside|div", "sidebar|side|toc|rail", *widgets)


def sign_up(kit: Kit) -> str:
    pitch = kit.pick(
        "Get our best stories in your inbox.|Sign up for the newsletter and never miss an update."
        "|Thanks for reading! Subscribe to receive new posts and support my work."
        "|Like what you see? We send one email a month, and you can leave whenever you want."
        f"|Stay in the loop with weekly news and offers.|{kit.prose(1, 2)}"
    )
    form = f"<form><input type=email><button>{kit.pick('Subscribe|Sign up')}</button></form>"
    names = "newsletter|subscribe-box|signup|email-capture|subscription|newsletter-signup|optin"
    return f'<div class="{kit.pick(names)}">{kit.maybe(0.4, f"<h3>{kit.phrase()}</h3>")}<p>{pitch}</p>{form}</div>'


def interruption(kit: Kit) -> str:
    if kit.chance(0.45):
        return sign_up(kit)
    if kit.chance(0.7):
        label = kit.pick(
            "Advertisement|ADVERTISEMENT|Sponsored|Ad|Story continues below advertisement|Anzeige"
        )
        return kit.tag(
            "div|aside",
            "ad|advert|ad-slot|ad-container|sponsor",
            kit.tag("span|p", "label|", label),
        )
    return share_bar(kit)


def share_bar(kit: Kit) -> str:
    links = (
        kit.link(kit.pick("Facebook|Twitter|LinkedIn|Email|Share|Print")) for _ in kit.some(2, 4)
    )
    return kit.tag(
        "div", "share|social|sharing", kit.maybe(0.5, "<span>Share this:</span> "), " ".join(links)
    )


def teasers(kit: Kit) -> str:
    title = kit.pick(
        "Related articles|Read next|You may also like|More stories|Recommended for you|Keep reading"
    )
    with_text, with_image = kit.chance(0.7), kit.chance(0.4)
    cards = (
        kit.tag(
            "article|div|li",
            "card|teaser|post-preview",
            kit.image() * with_image,
            f"<h3>{kit.link(kit.phrase(2, 8))}</h3>",
            f"<p>{kit.prose(1, 2)}</p>" * with_text,
        )
        for _ in kit.some(2, 5)
    )
    return kit.tag(
        "section|div|aside", "related|more-posts|recommended|read-next", f"<h2>{title}</h2>", *cards
    )


def comments(kit: Kit) -> str:
    entries = (
        f'<li class="comment"><div class="comment-author">{kit.handle()} says:</div><time>{kit.date()}</time>'
        f'<div class="comment-body"><p>{kit.prose(1, 3)}</p></div>{kit.link("Reply")}</li>'
        for _ in kit.some(1, 6)
    )
    title = kit.pick("Comments|3 comments|Responses|Leave a reply")
    return f'<section id="comments"><h2>{title}</h2><ol class="comment-list">{"".join(entries)}</ol></section>'


def after_content(kit: Kit) -> str:
    question = kit.pick(
        "Was this helpful?|Did you find what you were looking for?|Rate this page|Is this article useful?"
    )
    parts = [
        kit.tag(
            "div",
            "feedback|rating|helpful",
            f"<p>{question}</p><button>Yes</button><button>No</button>",
        ),
        kit.tag(
            "div|nav",
            "pager|pagination",
            kit.link("Previous " + kit.phrase()),
            " ",
            kit.link("Next " + kit.phrase()),
        ),
        kit.tag("div|p", "edit-link|", kit.link("Edit this page")),
        share_bar(kit),
        sign_up(kit),
    ]
    return "".join(part for part in parts if kit.chance(0.15))


def consent(kit: Kit) -> str:
    text = kit.pick(
        "We use cookies to improve your experience. By continuing you agree to our use of cookies."
        "|This website stores cookies on your computer to analyse traffic and personalise content."
    )
    return kit.tag("div", "cookie-banner|consent|gdpr", f"<p>{text}</p>", kit.link("Accept"))
