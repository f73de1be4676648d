"""How many tokens a text costs a language model, estimated without a tokenizer.

Each kind of byte has a price, fitted to o200k and then raised for CJK, where tokenizers differ most.
"""

from collections.abc import Callable

Counter = Callable[[str], int]

# In hundredths of a token. A character outside ASCII is priced by its first byte.
_PRICES = {
    b"a": 21,
    b"A": 50,
    b"0": 80,
    b" ": 4,
    b"\n": 100,
    b".": 55,
    b"2": 52,
    b"3": 70,
    b"C": 105,
    b"4": 200,
    b"aA": 160,  # Identifiers and encoded data break at each change of case.
}
_RANGES = {
    b".": [(0x00, 0x7F)],
    b"a": [(0x61, 0x7A)],
    b"A": [(0x41, 0x5A)],
    b"0": [(0x30, 0x39)],
    b" ": [(0x09, 0x09), (0x20, 0x20)],
    b"\n": [(0x0A, 0x0A)],
    b"-": [(0x80, 0xBF)],
    b"2": [(0xC0, 0xDF)],
    b"3": [(0xE0, 0xE2)],
    b"C": [(0xE3, 0xEF)],
    b"4": [(0xF0, 0xFF)],
}
_KIND_OF = {
    byte: kind
    for kind, ranges in _RANGES.items()
    for low, high in ranges
    for byte in range(low, high + 1)
}
_KINDS = b"".join(_KIND_OF[byte] for byte in range(256))


def estimate_tokens(text: str) -> int:
    count = text.encode(errors="replace").translate(_KINDS).count
    return (sum([count(kind) * price for kind, price in _PRICES.items()]) + 99) // 100
