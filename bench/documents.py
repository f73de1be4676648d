"""The share of pdftotext's words that we keep: python -m bench.documents PDF [PDF.gz ...]"""

import gzip
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path

import plainpage
from bench.score import WORD, rendered_text


def words(text: str) -> Counter[str]:
    return Counter(WORD.findall(unicodedata.normalize("NFKC", text).lower()))


for path in map(Path, sys.argv[1:]):
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    began = time.perf_counter()
    page = plainpage.convert(body)
    middle = time.perf_counter()
    text = subprocess.run(
        ["pdftotext", "-", "-"], input=body, capture_output=True, check=True
    ).stdout
    theirs, ours = words(text.decode()), words(f"{page.title} {rendered_text(page.markdown)}")
    times = f"{middle - began:.2f} s against {time.perf_counter() - middle:.2f} s"
    print(
        f"{path.name}: {page.page_count} pages, {(ours & theirs).total() / theirs.total():.1%}, {times}"
    )
