"""Time and memory of `convert` as a page grows tenfold: python -m bench.scaling"""

import multiprocessing
import resource
import time

import plainpage
from bench.shapes import SHAPES

SIZES = (450_000, 4_500_000)


def measure(job: tuple[str, int]) -> str:
    html = SHAPES[job[0]](job[1]).encode()
    plainpage.convert("<p>Imports are not timed.</p>")
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    try:
        outcome = f"{plainpage.convert(html).length / len(html):.1f}"
    except plainpage.PageError as error:
        outcome = error.code
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{seconds * 1000:,.0f} ms, {(peak - before) / 1024:.0f} MB, {outcome}"


if __name__ == "__main__":
    print("| Shape | 0.45 MB: time, memory, output / input | 4.5 MB |\n|---|---|---|")
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for shape in SHAPES:
            cells = pool.map(measure, [(shape, size) for size in SIZES], 1)
            print(f"| {shape} | {' | '.join(cells)} |", flush=True)
