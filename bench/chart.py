"""Draw accuracy against speed: python -m bench.chart RESULTS.json docs/accuracy-speed.svg

RESULTS.json is what bench.accuracy prints. Needs matplotlib.
"""

import json
import sys
from pathlib import Path

from matplotlib import pyplot, ticker

NAMES = {"trafilatura": "Trafilatura", "resiliparse_text": "Resiliparse (plain text)"}

if __name__ == "__main__":
    results = json.loads(Path(sys.argv[1]).read_text())["wcxb"]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "plainpage"})
    figure, axes = pyplot.subplots(figsize=(6.4, 3.6), layout="constrained")
    for name, result in results.items():
        if name != "parse_only":
            point = 1000 / result["ms_mean"], result["word_f1"]
            axes.scatter(*point, s=70, color="#0b6b55" if name == "plainpage" else "#888888")
            axes.annotate(
                NAMES.get(name, name), point, (0, 9), textcoords="offset points", ha="center"
            )
    axes.set(xscale="log", xlabel="Pages a second, on one core", ylabel="WCXB word F1")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(ticker.ScalarFormatter())
    axes.margins(0.2)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})
