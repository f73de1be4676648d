"""All of a piece of HTML as Markdown, with no choosing of content."""

from plainpage.conversion.limits import check_limits
from plainpage.conversion.markdown.writer import write_markdown
from plainpage.conversion.repair import repair
from plainpage.conversion.repair.tree import Tree
from plainpage.conversion.walk import lay_out
from plainpage.options import Options


def write_fragment(html: str, url: str | None, options: Options) -> str:
    check_limits(html, html.encode())
    tree = Tree(html)
    repair(tree)
    layout = lay_out(tree, [tree.body])
    return write_markdown(layout, [True] * len(layout.blocks), options, url, typeset=False).markdown
