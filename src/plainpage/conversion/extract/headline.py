"""The page's real headline: the heading that its declared titles agree with."""

import re
from itertools import islice
from typing import Final, NamedTuple

from plainpage.conversion.extract.declared import Declared, clean
from plainpage.conversion.invisible import one_line
from plainpage.conversion.layout import Frame, Layout

_SEPARATOR: Final = re.compile(
    r"\s+(?:[-|–—·•»«:/>~]|::|--|\|\|)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])_"
)
_WORD: Final = re.compile(r"[^\W\u2e80-\u9fff]+|[\u2e80-\u9fff]")
_LABEL: Final = re.compile(r"(?:Thread|Topic|Title|Blog|Subject): ?|.{0,25}(?: \d{4} |[“\"])")
_MOST_CANDIDATES: Final = 12
_LONGEST: Final = 300


class Headline(NamedTuple):
    text: str | None
    frame: Frame | None
    """The heading that stands in the headline's place on the page, if any."""


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def heading_text(layout: Layout, frame: Frame) -> str:
    blocks = layout.blocks[frame.start : min(frame.end, frame.start + 4)]
    return one_line(" ".join(block.plain for block in blocks))


def find_headline(layout: Layout, declared: Declared, site_names: list[str]) -> Headline:
    stated = [*declared.meta("og:title"), clean(next(declared.linked_data("headline"), None))]
    titles = [t for t in (*stated, declared.title, *declared.meta("twitter:title")) if t]
    sites = {"".join(words(name)) for name in site_names}
    bare = [_without_site(title, sites) for title in dict.fromkeys(titles)]
    known = [set(words(title)) for title in bare]
    # A long name of the site may have stayed on the title, and have a heading of its own.
    leads = (words(_SEPARATOR.split(title, 1)[0]) for title in bare)
    known += [
        set(lead) for lead in leads if len(lead) > 1 and not _names_site("".join(lead), sites)
    ]
    headings = [f for f in layout.frames if f.kind == "heading" and f.end > f.start]
    best, best_score = Headline(bare[0] if bare else None, None), 0.0
    for level, bonus in (("h1", 0.3), ("h2", -0.55), ("h3", -0.7)):
        if best_score >= 1 + bonus:
            break
        frames = [frame for frame in headings if frame.element.tag == level]
        for frame in islice(frames, _MOST_CANDIDATES):
            text = heading_text(layout, frame)
            own = words(text) if len(text) <= _LONGEST else []
            if not own or ("".join(own) in sites and set(own) not in known):
                continue
            if declared.title and declared.title.endswith(f" {text}") and _is_masthead(frame):
                continue
            unique = set(own)
            agreement = max(
                (2 * len(unique & k) / (len(unique) + len(k)) for k in known), default=0
            )
            score = agreement + bonus
            if agreement < 0.25 and known and (len(frames) > 1 or _is_masthead(frame)):
                score = 0
            if score > best_score:
                best, best_score = Headline(text, frame), score
    if best.frame is not None and (full := _shown_in_part(best.text or "", bare)):
        return Headline(full, best.frame)
    if best.frame is not None and stated[0] and not declared.is_article:
        # A landing page's heading is a slogan, or the title with a label beside it.
        shown, title = set(words(best.text or "")), set(words(bare[0]))
        if len(title) > 2 and (
            title < shown or len(title & shown) < 0.17 * (len(title) + len(shown))
        ):
            return Headline(bare[0], best.frame)
    return best


def _shown_in_part(heading: str, titles: list[str]) -> str | None:
    """The declared title, if the heading cuts it short, or puts a label such as "Thread:" before it."""
    for title in titles:
        if heading.endswith(("...", "…")) and title.startswith(heading.rstrip(".…")):
            return title
        label, found, rest = heading.partition(title)
        if found and len(title) > 15 and not words(rest) and _LABEL.fullmatch(label):
            return title
    return None


def _is_masthead(frame: Frame) -> bool:
    return frame.element.matches(
        "[class*=site-], .menu-title, [class*=logo], [id*=logo], [class*=logo] *, [role=banner] *, "
        ":has(> a[href='/'], > a[rel=home])"
    )


def _without_site(title: str, sites: set[str]) -> str:
    """Cut the site's name, and what stands beyond it, off either end."""
    # In `Vector< T > Reference`, the sign closes a bracket.
    separators = [s for s in _SEPARATOR.finditer(title) if ">" not in s[0] or "<" not in title]
    if not separators:
        return title
    starts = [0, *(separator.end() for separator in separators)]
    ends = [*(separator.start() for separator in separators), len(title)]
    parts = [title[start:end] for start, end in zip(starts, ends, strict=True)]
    is_site = [_names_site("".join(words(part)), sites) for part in parts]
    first, last = 0, len(parts) - 1
    if True in is_site[1:]:
        last = is_site.index(True, 1) - 1
    elif is_site[0]:
        first = 1
    elif len(parts[-1]) <= max(len(parts[0]), 20):
        last -= 1  # With no name to go by, a short last part is the site's.
    while last > first and "|" in separators[last - 1][0] and len(parts[last]) < len(parts[first]):
        last -= 1
    return title[starts[first] : ends[last]] or title


def _names_site(part: str, sites: set[str]) -> bool:
    return any(
        part == site or (len(site) > 3 and site in part and len(part) <= len(site) + 10)
        for site in sites
    )
