"""Rank texts for a question by BM25."""

import math
import re
from collections import Counter

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
_HEADING_WEIGHT = 0.6
# Scripts written without spaces are matched by pairs of characters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(f"([{_UNSPACED}]+)|[^\\W_{_UNSPACED}]+")
_NAME = re.compile(r"\b[a-z0-9]++(?:[_.-][a-z0-9]++)+")
_TARGET = re.compile(r"\]\([^ )]*\)")
_ENDING = re.compile(r"(?<=.{3})(?:ations?|ings?|ied|ies|ed|es|ers?|ly|(?<!s)s|e|y)$")
_ASKING = frozenset(
    "a about an and any are at be by can could did do does for from get has have how i if in is it "
    "its many me much my of on or should that the there this to was we what when where which who "
    "why will with would you your".split()
)


def _terms(question: str) -> list[re.Pattern[str]]:
    """Each term as a pattern that finds it, so that the texts need not be split into words."""
    stems, pairs = [], []
    matches = list(_TERM.finditer(question.casefold()))
    for match in [m for m in matches if m[0] not in _ASKING] or matches:
        if match[1]:
            pairs += [match[1][i : i + 2] for i in range(max(len(match[1]) - 1, 1))]
        else:
            stems.append(_ENDING.sub("", match[0]))
    # The stem comes first and its edges after, since a literal start lets the search skip ahead.
    letter = f"[^\\W_{_UNSPACED}]"
    patterns = [
        f"{s}(?<!{letter}{s})"
        + ("" if len(s) > 4 and s.isalpha() else f"(?:s|e|es|ed|ing|y|ies)?(?!{letter})")
        for s in map(re.escape, stems)
    ]
    # A name such as `work_mem` also counts whole, and not as the end of a longer one.
    names = map(re.escape, _NAME.findall(question.casefold()))
    patterns += [rf"{name}(?<!\w{name})(?!\w)" for name in names]
    return [re.compile(pattern) for pattern in dict.fromkeys(patterns + pairs)][:64]


def _frequencies(pattern: re.Pattern[str], text: str) -> Counter[int]:
    """How often it occurs in each line."""
    counts: Counter[int] = Counter()
    line = position = 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        counts[line] += 1
    return counts


def scores(question: str, texts: list[str], headings: list[str]) -> list[float]:
    """`headings` are those over each text. A term there counts too, for less."""
    lines = [_TARGET.sub(" ", text).replace("\n", " ") for text in texts]
    body, above = "\n".join(lines).casefold(), "\n".join(headings).casefold()
    usual = len(body) / len(texts) + 1
    totals = [0.0] * len(texts)
    for term in _terms(question):
        counts, in_headings = _frequencies(term, body), _frequencies(term, above)
        holders = len(counts.keys() | in_headings.keys())
        rarity = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
        for index, count in counts.items():
            length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(lines[index]) / usual
            totals[index] += rarity * count * (_SATURATION + 1) / (count + _SATURATION * length)
        for index in in_headings:
            totals[index] += rarity * _HEADING_WEIGHT
    return totals
