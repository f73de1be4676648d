"""The views' accuracy and cost, and the token estimate: python -m bench.views CORPUS

The questions in questions.json are model-labelled, and were written without sight of the ranking.
The estimate is compared with real tokenizers from rs-bpe.
"""

import gettext
import json
import re
import statistics
import sys
import sysconfig
import time
from pathlib import Path

from rs_bpe.bpe import openai

import plainpage
from bench.corpus import set_path
from bench.score import WORD, records, rendered_text
from bench.shapes import SHAPES
from plainpage.tokens import estimate_tokens
from plainpage.views.structure import structure_of

VIEWS = {
    "outline": plainpage.outline,
    "part": lambda page: plainpage.part(page, 1000),
    "query": lambda page: plainpage.query(page, "how much does the first reading cost?"),
    "chunks": plainpage.chunks,
}


def holds(markdown: str, answer: str) -> bool:
    text, wanted = (" ".join(WORD.findall(t.lower())) for t in (rendered_text(markdown), answer))
    return wanted in text


def answers(pages: dict[str, plainpage.Page]) -> None:
    questions = json.loads((Path(__file__).parent / "questions.json").read_text())
    ways = {
        "the whole page": lambda page, question: page,
        "a 1,000-token query": lambda page, question: plainpage.query(page, question, 1000),
        "the first 1,000 tokens": lambda page, question: plainpage.part(page, 1000),
    }
    for name, view in ways.items():
        found = sum(
            holds(view(pages[q["page"]], q["question"]).markdown, q["answer"]) for q in questions
        )
        print(f"answer in {name}: {found} of {len(questions)} ({found / len(questions):.0%})")


def milliseconds(view, page: plainpage.Page) -> float:
    structure_of.cache_clear()
    start = time.process_time()
    view(page)
    return (time.process_time() - start) * 1000


def every_part(page: plainpage.Page) -> None:
    part = plainpage.part(page, 1000)
    while part.cursor:
        part = plainpage.part(page, cursor=part.cursor)


def costs(pages: list[plainpage.Page]) -> None:
    for name, view in VIEWS.items():
        print(
            f"{name}: {statistics.mean(milliseconds(view, page) for page in pages):.2f} ms a page"
        )
    for shape in ("article", "table", "one-paragraph", "footnotes"):
        full = plainpage.convert(SHAPES[shape](2_200_000))
        sized = [
            full.with_markdown(
                full.markdown[-size:] if shape == "footnotes" else full.markdown[:size]
            )
            for size in (2**20 // 10, 2**20)
        ]
        views = {**VIEWS, "every part": every_part}
        cells = (
            f"{name} " + " / ".join(f"{milliseconds(view, page):.0f}" for page in sized)
            for name, view in views.items()
        )
        print(f"{shape}, ms at 0.1 / 1 MiB: {', '.join(cells)}")


def estimates(pages: list[plainpage.Page]) -> None:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    samples = {
        "pages": [page.markdown[:3000] for page in pages if page.length > 500],
        "URLs": [
            "\n".join(urls[:20])
            for page in pages
            if len(urls := re.findall(r"\((http[^)]+)\)", page.markdown)) > 5
        ],
        "Python": [text[1000:3000] for path in modules if len(text := path.read_text()) > 3000],
    }
    for language in ("zh_CN", "ja", "ko", "ru"):  # The system's own translated messages.
        messages = []
        for path in sorted(Path("/usr/share/locale", language).glob("*/[a-c]*.mo")):
            with path.open("rb") as file:
                messages += gettext.GNUTranslations(file)._catalog.values()
        text = " ".join(m for m in messages if len(m.encode()) > 1.6 * len(m))
        samples[language] = [text[start : start + 600] for start in range(0, len(text) - 600, 600)]
    for name, tokenizer in (("o200k", openai.o200k_base()), ("cl100k", openai.cl100k_base())):
        for kind, texts in samples.items():
            if len(texts) > 1:
                ratios = statistics.quantiles(
                    [estimate_tokens(t) / tokenizer.count(t) for t in texts], n=20
                )
                print(
                    f"estimate / {name}, {kind}: median {ratios[9]:.2f}, 5th percentile {ratios[0]:.2f}"
                )


if __name__ == "__main__":
    converted, seconds = {}, []
    for record in records(set_path(Path(sys.argv[1]), "wcxb")):
        html, began = record["html"].encode(), time.process_time()
        try:
            converted[record["id"]] = plainpage.convert(html, record["url"])
        except plainpage.PageError:
            continue
        seconds.append(time.process_time() - began)
    answers(converted)
    print(f"convert: {statistics.mean(seconds) * 1000:.2f} ms a page")
    costs(list(converted.values()))
    estimates(list(converted.values()))
