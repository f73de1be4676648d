"""Escape text only where Markdown would misread it.

A block is escaped whole, since what a character means depends on its neighbours and on whether it
has a partner. A MARK is a neighbour that we cannot know yet, so it counts as the worst one.
"""

import re
from typing import Final

_SPECIAL: Final = tuple("\\`*_[]<&~$")
_MISREAD: Final = re.compile(
    r"\\(?=[!-/:-@\[-`{-~\0]|\Z| (?![^\W_]))"
    r"|`"
    r"|\*(?:(?<![^\W_] \*)|(?! [^\W_]))"
    r"|__*|\[|\]|~|\$"
    r"|<(?=[a-zA-Z/!?\0]|[^\s<>@]{1,64}@)"
    r"|&(?=[#\w\0]{1,32};)"
)
_OPENS_A_BLOCK: Final = re.compile(
    r"(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=:| ]+$|~~~|\[[ xX]\](?: |$))"
    r"|\d{1,9}(?=[.)](?: |$))"
    r"|\[(?:\\.|[^\]\\\n]++){1,999}+\](?=:)"
)
_BLOCK_STARTS: Final = frozenset("#>-+*=:|_~[0123456789")
_PERCENT_ENCODED: Final = {ord(sign): f"%{ord(sign):02X}" for sign in "()<> \\|\n"}
_BRACKETS: Final = re.compile(r"\\.|([\[\]])")


def escape_inline(text: str, *, alone: bool, brackets: bool) -> str:
    """`alone` says that no markup shares the paragraph; `brackets` escapes every one of those."""
    if not any(sign in text for sign in _SPECIAL):
        return text
    unpaired = {sign for sign in "*~$`" if text.count(sign) == 1} if alone else ()

    def escape(match: re.Match[str]) -> str:
        sign, start, end = match[0], match.start(), match.end()
        if sign in unpaired:
            return sign
        if sign[0] == "_":
            before, after = text[start - 1 : start], text[end : end + 1]
            if before == after == " ":
                before, after = text[start - 2 : start - 1], text[end + 1 : end + 2]
            if before.isalnum() and after.isalnum():
                return sign
            return "\\_" * len(sign)
        if sign == "[" and not brackets and text[end : end + 9].lstrip("\0")[:1] not in ("^", ""):
            return sign
        if sign == "]" and not brackets and text[end : end + 9].lstrip("\0")[:1] != "(":
            return sign
        return "\\" + sign

    return _MISREAD.sub(escape, text)


def escape_brackets(escaped: str) -> str:
    """For a link's label, where any bare bracket could end it."""
    if "[" not in escaped and "]" not in escaped:
        return escaped
    return _BRACKETS.sub(lambda match: "\\" + match[0] if match[1] else match[0], escaped)


def escape_line_starts(markdown: str) -> str:
    if "\n" in markdown:
        return "\n".join([escape_line_starts(line) for line in markdown.split("\n")])
    opening = _OPENS_A_BLOCK.match(markdown) if markdown[:1] in _BLOCK_STARTS else None
    return f"{opening[0]}\\{markdown[opening.end() :]}" if opening else markdown


def escape_text(line: str) -> str:
    """Any one line of text, to stand among other markup."""
    return escape_inline(line, alone=False, brackets=True)


def link_target(url: str) -> str:
    """An absolute URL, to stand between a link's parentheses, also in a table."""
    return url.translate(_PERCENT_ENCODED)


def heading_line(level: int, markdown: str) -> str:
    # Trailing number signs would be read as the heading's closing marks.
    words = markdown.rstrip("#")
    if words != markdown and words[-1:] in ("", " "):
        markdown = words + "\\" + markdown[len(words) :]
    return f"{'#' * level} {markdown}"
