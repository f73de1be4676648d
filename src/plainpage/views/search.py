"""The passages of a page that bear on a question."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from plainpage.errors import InvalidOption
from plainpage.escaping import escape_text, link_target
from plainpage.page import Page
from plainpage.tokens import Counter, estimate_tokens
from plainpage.views import ranking
from plainpage.views.headings import Heading
from plainpage.views.packing import Packer, Piece
from plainpage.views.paging import check_budget
from plainpage.views.passages import pieces, sections
from plainpage.views.structure import structure_of

DEFAULT_QUERY_TOKENS = 1000
GAP = "[…]"
_PASSAGE_TOKENS = 100
_NEIGHBOUR_WEIGHT = 0.3
_MOST_TRIES = 300


class Passage(NamedTuple):
    markdown: str
    headings: tuple[str, ...]
    url: str | None
    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class Excerpt:
    markdown: str
    """Empty if no word of the question is on the page."""
    passages: tuple[Passage, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"passages": [passage._asdict() for passage in self.passages]}


class _Candidate(NamedTuple):
    piece: Piece
    path: list[Heading]
    opens_section: bool
    term: str


def query(
    page: Page,
    question: str,
    max_tokens: int = DEFAULT_QUERY_TOKENS,
    *,
    count: Counter | None = None,
) -> Excerpt:
    """The most relevant passages that fit, in page order, each under its headings and its link."""
    check_budget(max_tokens)
    if not isinstance(question, str) or not question.strip():
        raise InvalidOption("query must be a question, or some words to look for.")
    count = count or estimate_tokens
    candidates = _candidates(page, min(_PASSAGE_TOKENS, max(max_tokens // 3, 1)), count)
    if not candidates:
        return Excerpt("", ())
    scores = _scores(question, candidates)
    chosen: list[int] = []
    labelled: set[int] = set()
    room = max_tokens - count(GAP)
    ranked = sorted((i for i, score in enumerate(scores) if score > 0), key=lambda i: -scores[i])
    for index in ranked[:_MOST_TRIES]:
        piece, path, *_ = candidates[index]
        label = "" if id(path) in labelled else _label(page, path)
        if (cost := count(f"{label}\n\n{piece.markdown}\n\n{GAP}")) <= room:
            room -= cost
            chosen.append(index)
            labelled.add(id(path))
    # A caller's counter may make more of the whole than of its parts.
    while count(markdown := _write(page, candidates, sorted(chosen))) > max_tokens:
        chosen.pop()
    passages = (
        Passage(
            piece.markdown,
            tuple(h.title for h in path),
            _url(page, path),
            *piece[1:],
            round(scores[index], 3),
        )
        for index in sorted(chosen)
        for piece, path, *_ in [candidates[index]]
    )
    return Excerpt(markdown, tuple(passages))


def _candidates(page: Page, size: int, count: Counter) -> list[_Candidate]:
    structure = structure_of(page.markdown)
    packer = Packer(structure, size, count)
    heading_ends = {block.start: block.end for block in structure.blocks if block.level}
    terms = {block.start: structure.text(block) for block in structure.blocks if block.is_term}
    term_starts, found = list(terms), list[_Candidate]()
    for path, start, end in sections(page) if structure.blocks else ():
        first = heading_ends[start] if path else start
        # A passage keeps to one term's definition, as it keeps to one section.
        inside = term_starts[bisect_right(term_starts, first) : bisect_left(term_starts, end)]
        opening = len(found)
        for low, high in pairwise([first, *inside, end]):
            for piece in pieces(packer, low, high):
                term = terms.get(low, "").strip()
                found.append(_Candidate(piece, path, len(found) == opening, term))
    return found


def _scores(question: str, candidates: list[_Candidate]) -> list[float]:
    # A section's opening answers for its heading, so it is read as if the heading were its text.
    texts = [
        f"{path[-1].title} {piece.markdown}" if path and opens else piece.markdown
        for piece, path, opens, _ in candidates
    ]
    subjects = [" ".join([*(h.title for h in c.path), c.term]) for c in candidates]
    own = ranking.scores(question, texts, subjects)
    # An answer often follows the passage that has the question's words.
    return [
        score + (0 if candidate.opens_section else _NEIGHBOUR_WEIGHT * before)
        for score, before, candidate in zip(own, [0, *own], candidates, strict=False)
    ]


def _url(page: Page, path: list[Heading]) -> str | None:
    return path[-1].url if path else page.final_url


def _label(page: Page, path: list[Heading]) -> str:
    titles = escape_text(" › ".join(h.title[:80] for h in path) or page.title or "Top")
    url = _url(page, path)
    return f"## [{titles}]({link_target(url)})" if url else f"## {titles}"


def _write(page: Page, candidates: list[_Candidate], chosen: list[int]) -> str:
    blocks: list[str] = []
    previous = -1
    for index in chosen:
        piece, path, opens, _ = candidates[index]
        gap = [GAP] if index > previous + 1 else []
        if previous >= 0 and path is candidates[previous].path:
            blocks += gap
        else:
            blocks += [*gap, _label(page, path)] if opens else [_label(page, path), *gap]
        blocks.append(piece.markdown)
        previous = index
    return "\n\n".join([*blocks, GAP] if 0 <= previous < len(candidates) - 1 else blocks)
