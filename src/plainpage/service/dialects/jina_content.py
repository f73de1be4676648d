"""Markdown with its images numbered, and its links kept or dropped, as Jina Reader writes them."""

from typing import NamedTuple

from plainpage import gfm
from plainpage.escaping import escape_text, link_target


class Content(NamedTuple):
    markdown: str
    images: dict[str, str]
    """Each image's URL, by a label such as `Image 1,3: alt`."""


def restyled(markdown: str, images: str, links: str) -> Content:
    source, pieces, done = markdown.encode(), [], 0
    numbers: dict[str, tuple[str, list[str]]] = {}
    alt: list[str] = []
    count = 0
    for edge, name, value, start, end in gfm.events(markdown):
        if name in gfm.TEXTS:
            alt.append(value)
        elif start < done:
            continue
        elif name == "Link" and links == "none":
            pieces.append(source[done:start])
            done = end
        elif name == "Image" and edge == "Start":
            alt, url = [], value["dest_url"]
        elif name == "Image":
            count, text = count + 1, "".join(alt)
            numbers.setdefault(url, (text, []))[1].append(str(count))
            label = f"Image {count}" + (text and ": " + escape_text(text).replace("|", "\\|"))
            forms = {"none": "", "alt": text and f"({label})"}
            pieces += [
                source[done:start],
                forms.get(images, f"![{label}]({link_target(url)})").encode(),
            ]
            done = end
    summary = {
        f"Image {','.join(seen)}" + (text and f": {text}"): url
        for url, (text, seen) in numbers.items()
    }
    return Content(b"".join([*pieces, source[done:]]).decode(), summary)
