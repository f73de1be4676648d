"""Rebuild the model from a corpus: python -m training CORPUS [--folds FOLDER]"""

import argparse
import multiprocessing
from functools import partial
from pathlib import Path

import numpy as np

from bench.corpus import FOLDS, all_records, fold_of
from training.examples import examples_of
from training.fit import Recipe, fit

MODEL = Path(__file__).parent.parent / "src/plainpage/conversion/extract/model.npz"


def train(examples: list, job: tuple[int | None, Path]) -> None:
    held_out, path = job
    chosen = [example for example in examples if fold_of(example.site) != held_out]
    np.savez_compressed(path, **fit(chosen, Recipe()))
    print(f"{path}: {len(chosen)} examples, {path.stat().st_size:,} bytes", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with the .jsonl.xz files")
    parser.add_argument("--folds", type=Path, help="also write a model without each fold, here")
    arguments = parser.parse_args()
    jobs: list[tuple[int | None, Path]] = [(None, MODEL)]
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        jobs += [(fold, arguments.folds / f"{fold}.npz") for fold in range(FOLDS)]
    with multiprocessing.Pool() as pool:
        made = pool.imap(examples_of, all_records(arguments.corpus), 20)
        examples = [example for from_one_page in made for example in from_one_page]
        pool.map(partial(train, examples), jobs, 1)


if __name__ == "__main__":
    main()
