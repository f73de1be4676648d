"""MDX as plain Markdown: without its imports, and with each component's title and content."""

import re
from typing import Final

from plainpage.escaping import escape_text, link_target

_FENCE: Final = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_STATEMENT: Final = re.compile(
    r"import\s.*['\"];?\s*$|import\s*\{[^}]*$|export\s+(?:const|default|function)\s.*[=({;].*"
)
_TAG: Final = re.compile(r"\s*<(/?)[A-Z][\w.]*(\s[^<>]*)?>\s*")
_ON_ONE_LINE: Final = re.compile(r"(\s*+)(<([A-Z][\w.]*+)(?:\s[^<>]*+)?>)([^<>]+)(</\3>)\s*")
_TELLING: Final = re.compile(r'\b(href|type)="([^"]+)"')
_LABEL: Final = re.compile(r"\b(?:title|label|name|path|caption)=(?:\"([^\"]+)\"|'([^']+)')")
_COMMENT: Final = re.compile(r"\s*\{/\*.*\*/\}\s*")
_SIGNS: Final = re.compile(
    r"^(?:import\s.*from\s|export const\s|[ \t]*<[A-Z][a-z]\w*[\s/>]|\{%)", re.M
)
_FENCED: Final = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.M | re.S)


def is_mdx(markdown: str) -> bool:
    return bool(_SIGNS.search(markdown) and _SIGNS.search(_FENCED.sub("", markdown)))


def _caption(label: str, attributes: str) -> str:
    text = f"**{escape_text(label.strip())}**"
    values = dict(_TELLING.findall(attributes))
    text = f"[{text}]({link_target(values['href'])})" if "href" in values else text
    # Beside a field's name, `type` is its type. Beside a title it is only a colour.
    is_field = "type" in values and "title=" not in attributes
    facts = [escape_text(values["type"])] if is_field else []
    return ", ".join(
        [text, *facts, *["required"] * bool(re.search(r"\srequired\b(?!=)", attributes))]
    )


def flatten_mdx(markdown: str) -> str:
    if not is_mdx(markdown):
        return markdown
    lines: list[str] = []
    # For each open component: its tag's indentation, and its content's once that is known.
    margins: list[tuple[int, int | None]] = []
    fence, in_statement = "", False
    waiting = markdown.split("\n")[::-1]
    while waiting:
        line = waiting.pop()
        if not fence and (whole := _ON_ONE_LINE.fullmatch(line)):
            waiting += [whole[1] + whole[part] for part in (5, 4, 2)]
            continue
        indentation = len(line) - len(line.lstrip())
        tag = None if fence else _TAG.fullmatch(line)
        if tag and tag[1]:
            del margins[-1:]
            lines += [""] if lines and lines[-1] else []
            continue
        if margins and margins[-1][1] is None and line.strip():
            margins[-1] = (margins[-1][0], indentation)
        extra = (margins[-1][1] or 0) - margins[0][0] if margins else 0
        line = line[max(min(extra, indentation), 0) :]
        if marker := _FENCE.match(line):
            closes = fence and marker[1].startswith(fence) and not marker[2].strip()
            fence = "" if closes else fence or marker[1]
        elif not fence and (in_statement or _STATEMENT.match(line) or _COMMENT.fullmatch(line)):
            in_statement = bool(line.strip()) and (in_statement or line.rstrip()[-1] in "{(,[")
            continue
        elif tag:
            label = _LABEL.search(tag[2] or "")
            margin = line[: len(line) - len(line.lstrip())]
            lines += [""] if lines and lines[-1] else []
            if label:
                lines += [margin + _caption(label[1] or label[2], tag[2]), ""]
            if not (tag[2] or "").endswith("/"):
                margins.append((indentation, None))
            continue
        if fence or line.strip() or (lines and lines[-1]):
            lines.append(line)
    return "\n".join(lines)
