"""Characters that a reader cannot see but a model would read."""

import re
from typing import Final

# The three flags that Unicode spells with tag characters: England, Scotland and Wales.
_FLAGS: Final = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
)
_TAGS: Final = re.compile(f"({_FLAGS})|[\U000e0000-\U000e007f]+")
# NUL is absent: parsed HTML never holds one, and blocks use it to mark positions.
_ALWAYS: Final = (
    "\x01-\x08\x0b\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u180e\u200b\u202d\u202e\u2060-\u2064\ufeff"
    "\U000e0000-\U000e007f"
)
_JOINERS: Final = "\u200c\u200d"
_SELECTORS: Final = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_SUSPECT: Final = re.compile(f"[{_ALWAYS}{_JOINERS}{_SELECTORS}]")
_INVISIBLE: Final = re.compile(
    # Spelling and emoji need one selector or joiner at a time; a run of them is a hidden message.
    f"({_FLAGS}"
    f"|(?<=[^\\s\\x00-\\x7f{_ALWAYS}{_JOINERS}{_SELECTORS}])"
    f"(?:[{_SELECTORS}]\u200d?|[{_JOINERS}])"
    "|(?<=[0-9#*])\ufe0f"
    "|(?<=[a-zA-Z])\u200c(?=[a-zA-Z]))"
    f"|[{_ALWAYS}{_JOINERS}{_SELECTORS}]"
)


def strip_tag_characters(text: str) -> str:
    return text if text.isascii() else _TAGS.sub(r"\1", text)


def strip_invisible(text: str) -> str:
    return _INVISIBLE.sub(r"\1", text) if _SUSPECT.search(text) else text


def one_line(text: str) -> str:
    """Text as a browser shows it: visible characters, with single spaces between words."""
    line = text.strip()
    if "  " in line or not _is_plain(line):
        line = " ".join(line.split())
        if not _is_plain(line):
            line = " ".join(strip_invisible(line).split())
    return line


def _is_plain(text: str) -> bool:
    """No control, format character or variation selector, and no white space but the space."""
    if not text.replace("\0", "").isprintable():
        return False
    if text.isascii():
        return True
    encoded = text.encode()
    return encoded.find(b"\xef\xb8") < 0 and encoded.find(b"\xf3\xa0") < 0
