"""Real pages in another script, or with generated class names. Their labels carry over."""

import re
import zlib

from plainpage.conversion.layout import Block, Layout

_WORD = re.compile(r"[^\W\d]+")
_OWN_NAME = re.compile(r"(?<![<\w])[^\W\d][\w-]*")
# The first letter, how many there are, letters for each Latin one, and what its marks become.
SCRIPTS = {
    "han": (0x4E00, 3000, 0.35, {" ": "", ".": "。", ",": "，", "?": "？", "!": "！"}),
    "arabic": (0x0627, 36, 0.8, {",": "،", "?": "؟"}),
    "thai": (0x0E01, 46, 0.9, {" ": "", ".": " ", ",": " "}),
}


def _scrambled(word: str, first: int, letters: int, ratio: float) -> str:
    seeds = (zlib.crc32(f"{n}{word}".encode()) for n in range(max(1, round(len(word) * ratio))))
    return "".join(chr(first + seed % letters) for seed in seeds)


def in_script(layout: Layout, script: str) -> Layout:
    first, letters, ratio, marks = SCRIPTS[script]
    blocks = []
    for block in layout.blocks:
        text = _WORD.sub(lambda word: _scrambled(word[0], first, letters, ratio), block.text)
        text = text.translate(str.maketrans(marks))
        linked = round(block.linked * len(text.strip()) / max(len(block.text.strip()), 1))
        blocks.append(block if block.code else Block(block.index, text, block.marks, linked, None))
    varied = Layout(layout.root)
    varied.blocks, varied.boxes = blocks, layout.boxes
    return varied


def with_generated_names(layout: Layout) -> Layout:
    names = [
        _OWN_NAME.sub(lambda name: _scrambled(name[0], ord("a"), 26, 0.6), names)
        for names in layout.boxes.names
    ]
    varied = Layout(layout.root)
    varied.blocks, boxes = layout.blocks, varied.boxes
    boxes.starts, boxes.ends = layout.boxes.starts, layout.boxes.ends
    boxes.parents, boxes.names = layout.boxes.parents, names
    return varied
