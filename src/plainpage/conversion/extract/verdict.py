"""A verdict instead of junk: refuse what is not a page, and warn of what may not be all of one."""

import re
from typing import Final

from plainpage.conversion.extract import challenges
from plainpage.conversion.extract.choice import Choice
from plainpage.conversion.survey import Survey
from plainpage.errors import NeedsRendering, NoContent
from plainpage.page import PageWarning

_LITTLE_TEXT: Final = 200
_TEASER_TEXT: Final = 2500
_SURE_ENOUGH: Final = 0.72

_SCRIPT_NOTICE: Final = re.compile(
    r"\W*(?:loading|please wait|wird geladen)\b[\w ]{0,25}\W*$"
    r"|(?=.*\bjava ?script\b).*\b(?:enabl|disabl|requir|turn|activ|aktiv|support|need|without)",
    re.I,
)
_PLEA: Final = re.compile(r"loading|please|requir|must|need", re.I)
_MOUNT_POINTS: Final = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #app-root, #react-root, #q-app, app-root, "
    "[data-reactroot], [ng-app], [ng-view], main, [role=main]"
)
_NOT_FOUND: Final = re.compile(
    r"\W*(?:(?:oops|sorry|whoops)\W+)?(?:error\W*)?(?:404\W*(?:error\W*)?)?"
    r"(?:(?:this |that |the )?(?:page|file|document|article|content|post) )?"
    r"(?:(?:was |is |could |can.?)?(?:not|.t) (?:be )?found|does ?n.t exist|(?<=404)|(?<=404 error)"
    r"|nothing (?:was )?found|seite nicht gefunden|page introuvable|página no encontrada)"
    r"\W*(?:\(?404\)?)?\s*(?:$|[-|–—·:] )",
    re.I,
)
_PAYWALL: Final = re.compile(
    r"(?:subscribe|sign (?:in|up)|log ?in|register|create an? (?:free )?account|become a member)"
    r"[\w ,]{0,30} to (?:continue|keep|read|view|unlock|see|access)"
    r" (?:reading|the (?:full|rest)|this (?:article|story|post|content|page))"
    r"|(?:this (?:article|post|story|content) is|available) (?:only |exclusively |reserved )?"
    r"(?:for|to) (?:paid |paying |our )?(?:subscribers|members)|already a (?:paid )?subscriber\?"
    r"|members?-only story|reached your (?:free )?(?:article )?limit|weiterlesen mit",
    re.I,
)

_WARNINGS: Final = {
    "soft_404": "The page says that it was not found, though the site reported success. Check the URL.",
    "paywall": "This may be only the start of a page that needs a subscription or a login. "
    "Send your own login's cookie as a header.",
    "login_required": "The page asks for a login. Send your own login's cookie as a header.",
    "may_need_rendering": "The page has little text, and scripts may add more. Try render=always.",
    "unsure_extraction": "It was hard to tell the content from the rest. If something is missing, "
    "use the whole_page or select option.",
}


def says_not_found(title: str) -> bool:
    return _NOT_FOUND.match(title[:200]) is not None


def judge(page: Survey, choice: Choice, html: str) -> tuple[PageWarning, ...]:
    """Raise if there is no page here to read."""
    blocks = page.layout.blocks
    kept_size = sum(size for size, kept in zip(choice.sizes, choice.keep, strict=True) if kept)
    if sum(choice.sizes) < challenges.MOST_TEXT:
        text = " ".join(block.plain for block in blocks)
        if challenges.shows_challenge(html, page.declared.title, text):
            raise challenges.challenge_error()
    codes = []
    if kept_size < 2 * _LITTLE_TEXT and _is_shell(page, choice):
        codes.append("may_need_rendering")
    if not any(choice.keep):
        raise NoContent("The page has nothing to read.")
    if kept_size < _TEASER_TEXT:
        codes += _short_page_doubts(page, kept_size)
    if not codes and _expected_agreement(choice, kept_size) < _SURE_ENOUGH:
        codes.append("unsure_extraction")
    return tuple(PageWarning(code, _WARNINGS[code]) for code in codes)


def _is_shell(page: Survey, choice: Choice) -> bool:
    """Raise if the page is only a frame for scripts; say whether it partly is."""
    if not any("json" not in (script.attr("type") or "") for script in page.tree.scripts):
        return False
    kept = [block for block in page.layout.blocks if choice.keep[block.index]]
    lines = [block.plain for block in kept if block.plain]
    notices = [line for line in lines if len(line) < 250 and _SCRIPT_NOTICE.match(line)]
    mounts = page.tree.body.select(_MOUNT_POINTS)
    waits = any(not any(m.stripped_strings) and not m.select_one("img") for m in mounts)
    has_noscript = page.tree.body.select_one("noscript") is not None
    if not (waits or has_noscript):
        notices = [line for line in notices if len(line) < 60 and _PLEA.search(line)]
    said = [b for b in kept if b.plain and b.plain not in notices and b.plain != page.headline.text]
    trusted = any(choice.scores[block.index] > 0.5 and not block.linked for block in said)
    if (not said and (waits or notices or not kept)) or (
        waits and not trusted and sum(choice.sizes) < challenges.MOST_TEXT
    ):
        raise NeedsRendering(
            "The page is built by JavaScript, and its HTML has nothing to read. Read its "
            "URL with rendering on."
        )
    return waits or bool(notices and has_noscript)


def _short_page_doubts(page: Survey, kept_size: float) -> list[str]:
    titles = (page.headline.text or "", page.declared.title or "")
    if kept_size < 1000 and any(map(says_not_found, titles)):
        return ["soft_404"]
    is_locked = any(
        str(free).lower() == "false"
        for t in page.declared.things
        if (free := t.get("isAccessibleForFree")) is not None
    )
    notices = (b.text for b in page.layout.blocks if 15 < len(b.text) < 300 and not b.code)
    if is_locked or any(_is_paywall_notice(text) for text in notices):
        return ["paywall"]
    if kept_size < 2 * _LITTLE_TEXT and page.tree.body.select_one("input[type=password]"):
        return ["login_required"]
    return []


def _is_paywall_notice(text: str) -> bool:
    # The cheap test first: this runs on every block of a short page.
    if not any(word in text for word in ("ubscri", " to ", "ember", "limit", "eiterlesen")):
        return False
    match = _PAYWALL.search(text.replace("\0", ""))
    return match is not None and text[max(match.start() - 1, 0)] not in "\"“‘'"


def _expected_agreement(choice: Choice, kept_size: float) -> float:
    """The F1 that the model itself expects for what was kept."""
    expected = list(map(float.__mul__, choice.scores, map(float, choice.sizes)))
    shared = sum(size for size, kept in zip(expected, choice.keep, strict=True) if kept)
    return 2 * shared / (sum(expected) + kept_size) if kept_size else 1
