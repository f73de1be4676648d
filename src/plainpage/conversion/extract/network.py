"""The block classifier: a small network that passes messages over the tree of boxes.

Each box starts from its measurements and its words. In each round it then hears from the blocks
inside it, from its ancestors and from its neighbours, so a paragraph learns that it stands in a
sidebar, and a card that it is one of forty on a page with nothing else.

The arithmetic is written once, over `Operations`: NumPy runs it, and PyTorch trains it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

from plainpage.conversion.extract.graph import Bags, Graph

ROUNDS: Final = 2


@dataclass(frozen=True, slots=True)
class Operations:
    take: Callable[[Any, Any], Any]
    """Rows by index."""
    running_sums: Callable[[Any], Any]
    """Row `i` of the result is the sum of the rows before `i`; it has one row more."""
    maximum: Callable[[Any, Any], Any]
    activate: Callable[[Any], Any]
    multiply: Callable[[Sequence[Any], Any], Any]
    """Several arrays, side by side, times a matrix."""


def block_logits(
    weights: Mapping[str, Any], graph: Graph[Any], bags: Bags[Any], ops: Operations
) -> Any:
    take = ops.take

    def layer(name: str, inputs: list[Any]) -> Any:
        return ops.multiply(inputs, weights[name]) + weights[f"{name}_bias"]

    sums = take(ops.running_sums(take(weights["words"], bags.rows)), bags.bounds)
    words = (sums[1:] - sums[:-1]) * bags.scales
    own = [graph.numbers, take(words, graph.name_bag), take(words, graph.text_bag)]
    state = ops.activate(layer("start", own))
    for number in range(ROUNDS):
        sums = ops.running_sums(take(state, graph.leaves) * graph.weights)
        inside = (take(sums, graph.ends) - take(sums, graph.starts)) / graph.box_weights
        near = [state, inside, take(state, graph.previous), take(state, graph.following)]
        message = above = ops.activate(layer(f"up{number}", near))
        for ancestors in graph.ancestors:
            above = ops.maximum(above, take(above, ancestors))
        context = [message, take(message, graph.ancestors[0]), above, take(message, graph.root)]
        state = state + ops.activate(layer(f"down{number}", context))
    return layer("end", [take(state, graph.leaves)])[:, 0]
