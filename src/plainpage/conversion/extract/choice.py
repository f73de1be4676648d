"""Choose the blocks to write: the model's scores, mended so that structures stay whole."""

from typing import Any, Final, NamedTuple

from plainpage.conversion.extract import comments, kinds, prose, series, structures
from plainpage.conversion.extract.features import measure
from plainpage.conversion.extract.graph import Graph
from plainpage.conversion.extract.headline import heading_text, words
from plainpage.conversion.extract.model import shipped_model
from plainpage.conversion.extract.scored import Scored
from plainpage.conversion.layout import MOST_SCORED_BLOCKS
from plainpage.conversion.survey import Survey
from plainpage.options import Options

# A kicker or a date may stand above a heading that still leads the page.
_MOST_TEXT_ABOVE_THE_HEADLINE: Final = 160


class Choice(NamedTuple):
    keep: list[bool]
    scores: list[float]
    sizes: list[float]
    """How much text each block has."""


def choose(page: Survey, options: Options) -> Choice:
    layout = page.layout
    if options.whole_page or options.select or not 0 < len(layout.blocks) <= MOST_SCORED_BLOCKS:
        count = len(layout.blocks)
        return Choice([True] * count, [1.0] * count, [len(b.text.strip()) for b in layout.blocks])
    features = measure(layout, page.hints)
    scores = shipped_model().scores(features).tolist()
    scored = Scored(
        layout,
        scores,
        features.sizes.tolist(),
        features.graph.leaves.tolist(),
        _templates(features.graph),
    )
    headline = page.headline.frame
    structures.keep_something(scored, headline)
    comments.keep_replies(scored)
    kinds.keep_authors_and_prices(scored, headline)
    kinds.keep_wares(scored, headline, "product" in page.declared.kinds.lower())
    prose.keep_manual(scored)
    kinds.keep_reference(scored, [name or "" for name in page.declared.meta("generator")])
    series.follow_templates(scored)
    series.follow_records(scored)
    prose.keep_flows(scored)
    prose.run_on(scored)
    prose.keep_opening(scored, headline)
    prose.fill_holes(scored)
    if page.declared.is_article:
        comments.drop_comments(scored)
    structures.keep_whole(scored)
    kinds.drop_notices(scored)
    series.drop_copies(scored)
    structures.match_headings(scored, headline)
    if options.comments:
        comments.keep_comments(scored)
    return Choice(scored.keep, scored.scores, scored.sizes)


def _templates(graph: Graph[Any]) -> list[int]:
    """Blocks are alike if their boxes have the same names, and so have their parents'."""
    names, parents = graph.name_bag, graph.ancestors[0]
    templates: list[int] = (names * len(names) + names.take(parents)).take(graph.leaves).tolist()
    return templates


def without_headline(page: Survey, keep: list[bool]) -> list[bool]:
    """The title is a field of its own, so a leading heading that repeats it is left out."""
    layout, title = page.layout, page.headline.text
    headings = (f for f in layout.frames if f.kind == "heading" and any(keep[f.start : f.end]))
    first = next(headings, None)
    if first is None or title is None:
        return keep
    if words(heading_text(layout, first)) != words(title):
        return keep
    above = sum(len(block.plain) for block in layout.blocks[: first.start] if keep[block.index])
    blocks = layout.blocks[first.start : first.end]
    if above > _MOST_TEXT_ABOVE_THE_HEADLINE or len(blocks) > 4:
        return keep
    return keep[: first.start] + [False] * len(blocks) + keep[first.end :]
