"""Fit the network's weights with PyTorch."""

from collections import defaultdict
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch.nn import functional

from plainpage.conversion.extract import network
from plainpage.conversion.extract.graph import Bags, Graph
from plainpage.conversion.extract.words import Vocabulary, bags_of
from training.examples import Example


@dataclass(frozen=True)
class Recipe:
    seed: int = 1
    embedding: int = 12
    width: int = 24
    # A word must occur on this many sites, which keeps any one site's own names out of the model.
    least_sites: int = 20
    epochs: int = 9
    batch: int = 8
    rate: float = 6e-3
    decay: float = 0.3
    dropout: float = 0.05
    word_dropout: float = 0.3
    # The shares of pages seen without their prose, and without their classes and ids.
    forget_prose: float = 0.4
    forget_names: float = 0.25
    # Weights in the loss. Content that is lost counts double.
    f1_weight: float = 2.0
    entropy: float = 0.4
    snippet_weight: float = 1.5
    positive: float = 2.0
    agreement: float = 3.0


def vocabulary_of(examples: list[Example], least_sites: int) -> Vocabulary:
    by_site = defaultdict(list)
    for example in examples:
        by_site[example.site] += [example.features.words.keys, example.features.words.stems]
    keys = np.concatenate([np.unique(np.concatenate(arrays)) for arrays in by_site.values()])
    unique, sites = np.unique(keys, return_counts=True)
    order = np.argsort(-sites, kind="stable")
    return Vocabulary(unique[order][sites[order] >= least_sites])


def operations(dropout: float) -> network.Operations:
    def activate(values):
        values = values.relu()
        return values * (torch.rand_like(values) > dropout) / (1 - dropout) if dropout else values

    return network.Operations(
        take=lambda values, index: values.index_select(0, index),
        running_sums=lambda values: functional.pad(values.cumsum(0), (0, 0, 1, 0)),
        maximum=lambda first, second: first + (second - first).relu(),
        activate=activate,
        multiply=lambda values, matrix: torch.cat(list(values), 1) @ matrix,
    )


def initial_weights(recipe: Recipe, numbers: int, words: int) -> dict[str, torch.Tensor]:
    width = recipe.width
    shapes = {"start": (numbers + 2 * recipe.embedding, width), "end": (width, 1)}
    for number in range(network.ROUNDS):
        shapes |= {
            f"up{number}": (4 * width, width),
            f"down{number}": (4 * width, width),
        }
    weights = {"words": torch.randn(words + 1, recipe.embedding) * 0.02}
    for name, shape in shapes.items():
        weights[name] = torch.randn(shape) * shape[0] ** -0.5
        weights[f"{name}_bias"] = torch.zeros(shape[1])
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def forget_words(example: Example, rows: np.ndarray, recipe: Recipe, random: np.random.Generator):
    """Drop words at random, and at times all names or all prose, as on a page in an unknown style."""
    rows = rows * (random.random(len(rows)) >= recipe.word_dropout)
    prose = example.features.words.bounds[-2 - len(example.labels)]
    draw = random.random()
    if draw < recipe.forget_prose:
        rows[prose:] = 0
    elif draw > 1 - recipe.forget_names:
        rows[:prose] *= (example.features.words.keys[:prose] & np.uint64(255)) == ord("<")
    return bags_of(rows, example.features.words.bounds)


def join_pages(pages: list[tuple[Graph, Bags]]) -> tuple[Graph, Bags]:
    """Several pages as one graph, with every index moved past the pages before."""
    columns = defaultdict(list)
    boxes = blocks = bags_before = words = 0
    for graph, bags in pages:
        offsets = dict.fromkeys(
            (
                "previous",
                "following",
                "root",
                "leaves",
                "ancestors",
            ),
            boxes,
        )
        offsets |= {
            "starts": blocks,
            "ends": blocks,
            "name_bag": bags_before,
            "text_bag": bags_before,
        }
        for field in fields(graph):
            columns[field.name].append(
                np.asarray(getattr(graph, field.name)) + offsets.get(field.name, 0)
            )
        columns["rows"].append(bags.rows)
        columns["bounds"].append(bags.bounds[:-1] + words)
        columns["scales"].append(bags.scales)
        boxes, blocks = boxes + len(graph.starts), blocks + len(graph.leaves)
        bags_before, words = bags_before + len(bags.scales), words + len(bags.rows)
    columns["bounds"].append([words])
    joined = {
        name: torch.from_numpy(np.concatenate(parts, axis=int(name == "ancestors")))
        for name, parts in columns.items()
    }
    all_bags = Bags(*(joined.pop(name) for name in Bags._fields))
    return Graph(**joined), all_bags


