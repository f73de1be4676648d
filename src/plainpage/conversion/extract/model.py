"""Run the trained network on NumPy."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from plainpage.conversion.extract.features import Features, Floats
from plainpage.conversion.extract.network import Operations, block_logits
from plainpage.conversion.extract.words import Vocabulary, bags_of

# OpenBLAS gives larger products to threads, which then spin on every core between our calls.
_SINGLE_THREADED: Final = 1 << 18


def _running_sums(values: Floats) -> Floats:
    sums = np.zeros((len(values) + 1, values.shape[1]), np.float32)
    # NumPy sums one column at a time; as complex numbers it takes two.
    values.view(np.complex64).cumsum(0, out=sums[1:].view(np.complex64))
    return sums


def _multiply(inputs: Sequence[Floats], matrix: Floats) -> Floats:
    values = np.concatenate(inputs, 1)
    product = np.empty((len(values), matrix.shape[1]), np.float32)
    rows = _SINGLE_THREADED // matrix.size
    for start in range(0, len(values), rows):
        np.dot(values[start : start + rows], matrix, out=product[start : start + rows])
    return product


_NUMPY: Final = Operations(
    take=lambda values, index: values.take(index, 0),
    running_sums=_running_sums,
    maximum=np.maximum,
    activate=lambda values: np.maximum(values, 0, out=values),
    multiply=_multiply,
)


class Model:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._vocabulary = Vocabulary(arrays["vocabulary"])
        self._weights = {n: arrays[n].astype(np.float32) for n in arrays if n != "vocabulary"}

    def scores(self, features: Features) -> Floats:
        """For each block, from 0 to 1, how sure the model is that it is content."""
        bags = bags_of(self._vocabulary.rows(features.words), features.words.bounds)
        logits = block_logits(self._weights, features.graph, bags, _NUMPY)
        scores: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
        return scores


@cache
def shipped_model() -> Model:
    with (files(__package__) / "model.npz").open("rb") as file:
        return Model(np.load(file, allow_pickle=False))
