"""Code spans and fences, long enough that no backtick inside can close them."""

import re
from itertools import islice
from typing import Final

from turbohtml import Element

_BACKTICKS: Final = re.compile(r"`+")
_NAME: Final = r"([a-zA-Z][\w+#.-]{0,29})"
_IN_CLASS: Final = re.compile(
    rf"(?:^|\s)(?:(?:language|lang|highlight-source|highlight-text|highlight|src|sp)-|lang:"
    rf"|brush:\s*|(?:sourceCode|syntaxhighlighter|hljs)\s+(?!language-|lang-)){_NAME}(?=[\s;:{{]|$)"
)
_ATTRIBUTES: Final = (
    "data-language",
    "data-lang",
    "data-code-language",
    "data-enlighter-language",
    "data-tagsearch-lang",
    "data-mode-id",
    "language",
)
_IS_NAME: Final = re.compile(_NAME)
_KNOWN: Final = frozenset(
    "bash c cpp csharp css diff go haskell html ini java javascript js json kotlin lua perl php "
    "powershell python r ruby rust scala sh shell sql swift toml ts typescript xml yaml".split()
)
_SHORT_NAMES: Final = _KNOWN | {"py", "rb", "md", "rs"}
_NO_LANGUAGE: Final = frozenset(
    "none default plain plaintext nohighlight undefined auto generic fallback code wrap wrapper "
    "container block line lines nogutter sourcecode numbersource notranslate hljs pre".split()
)


def _longest_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0) if "`" in text else 0


def code_span(text: str) -> str:
    ticks = "`" * (_longest_run(text) + 1)
    padded = text[0] == "`" or text[-1] == "`" or (text[0] == text[-1] == " " and text.strip())
    return f"{ticks} {text} {ticks}" if padded else f"{ticks}{text}{ticks}"


def fence(text: str, language: str = "") -> str:
    ticks = "`" * max(3, _longest_run(text) + 1)
    return f"{ticks}{language}\n{text}\n{ticks}"


def language_of(pre: Element) -> str:
    """The name that the listing, its <code> or one of its wrappers gives."""
    own = [element for element in (pre.select_one("code"), pre) if element is not None]
    wrappers = [a for a in islice(pre.ancestors, 7) if isinstance(a, Element)]
    for element in own + wrappers:
        if element.tag in ("body", "main", "article", "section"):
            break  # From here up, `lang-en` speaks of the prose.
        classes = element.attr("class") or ""
        names = [*_IN_CLASS.findall(classes), *filter(None, map(element.attr, _ATTRIBUTES))]
        if element in own:
            names += [n for n in (*classes.split(), element.attr("lang")) if n in _KNOWN]
        elif "highlight" in classes:
            names += [name for name in classes.split() if name in _KNOWN]
        for name in names:
            if name.lower() not in _NO_LANGUAGE and _IS_NAME.fullmatch(name):
                if element in own or len(name) > 2 or name in _SHORT_NAMES:
                    return str(name.lower())
    return ""