def loss_of(logits: torch.Tensor, examples: list[Example], recipe: Recipe) -> torch.Tensor:
    """Cross-entropy for each block, plus the benchmark's own word F1, made smooth."""
    sizes = [len(example.labels) for example in examples]
    page = torch.from_numpy(np.repeat(np.arange(len(examples)), sizes))
    labels = torch.from_numpy(np.concatenate([example.labels for example in examples]))
    words = torch.from_numpy(np.concatenate([example.words for example in examples]))
    reference = torch.tensor([float(example.reference_words) for example in examples])

    def per_page(values):
        return torch.zeros(len(examples)).index_add(0, page, values)

    whole = reference > 0
    weight = (labels >= 0) * torch.where(whole[page], (words + 1).sqrt(), 1)
    labels = labels.clamp(min=0)
    entropy = functional.binary_cross_entropy_with_logits(
        logits,
        labels,
        reduction="none",
        pos_weight=torch.tensor(recipe.positive),
    )
    entropy = per_page(entropy * weight) / (per_page(weight) + 1e-6)
    kept = logits.sigmoid() * words
    f1 = 2 * per_page(kept * labels) / (per_page(kept) + reference + 1e-6)
    return torch.where(
        whole,
        recipe.entropy * entropy + recipe.f1_weight * (1 - f1),
        recipe.snippet_weight * entropy,
    ).mean()


def disagreement(first: torch.Tensor, second: torch.Tensor, batch: list[Example]) -> torch.Tensor:
    """Two readings of a page, with different words forgotten, should score alike."""
    sizes = [np.sqrt(example.words + 1) for example in batch]
    weights = torch.from_numpy(np.concatenate([size / size.sum() for size in sizes]))
    return (weights * (first.sigmoid() - second.sigmoid()) ** 2).sum() / len(batch)


def fit(examples: list[Example], recipe: Recipe) -> dict[str, np.ndarray]:
    torch.set_num_threads(1)
    torch.manual_seed(recipe.seed)
    random = np.random.default_rng(recipe.seed)
    vocabulary = vocabulary_of(examples, recipe.least_sites)
    rows = [vocabulary.rows(example.features.words) for example in examples]
    weights = initial_weights(
        recipe, examples[0].features.graph.numbers.shape[1], len(vocabulary.keys)
    )
    steps = recipe.epochs * -(-len(examples) // recipe.batch)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=recipe.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.rate, steps, pct_start=0.1)
    ops = operations(recipe.dropout)

    def noisy_logits(batch: list[Example], words: list[np.ndarray]) -> torch.Tensor:
        pages = [
            (example.features.graph, forget_words(example, own, recipe, random))
            for example, own in zip(batch, words, strict=True)
        ]
        return network.block_logits(weights, *join_pages(pages), ops)

    for _ in range(recipe.epochs):
        order = random.permutation(len(examples))
        for start in range(0, len(order), recipe.batch):
            batch = [examples[i] for i in order[start : start + recipe.batch]]
            words = [rows[i] for i in order[start : start + recipe.batch]]
            first, second = (noisy_logits(batch, words) for _ in range(2))
            loss = (loss_of(first, batch, recipe) + loss_of(second, batch, recipe)) / 2
            optimiser.zero_grad()
            (loss + recipe.agreement * disagreement(first, second, batch)).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
    arrays = {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}
    return arrays | {"vocabulary": vocabulary.keys}
