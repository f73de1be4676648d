"""Small passes that rewrite the parsed tree into the plain HTML that a reader would have seen.

Each pass knows one family of generators, so that the walk and the writer need know none.
"""

from plainpage.conversion.repair import code, hidden, lists, math, notes, reveal, roles, tabs
from plainpage.conversion.repair.tree import Tree


def repair(tree: Tree) -> None:
    reveal.show_streamed_and_shadow_content(tree)
    math.read_typeset_formulas(tree)
    roles.name_icons_in_cells(tree)
    roles.name_crosses_in_lists(tree)
    tree.body.remove("script, style, svg, template")
    tree.index()
    # Formulas, tabs and notes hide parts of themselves, so they are read before hidden text goes.
    math.read_written_formulas(tree)
    reveal.prefer_noscript_images(tree)
    tabs.label_panels(tree)
    notes.read_footnotes(tree)
    lists.read_ticks(tree)
    hidden.remove_hidden(tree)
    lists.nest_flat_lists(tree)
    code.unwrap_widgets(tree)
    roles.apply_roles(tree)
