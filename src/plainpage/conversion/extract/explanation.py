"""A view of the page's blocks, kept and dropped, with their scores.

It is built from the blocks' text alone, all escaped, so nothing of the page can run or load.
"""

from html import escape
from typing import Final

from plainpage.conversion.extract.choice import Choice
from plainpage.conversion.invisible import one_line, strip_invisible
from plainpage.conversion.layout import MARK, Block, Formula, Image
from plainpage.conversion.survey import Survey

_TEMPLATE: Final = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }}
table {{ border-collapse: collapse; width: 100%; table-layout: fixed }}
th {{ text-align: left }} th:nth-child(-n+2) {{ width: 4.5rem }} th:last-child {{ width: 22% }}
td {{ padding: .25rem .5rem; vertical-align: top; border-top: 2px solid white; overflow-wrap: anywhere }}
td:last-child {{ font: 12px/1.8 ui-monospace, monospace; color: #555 }}
.kept {{ background: #dcf5e0 }} .dropped {{ background: #fbe6e4; color: #5c4a48 }}
pre {{ margin: 0; white-space: pre-wrap }}
</style></head><body><h1>{title}</h1>
<p>{kept} of {count} blocks are kept. A score runs from 0 (chrome) to 1 (content), and a block can go
against its score to keep a structure whole. Hidden text, dialogs and the site's navigation were
removed before scoring.</p>
<table><tr><th>Choice</th><th>Score</th><th>Block</th><th>Elements</th></tr>
{rows}
</table></body></html>
"""


def explanation(page: Survey, choice: Choice) -> str:
    boxes = page.layout.boxes
    names = [n for n, s, e in zip(boxes.names, boxes.starts, boxes.ends, strict=True) if e - s == 1]
    names += [""] * (len(page.layout.blocks) - len(names))
    rows = (
        f'<tr class="{state}"><td>{state}</td><td>{score:.2f}</td><td dir="auto">{_shown(block)}</td>'
        f"<td>{escape(one_line(name.replace('<', '· '))[2:90])}</td></tr>"
        for block, kept, score, name in zip(
            page.layout.blocks, choice.keep, choice.scores, names, strict=True
        )
        for state in ["kept" if kept else "dropped"]
    )
    return _TEMPLATE.format(
        title=escape(page.headline.text or "Untitled page"),
        kept=sum(choice.keep),
        count=len(choice.keep),
        rows="\n".join(rows),
    )


def _shown(block: Block) -> str:
    if block.code is not None:
        return f"<pre>{escape(block.text)}</pre>"
    first, *rest = block.text.split(MARK)
    texts = [first]
    for mark, text in zip(block.marks, rest, strict=True):
        if isinstance(mark, Image):
            texts.append(f" [image {mark.alt}] ")
        elif not isinstance(mark, int):
            texts.append(f"${mark.tex}$" if isinstance(mark, Formula) else " ")
        texts.append(text)
    return escape(strip_invisible("".join(texts)))
