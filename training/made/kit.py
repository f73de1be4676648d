"""The parts that made pages are built from: borrowed sentences, and one of several naming styles."""

import html
import random
import string

CONTENT = "\ue000"
"""Marks the text that is content. It is taken out before a page is measured."""

_UTILITIES = (
    "flex grid mt-4 mb-2 px-4 py-8 text-sm text-lg font-bold items-center gap-4 w-full mx-auto "
    "relative rounded border max-w-3xl col row container d-flex"
).split()


class Kit:
    def __init__(self, rng: random.Random, sentences: list[str]) -> None:
        self.rng = rng
        self._sentences = sentences
        self._style = rng.choices(["plain", "none", "utility", "hashed"], [5, 2, 1.5, 1.5])[0]
        self._landmarks = rng.random() < 0.75
        self._names: dict[str, str] = {}

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def maybe(self, probability: float, markup: str) -> str:
        return markup if self.chance(probability) else ""

    def pick(self, choices: str) -> str:
        return self.rng.choice(choices.split("|"))

    def some(self, least: int, most: int) -> range:
        return range(self.rng.randint(least, most))

    def sentence(self) -> str:
        return html.escape(self.rng.choice(self._sentences))

    def prose(self, least: int = 1, most: int = 4) -> str:
        return " ".join(self.sentence() for _ in self.some(least, most))

    def phrase(self, least: int = 1, most: int = 5) -> str:
        words = self.rng.choice(self._sentences).rstrip(".!?").split()
        size = self.rng.randint(least, most)
        start = self.rng.randrange(max(len(words) - size, 1)) if self.chance(0.6) else 0
        return html.escape(" ".join(words[start : start + size]).strip(",;:").capitalize())

    def brief(self) -> str:
        return self.phrase(3, 9) + self.pick(".|.|.|:|")

    def date(self) -> str:
        year, month, day = (self.rng.randint(*span) for span in ((2005, 2026), (1, 12), (1, 28)))
        name = self.pick("January|March|June|October")
        return self.pick(f"{year}-{month:02}-{day:02}|{name} {day}, {year}|{day} {name} {year}")

    def price(self) -> str:
        return self.pick("$|€|£") + str(self.rng.randint(2, 400)) + self.pick("|.00|.99")

    def handle(self) -> str:
        letters = self.rng.choices(string.ascii_lowercase, k=self.rng.randint(4, 10))
        return "".join(letters) + self.pick("||42|_x")

    def link(self, text: str, names: str = "") -> str:
        return f'<a href="/{self.handle()}"{self._class(names)}>{text}</a>'

    def image(self, mark: str = "") -> str:
        return f'<img src="/{self.handle()}.jpg" alt="{mark}{self.phrase()}">'

    def tag(self, tags: str, names: str, *children: str) -> str:
        """`tags` and `names` list alternatives. A page makes each choice once, as a template does."""
        tag = self._names.setdefault(f"<{tags}{names}", self.pick(tags))
        if not self._landmarks and tag in "main article aside header footer nav section".split():
            tag = "div"
        return f"<{tag}{self._class(names)}>{''.join(children)}</{tag}>"

    def _class(self, names: str) -> str:
        if not names or self._style == "none":
            return ""
        if names not in self._names:
            self._names[names] = {
                "plain": self.pick(names),
                "utility": " ".join(self.rng.sample(_UTILITIES, self.rng.randint(1, 4))),
                "hashed": self.pick("css-|sc-|_") + self.handle(),
            }[self._style]
        return f' class="{self._names[names]}"'
