"""Parse and repair a page, and lay out the part of it that the options ask for."""

from dataclasses import dataclass

from turbohtml import Element, Node

from plainpage.conversion.extract import metadata
from plainpage.conversion.extract.declared import Declared
from plainpage.conversion.extract.features import Hints
from plainpage.conversion.extract.headline import Headline, find_headline
from plainpage.conversion.layout import Block, Layout
from plainpage.conversion.repair import repair
from plainpage.conversion.repair.chrome import remove_chrome, remove_widgets
from plainpage.conversion.repair.math import uses_tex_in_text
from plainpage.conversion.repair.tree import Tree, discard
from plainpage.conversion.walk import lay_out
from plainpage.errors import InvalidOption, NoContent
from plainpage.options import Options
from plainpage.urls import resolve


@dataclass(slots=True)
class Survey:
    tree: Tree
    declared: Declared
    layout: Layout
    headline: Headline
    site_name: str | None
    description: str | None
    base: str | None
    typeset: bool

    @property
    def hints(self) -> Hints:
        frame = self.headline.frame
        start = frame.start if frame else None
        return Hints(start, self.headline.text, self.description, self.declared.kinds)

    def around_headline(self, keep: list[bool]) -> list[Block]:
        """Where a byline and a date stand: the blocks after the headline, then a few before it."""
        frame = self.headline.frame
        start = frame.start if frame else keep.index(True) if True in keep else 0
        blocks = self.layout.blocks
        after = frame.end if frame else start
        return blocks[after : after + 16] + blocks[max(start - 4, 0) : start][::-1]


def survey(html: str, url: str | None, options: Options) -> Survey:
    tree = Tree(html)
    declared = Declared(tree)
    typeset = uses_tex_in_text(tree)
    base = base_of(tree, url)
    if options.remove:
        for element in matches(tree.document, "remove", options.remove):
            discard(element)
    roots = (
        _outermost(matches(tree.document, "select", options.select))
        if options.select
        else [tree.body]
    )
    if not roots:
        raise NoContent("The select option matched nothing. Check the selector against the page.")
    main_only = not options.select and not options.whole_page
    if main_only:
        remove_chrome(tree)
    repair(tree)
    if main_only:
        remove_widgets(tree)
    layout = lay_out(tree, [root for root in roots if root is tree.body or _is_shown(tree, root)])
    site = metadata.site_name(declared)
    sites = [site, *metadata.host_names(url)] if site else metadata.host_names(url)
    headline = find_headline(layout, declared, sites)
    description = metadata.description(declared)
    return Survey(tree, declared, layout, headline, site, description, base, typeset)


def base_of(tree: Tree, url: str | None) -> str | None:
    base = resolve(tree.base, url, ("http:", "https:")) if tree.base else None
    return base if base and base.startswith(("http:", "https:")) else url


def matches(scope: Node, option: str, selector: str) -> list[Element]:
    try:
        return scope.select(selector)
    except ValueError:
        raise InvalidOption(
            f"{option} is not a valid CSS selector. Write it like `main, .post`."
        ) from None


def _outermost(elements: list[Element]) -> list[Element]:
    chosen = set(elements)
    return [element for element in elements if chosen.isdisjoint(element.ancestors)]


def _is_shown(tree: Tree, element: Element) -> bool:
    return tree.document in element.ancestors
