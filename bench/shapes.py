"""Pages of awkward shapes, each made to about a given size in bytes."""

from collections.abc import Callable

_SENTENCE = "The mast stands on <b>open ground</b>, well away from <a href='/hedge'>the hedge</a>. "


def _repeated(unit: str, before: str = "") -> Callable[[int], str]:
    def make(size: int) -> str:
        count = max(size // len(unit.format(n=99_999)), 1)
        return f"<title>Log</title><h1>Log</h1>{before}" + "".join(
            unit.format(n=n) for n in range(count)
        )

    return make


SHAPES = {
    "article": _repeated(
        f"<h2>Day {{n}}</h2><p>{_SENTENCE * 4}</p><ul><li>Rain</li><li>Wind</li></ul>"
    ),
    "table": _repeated(
        "<tr><td>{n}</td><td>Pier head</td><td>12.5 mm</td><td>North-west</td><td>Dry</td></tr>",
        "<table><tr><th>N<th>Site<th>Rain<th>Wind<th>State",
    ),
    "siblings": _repeated("<p>Reading {n} was taken at the usual hour.</p>"),
    "tiny-blocks": _repeated("<p>x"),
    "nesting": _repeated("<div><ul><li>" * 130 + "Reading {n}" + "</li></ul></div>" * 130),
    "spans": _repeated(
        "<tr><td colspan=1000 rowspan=60000>Reading {n}</td><td>Dry</td></tr>",
        "<table><tr><th>A<th>B",
    ),
    "one-paragraph": _repeated(_SENTENCE, "<p>"),
    "footnotes": _repeated(
        "<p>Reading {n}.<sup><a href='#fn{n}'>1</a></sup></p><p id='fn{n}'>A note.</p>"
    ),
    "hidden": _repeated(
        "<style>.a{n} p{{display:none}}</style><div class=a{n}><p>No</p>Reading {n}</div>"
    ),
    "scripts": _repeated("<span class=msupsub>{n}</span>", "<p><span class=katex-html>"),
    "tabs": _repeated(
        "<div role=tablist><b role=tab aria-controls=p{n}>Tab</b></div><p id=p{n} hidden>Reading</p>"
    ),
}
