"""robots.txt (RFC 9309), fetched through the guarded client and remembered for each origin."""

from cachetools import TTLCache
from protego import Protego

from plainpage.errors import RobotsDisallowed, TooLarge
from plainpage.net.client import Client
from plainpage.settings import MIB, Settings
from plainpage.urls import URL, parse_url

_REMEMBER_SECONDS = 3600
_PARSED_BYTES = 512 * 1024  # What the RFC asks a crawler to read at least.


class Robots:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        # The bare product token: a longer string could match another crawler's group.
        self._agent = settings.user_agent.partition("/")[0].partition(" ")[0]
        self._rules: TTLCache[str, tuple[Protego, int]] = TTLCache(
            8 * MIB, _REMEMBER_SECONDS, getsizeof=lambda entry: entry[1] + 1000
        )

    async def check(self, url: URL, deadline: float) -> None:
        if not (await self.rules_for(url.origin, deadline)).can_fetch(url.resource, self._agent):
            raise RobotsDisallowed("The site's robots.txt does not allow this page to be fetched.")

    async def crawl_delay(self, origin: str, deadline: float) -> float:
        return (await self.rules_for(origin, deadline)).crawl_delay(self._agent) or 0

    async def rules_for(self, origin: str, deadline: float) -> Protego:
        if (entry := self._rules.get(origin)) is None:
            body = await self._fetch(parse_url(f"{origin}/robots.txt"), deadline)
            entry = Protego.parse(body.decode("utf-8-sig", "replace")), len(body)
            self._rules[origin] = entry
        return entry[0]

    async def _fetch(self, url: URL, deadline: float) -> bytes:
        try:
            response = await self._client.get(
                url, {"Accept": "text/plain, */*"}, deadline=deadline, any_type=True
            )
        except TooLarge:
            return b""
        if response.status >= 500 or response.status == 429:
            raise RobotsDisallowed(
                "The site's robots.txt is failing, which counts as a refusal. Try again later.",
                response.status,
            )
        return response.body[:_PARSED_BYTES] if response.ok else b""
