"""Recognise a bot challenge: a page that stands in for the one asked for, and says little else."""

import re
from typing import Final

from plainpage.errors import BlockedBySite

MOST_TEXT: Final = 1500
_SAMPLE: Final = 200_000
_VENDOR: Final = re.compile(
    r"_cf_chl_opt|cf-error-details|cf-browser-verification|captcha-delivery\.com|px-captcha"
    r"|_Incapsula_Resource\?(?!SWJIYLWA)|awsWafCookie|anubis_challenge|sucuri_cloudproxy"
    r"|/errors/validateCaptcha|ddos-guard/js-challenge|/sgcaptcha/|bm-verify|/_fs-ch-"
)
_TITLE: Final = re.compile(
    r"(?:just a moment|one moment,? please|attention required|access (?:to this page has been )?denied"
    r"|pardon our interruption|robot (?:check|or human)|are you a (?:robot|human)|client challenge"
    r"|(?:vercel )?security check(?:point)?|(?:human|bot) verification|verification required"
    r"|ddos-guard|making sure you.re not a bot|checking your browser|captcha|request rejected)"
    r"\W*(?:cloudflare)?",
    re.I,
)
_DEMAND: Final = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?:.re| are) (?:a |not a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection)|verifying your browser"
    r"|enable javascript and cookies to continue|unusual traffic from your|you have been blocked"
    r"|enable js and disable any ad ?blocker|incapsula incident id|press (?:&|&amp;|and) hold"
    r"|think you were a bot|don.t have permission to access|review the security of your connection"
    r"|complete the (?:security check|captcha)|requested url was rejected",
    re.I,
)
_HTML_TITLE: Final = re.compile(r"<title[^<>]*>([^<]*)", re.I)


def challenge_error(status: int | None = None) -> BlockedBySite:
    return BlockedBySite(
        "The site answered with a bot challenge. Try its API or feed, or ask its owner for access.",
        status,
    )


def is_challenge(html: str) -> bool:
    """For an answer whose status already says that it is not the page."""
    sample = html[:_SAMPLE]
    title = _HTML_TITLE.search(sample)
    denied = bool(title and _TITLE.fullmatch(title[1].strip()))
    demand = _DEMAND.search(sample)
    # Any web server says "no permission" about a folder, and that is no challenge.
    return bool(_VENDOR.search(sample) or (demand and (denied or "permission" not in demand[0])))


def shows_challenge(html: str, title: str | None, text: str) -> bool:
    """For a page that came as a success. It takes two signs, since articles quote any one of them."""
    demand = _DEMAND.search(text)
    is_terse = len(text) < 40 or (demand is not None and demand.start() < 40 and len(text) < 200)
    signs = sum(map(bool, (title and _TITLE.fullmatch(title), demand, is_terse)))
    if signs == 0 or (demand and signs > 1):
        return signs > 0
    vendor = _VENDOR.search(html, 0, _SAMPLE)
    return vendor is not None and vendor[0] not in text
