"""Put content where a browser would show it: streamed segments, shadow roots, lazy images."""

from turbohtml import Comment, DocumentFragment, Element, Node

from plainpage.conversion.repair.tree import Tree, neighbour, parent_element


def show_streamed_and_shadow_content(tree: Tree) -> None:
    # Innermost first, so that each shadow root is whole before its host's slots take it.
    for template in reversed(tree.templates):
        if template.parent is None:
            continue
        if template.attr("shadowrootmode") or template.attr("shadowroot"):
            _attach_shadow_root(template)
        elif (name := template.attr("id") or "")[-1:].isalnum() and ":" in name:
            _place_segment(tree, template, name)


def prefer_noscript_images(tree: Tree) -> None:
    """A lazy image and its <noscript> twin are one picture, and the twin has the real address."""
    for noscript in tree.noscripts:
        twin = noscript.select_one(":scope > img:only-child")
        if twin is None:
            continue
        for siblings in (noscript.previous_siblings, noscript.next_siblings):
            lazy = neighbour(siblings)
            if lazy is not None and lazy.tag in ("img", "picture"):
                shown = lazy.select_one("img") or lazy
                if (shown.attr("alt") or "") in ("", twin.attr("alt")):
                    lazy.extract()
                    break


def _content(template: Element) -> list[Node]:
    nodes = (child if isinstance(child, DocumentFragment) else [child] for child in template)
    return [node for group in nodes for node in group]


def _attach_shadow_root(template: Element) -> None:
    host = parent_element(template)
    if host is None:
        return
    slots = template.select("slot")
    content = _content(template)
    template.extract()
    assigned: dict[str, list[Node]] = {}
    for child in list(host):
        name = child.attr("slot") or "" if isinstance(child, Element) else ""
        assigned.setdefault(name, []).append(child.extract())
    host.extend(content)
    for slot in slots:
        nodes = assigned.pop(slot.attr("name") or "", [])
        if any(isinstance(node, Element) or node.text.strip() for node in nodes):
            slot.clear()
            slot.extend(nodes)
        slot.tag = "span"


def _place_segment(tree: Tree, placeholder: Element, name: str) -> None:
    """React streams <div hidden id="S:1"> to replace the boundary B:1 or the placeholder P:1."""
    prefix, _, number = name.rpartition(":")
    segment = tree.ids.get(f"{prefix[:-1]}S:{number}") if prefix.endswith(("B", "P")) else None
    if segment is None or segment is placeholder or segment in placeholder.ancestors:
        return
    if prefix.endswith("B"):
        for node in _fallback(placeholder):
            node.extract()
    # Rows travel in a table of their own, inside the body that the parser gives it.
    source = segment.select_one("tbody") or segment if segment.tag == "table" else segment
    placeholder.insert_before(*source)


def _fallback(boundary: Element) -> list[Node]:
    """The loading state, which runs to the comment that closes the boundary."""
    nodes: list[Node] = []
    depth = 1
    for node in boundary.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
            if depth == 0:
                return nodes
        nodes.append(node)
    return []
