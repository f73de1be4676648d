"""Accuracy and speed beside the peers: python -m bench.accuracy CORPUS FOLDS [PEER ...]

FOLDS holds the models from `python -m training CORPUS --folds FOLDS`. Each page is converted by the
one that never saw its site. Text is scored by `score.py`; metadata and refusals are scored here.
"""

import argparse
import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

import plainpage
from bench import score
from bench.corpus import FOLDS, SETS, fold_of, set_path, site_of, url_of
from plainpage.conversion.extract import choice
from plainpage.conversion.extract.model import Model

held_out: list[Model] = []


@cache
def _fold(url: str) -> int:
    return fold_of(site_of(url))


def convert(html: bytes, url: str, content_type: str) -> plainpage.Page:
    choice.shipped_model = lambda: held_out[_fold(url)]
    return plainpage.convert(html, url_of(url), content_type)


def markdown(html: bytes, url: str, content_type: str) -> str:
    return convert(html, url, content_type).markdown


def same(field: str, found: str | None, label: str) -> bool:
    if field == "date":
        return (found or "")[:10] == label[:10]
    return score.WORD.findall((found or "").lower()) == score.WORD.findall(label.lower())


def has_its_reference(record: dict) -> bool:
    """Whether the HTML holds at least half of the reference text, so that refusing it is wrong."""
    text = score.LexborHTMLParser(record["html"])
    text.strip_tags(["script", "style"])
    return (
        bool(record["text"].strip())
        and score.precision_recall(text.text(separator=" "), record["text"], 1)[1] >= 0.5
    )


def metadata_and_refusals(path: str) -> dict[str, float]:
    right, labelled = Counter(), Counter()
    for record in score.records(path):
        try:
            page = convert(record["html"].encode(), record["url"], "text/html; charset=utf-8")
            found = {"title": page.title, "author": page.byline, "date": page.published}
        except plainpage.PageError:
            found = {}
        for field in filter(record.get, ("title", "author", "date")):
            labelled[field] += 1
            right[field] += same(field, found.get(field), record[field])
        if has_its_reference(record):
            labelled["refused"] += 1
            right["refused"] += not found
    return {field: round(right[field] / labelled[field], 4) for field in labelled}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("peers", nargs="*", help="functions of bench/peers.py")
    parser.add_argument("--every", type=int, default=1, help="use every Nth page")
    arguments = parser.parse_args()
    held_out.extend(Model(np.load(arguments.folds / f"{fold}.npz")) for fold in range(FOLDS))
    names = [f"{__name__}:markdown", *(f"bench.peers:{peer}" for peer in arguments.peers)]
    results = {}
    for name in SETS:
        summaries = score.score(set_path(arguments.corpus, name), names, arguments.every)
        results[name] = dict(zip(["plainpage", *arguments.peers], summaries.values(), strict=True))
    results["metadata"] = metadata_and_refusals(set_path(arguments.corpus, "wcxb"))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
