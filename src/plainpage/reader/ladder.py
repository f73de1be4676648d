"""The ladder: ask for Markdown, look for a Markdown twin, and only then convert the HTML."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import quote

from plainpage.conversion.source import Document
from plainpage.errors import Busy, FetchFailed, NeedsRendering, NoContent, PageError
from plainpage.media import Kind, is_markdown, kind_of, media_type, varied_by
from plainpage.net.client import Response
from plainpage.options import Options
from plainpage.page import Method, Page, PageWarning, Step
from plainpage.reader import soundness
from plainpage.reader.head import Head, read_head
from plainpage.reader.llms import page_key
from plainpage.reader.rendering import Renderer
from plainpage.reader.twins import NoTwin, SiteNotes, TwinSearch
from plainpage.reader.url_rules import as_listing, raw_file
from plainpage.reader.visit import PREFER_MARKDOWN, Convert, Visit, document_of, successful
from plainpage.urls import URL, parse_url

# A page that sends the browser on, and says no more than this, is a redirect.
_LONGEST_REDIRECT_NOTICE = 400
_UNCHECKED = PageWarning(
    "site_markdown_unchecked",
    "The site's Markdown may be incomplete, and there was no HTML to compare it with.",
)


class Ladder:
    """One read."""

    def __init__(
        self, visit: Visit, notes: SiteNotes, convert: Convert, renderer: Renderer, options: Options
    ) -> None:
        self._renderer = renderer
        self._visit, self._notes, self._convert, self._options = visit, notes, convert, options
        self._steps: list[Step] = []
        self.sources: list[Response] = []
        """The responses that the Page was made from."""
        self._private = False
        self._refreshes = 0

    async def climb(self, url: URL) -> Page:
        page = await self._raw_file(url) or await self._read(url)
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        provenance = replace(page.provenance, fetched_at=now, steps=tuple(self._steps))
        return replace(page, url=url.href, provenance=provenance)

    def _note(self, method: str, outcome: str) -> None:
        self._steps.append(Step(method, outcome))

    async def _raw_file(self, url: URL) -> Page | None:
        raw = None if self._options.needs_html else raw_file(url)
        if raw is None:
            return None
        try:
            response = successful(await self._visit.get(raw.url, {"Accept": "*/*"}))
        except FetchFailed as error:
            self._note(
                "url_rule", f"{raw.rule}, but its raw file could not be fetched ({error.code})"
            )
            return None
        self._note("url_rule", f"{raw.rule} was read as its raw file")
        if soundness.names_markdown(raw.url):
            return self._won(await self._markdown(response), "as_is", response)
        page = await self._convert(document_of(response), self._options)
        is_text = page.provenance.method == "as_is"
        return self._won(
            as_listing(page, raw.url) if is_text else page, page.provenance.method, response
        )

    async def _read(self, url: URL) -> Page:
        if self._options.needs_html:
            self._note("negotiated", "not tried: the options need the HTML")
            return await self._from_html(await self._visit.get_html(url))
        response = await self._visit.get(url, PREFER_MARKDOWN)
        labelled = is_markdown(response.header("Content-Type"))
        # A site that sends such requests to a route of their own may lack that route for a page.
        varies = "accept" in varied_by(response.header("Vary"))
        is_refused = response.status == 406 or (varies and response.status in (404, 500))
        if is_refused or (labelled and response.status >= 400):
            self._note("negotiated", f"the site answered with status {response.status}")
            return await self._from_html(await self._visit.get_html(url))
        kind = _kind(successful(response))
        if kind == "markdown":
            return await self._from_negotiated(url, response)
        if labelled:
            self._note("negotiated", "the site sent HTML labelled as Markdown")
            return await self._from_html(await self._visit.get_html(url))
        self._note(
            "negotiated",
            f"the site answered with {'HTML' if kind == 'html' else 'neither Markdown nor HTML'}",
        )
        return await self._from_html(response)

    async def _from_negotiated(self, url: URL, response: Response) -> Page:
        try:
            page = await self._markdown(response)
        except NoContent:
            self._note("negotiated", "the site's Markdown is empty")
            return await self._from_html(await self._visit.get_html(url), twins=False)
        doubt = soundness.doubt_about(response.body, page)
        # Whoever asks for a Markdown file by name wants that file.
        if doubt is None or soundness.names_markdown(url) or url.path.endswith(".txt"):
            self._note("negotiated", "the site answered with Markdown")
            return self._won(await self._with_links_of_html(page, url), "negotiated", response)
        try:
            html = await self._visit.get_html(url)
            if _kind(html) != "html":
                raise NoContent("The site has only Markdown, and it says that the page is missing.")
            converted = await self._convert(document_of(html), self._options)
        except PageError as error:
            if doubt.fatal or isinstance(error, Busy) or error.upstream_status in (404, 410):
                raise
            self._note("negotiated", f"{doubt.reason}, but no HTML could be read ({error.code})")
            return self._won(page.warned(_UNCHECKED), "negotiated", response)
        loss = soundness.loses_to(page, converted, doubt)
        if loss is None and not doubt.fatal:
            self._note("negotiated", "the site answered with Markdown that matches its HTML")
            return self._won(_completed(page, converted), "negotiated", response)
        self._note("negotiated", loss or doubt.reason)
        return await self._last_rung(html, converted)

    async def _from_html(self, response: Response, *, twins: bool = True) -> Page:
        self._private |= response.private
        if self._options.raw or _kind(response) != "html":
            page = await self._convert(document_of(response), self._options)
            self._note(page.provenance.method, "the document was read as what it is")
            return self._won(page, page.provenance.method, response)
        if self._options.needs_browser:
            return await self._rendered(response)
        converted: Page | NeedsRendering | NoContent
        try:
            converted = await self._convert(document_of(response), self._options)
        except (NeedsRendering, NoContent) as error:
            converted = error  # A shell may still have a twin, or send the browser on.
        html = converted if isinstance(converted, Page) else None
        head = read_head(response)
        if head.refresh and (html is None or html.length < _LONGEST_REDIRECT_NOTICE):
            is_elsewhere = head.refresh.resource != response.url.resource
            if is_elsewhere and self._refreshes < min(2, self._visit.settings.max_redirects):
                self._refreshes += 1
                self._note("refresh", "the page only sends the browser on, so that was followed")
                return await self._read(head.refresh)
        if twins and not self._options.needs_html:
            if twin := await self._twin(response, head, html):
                return twin
        return await self._last_rung(response, converted)

    async def _twin(self, response: Response, head: Head, html: Page | None) -> Page | None:
        search = TwinSearch(self._visit, self._notes, response.url)
        tried: URL | None = None
        method: Method
        for method in ("alternate", "llms_txt"):
            try:
                if method == "alternate" and not head.alternates:
                    raise NoTwin("the page names no Markdown alternate on its own origin")
                url = (
                    head.alternates[0]
                    if method == "alternate"
                    else await search.listed(head.indexes)
                )
                if url == tried:
                    raise NoTwin("it lists the alternate that was just tried")
                tried = url
                twin = await search.fetch(url)
                page = await self._sound_twin(twin, response.url, html)
            except NoTwin as outcome:
                self._note(method, str(outcome))
                continue
            self._note(method, f"the site's own Markdown is at {twin.url.resource}")
            won = self._won(_completed(page, html) if html else page, method, twin, response)
            return replace(won, final_url=response.url.href)
        return None

    async def _sound_twin(self, twin: Response, url: URL, html: Page | None) -> Page:
        try:
            if kind_of(twin.body, "text/markdown") == "html" or _label(twin) == "text/html":
                raise NoTwin("it is HTML, not Markdown")
            page = await self._markdown(twin)
        except PageError as error:
            raise NoTwin(f"it could not be read ({error.code})") from None
        doubt = soundness.doubt_about(twin.body, page)
        if doubt is None and page_key(twin.url) != page_key(url):
            doubt = soundness.UNRELATED
        loss = (
            soundness.loses_to(page, html, doubt)
            if html
            else doubt and doubt.fatal and doubt.reason
        )
        if loss:
            raise NoTwin(loss)
        return page.warned(_UNCHECKED) if doubt and not html else page

    async def _last_rung(self, response: Response, converted: Page | PageError) -> Page:
        if isinstance(converted, NeedsRendering) and self._options.render == "auto":
            if (refusal := self._renderer.refusal()) is None:
                self._note("converted", "the HTML is only a shell for scripts")
                return await self._rendered(response)
            converted = refusal
        if remote := await self._remote(response):
            return remote
        if isinstance(converted, PageError):
            raise converted
        self._note("converted", "the HTML was converted")
        return self._won(converted, "converted", response)

    async def _rendered(self, response: Response) -> Page:
        page = await self._renderer.page(self._visit, response, self._convert, self._options)
        self._note("rendered", "the page was run in a browser, and converted")
        return replace(self._won(page, "rendered", response), final_url=page.final_url)

    async def _with_links_of_html(self, page: Page, url: URL) -> Page:
        """A site's Markdown leaves out its menus, which is where most links are."""
        if {"links", "urls"} & {*self._options.include} and not soundness.names_markdown(url):
            with suppress(FetchFailed, NeedsRendering, NoContent):
                html = await self._convert(
                    document_of(await self._visit.get_html(url)), self._options
                )
                return _completed(page, html)
        return page

    async def _remote(self, response: Response) -> Page | None:
        template = self._visit.settings.converter_template
        if template is None or self._options.needs_html:
            return None
        if self._private or response.private:
            self._note("remote_converter", "not tried: the page is not public")
            return None
        address = response.url.resource
        in_query = "?" in template.partition("{url}")[0]
        argument = quote(address, "") if in_query else address
        try:
            url = parse_url(template.replace("{url}", argument))
            answer = successful(
                await self._visit.get(url, {"Accept": "text/markdown"}, same_origin=True)
            )
            if _kind(answer) != "markdown":
                self._note("remote_converter", "its answer was not Markdown")
                return None
            page = await self._markdown(answer, response.url)
        except PageError as error:
            self._note("remote_converter", f"it failed ({error.code})")
            return None
        self._note("remote_converter", "the operator's converter answered with Markdown")
        won = self._won(page, "remote_converter", response)
        # The rest of the template's query may hold the operator's key.
        public = re.sub(r"[?&][^?&{]*(?=&|$)", "", template).replace("&", "?", 1)
        public = public.replace("{url}", argument)
        return replace(won, provenance=replace(won.provenance, converter_url=public))

    async def _markdown(self, response: Response, base: URL | None = None) -> Page:
        parameters = (response.header("Content-Type") or "").partition(";")[2]
        document = Document(
            response.body, (base or response.url).href, f"text/markdown;{parameters}"
        )
        return await self._convert(document, self._options)

    def _won(
        self, page: Page, method: Method, response: Response, origin: Response | None = None
    ) -> Page:
        """`origin` is the page's own response, where the Markdown came in another."""
        self.sources = [response, origin] if origin else [response]
        signals = (
            r.header(name)
            for r in (response, origin or response)
            for name in ("Content-Signal", "X-Content-Signal")
        )
        provenance = replace(
            page.provenance,
            method=method,
            content_type=_label(response) or page.provenance.content_type,
            vary=response.header("Vary"),
            content_signal=next(filter(None, signals), None),
        )
        return replace(page, final_url=response.url.href, provenance=provenance)


def _label(response: Response) -> str:
    return media_type(response.header("Content-Type"))


def _kind(response: Response) -> Kind:
    kind = kind_of(response.body, response.header("Content-Type"), response.url.href)
    if kind == "text" and _label(response) in ("text/plain", "", "application/octet-stream"):
        if soundness.is_mislabelled_markdown(response.body, response.url):
            return kind_of(response.body, "text/markdown")
    return kind


def _completed(page: Page, html: Page) -> Page:
    """Markdown seldom has all the metadata that the HTML has."""
    links = {name: html.extras[name] for name in ("links", "urls") if html.extras.get(name)}
    names = ("title", "byline", "published", "language", "description", "site_name")
    return replace(
        page,
        source_bytes=html.source_bytes,
        extras={**page.extras, **links},
        **{name: getattr(page, name) or getattr(html, name) for name in names},
    )
