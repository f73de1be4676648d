"""The ids by which a page's own links reach one of its headings."""

from turbohtml import Element

from plainpage.conversion.repair.tree import neighbour, parent_element


def ids_of(heading: Element) -> list[str]:
    holders = [heading, *heading.iter_elements()]
    # Generators also put the id on empty elements before the heading, or on the section it opens.
    element = heading
    for _ in range(4):
        before = neighbour(element.previous_siblings)
        if before is not None and len(before) == 0:
            element = before
        elif before is None and (parent := parent_element(element)):
            element = parent
        else:
            break
        if element.tag not in ("a", "span", "section", "div"):
            break
        holders.append(element)
    names = (h.attr("id") or (h.attr("name") if h.tag == "a" else None) for h in holders)
    return [name for name in names if name]
