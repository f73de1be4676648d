"""The URL-as-path route, against the real service."""

import base64
import json
from urllib.parse import quote

import pytest

from plainpage.service.dialects.jina_content import restyled
from tests.support.site import PROSE, Reply, html_page

JSON = {"Accept": "application/json"}
RICH = html_page(
    f'{PROSE} <a href="/a">The guide</a>.</p><p><img src="/m.png" alt="A mast"></p><p>{PROSE[::-1]}',
    head='<meta property="article:published_time" content="2025-03-04">',
)


def get(service, url, **headers):
    return service.http.get(f"/{url}", headers={n.replace("_", "-"): v for n, v in headers.items()})


def test_the_smallest_layouts(service, site):
    url = site.serve("/a%2Fb?x=1&y=%26", html_page())
    text = get(service, url)
    assert (
        text.text == f"Title: Siting the mast\n\nURL Source: {url}\n\nMarkdown Content:\n{PROSE}\n"
    )
    assert text.headers["content-type"] == "text/plain; charset=utf-8"
    usage = {"tokens": int(text.headers["x-usage-tokens"])}
    data = {
        "title": "Siting the mast",
        "description": "",
        "url": url,
        "content": PROSE,
        "usage": usage,
    }
    body = {"code": 200, "status": 20000, "data": data, "meta": {"usage": usage}}
    assert get(service, url, **JSON).text == json.dumps(body, separators=(",", ":"))
    assert get(service, url, Accept="application/json, */*").text == text.text
    assert (
        json.loads(
            get(service, url, Accept="text/event-stream").text.removeprefix("event: data\ndata: ")
        )
        == data
    )
    for written in (url.removeprefix("http://"), quote(url, ""), f"https://{url}"):
        assert get(service, written).text == text.text


def test_the_layout_with_every_block(service, site):
    url = site.serve("/", RICH)
    answer = get(
        service, url, X_With_Links_Summary="true", X_With_Images_Summary="false", X_Locale="de"
    )
    assert answer.text == (
        f"Title: Siting the mast\n\nURL Source: {url}\n\nPublished Time: 2025-03-04\n\n"
        "Warning: locale is not supported, and was ignored.\n\n"
        f"Markdown Content:\n{PROSE} [The guide]({url}a).\n\n![Image 1: A mast]({url}m.png)\n\n{PROSE[::-1]}\n\n"
        f"Images:\n- ![Image 1: A mast]({url}m.png)\n\nLinks/Buttons:\n- [The guide]({url}a)\n"
    )


def test_bare_markdown_on_request_or_by_default(service, serve, site):
    url = site.serve("/", html_page())
    for answer in (
        get(service, url, Accept="text/markdown"),
        get(serve(bare_markdown="true"), url),
    ):
        assert answer.headers["content-type"] == "text/markdown; charset=utf-8"
        assert answer.text == f"# Siting the mast\n\n{PROSE}\n"


def test_formats_and_selectors(service, site):
    source = html_page(f"{PROSE} <b>Bold.</b>") + '<nav><a href="/x">Menu</a></nav>'
    url = site.serve("/", source)
    assert "Menu" not in get(service, url).text
    assert "Menu" in get(service, url, X_Return_Format="markdown").text
    assert get(service, url, X_Respond_With="html").text == source
    assert f"{PROSE} Bold.\nMenu" in get(service, url, X_Respond_With="text").text.replace(
        "\n\n", "\n"
    )
    assert get(service, url, X_Target_Selector="b").text.endswith("Content:\n**Bold.**\n")
    assert "Bold" not in get(service, url, X_Remove_Selector="b, i").text
    assert get(service, url, X_Respond_With="markdown+html").status_code == 400
    assert {"content", "html"} <= get(service, url, X_Respond_With="markdown+html", **JSON).json()[
        "data"
    ].keys()


def test_images_and_links_are_restyled_but_code_is_not():
    source = "é [![a\\]](/1)](/l) ![](/2) ![b](/1) `![c](/3)`"
    assert restyled(source, "", "all") == (
        "é [![Image 1: a\\]](/1)](/l) ![Image 2](/2) ![Image 3: b](/1) `![c](/3)`",
        {"Image 1,3: a]": "/1", "Image 2": "/2"},
    )
    assert restyled(source, "alt", "none").markdown == "é   (Image 2: b) `![c](/3)`"


def test_token_limits_and_the_cache(service, site):
    url = site.serve("/", html_page("</p><p>".join(f"{PROSE} Number{n}." for n in range(60))))
    cut = get(service, url, X_Max_Tokens="500").text
    assert "Number1." in cut and "Number59." not in cut
    assert "Number20." in service.http.get(cut.partition("The rest is at ")[2].split()[0]).text
    assert get(service, url, X_Token_Budget="500").json()["status"] == 40904
    assert site.paths.count("/") == 1
    for headers in ({"X_No_Cache": "true"}, {"X_Cache_Tolerance": "0"}, {"DNT": "1"}):
        assert get(service, url, **headers).is_success
    assert site.paths.count("/") == 4
    untracked = get(service, url, X_Max_Tokens="500", DNT="1").text
    assert "nothing was stored" in untracked and "cursor" not in untracked


def test_the_post_forms(service, site):
    url, post = site.serve("/", html_page()), service.http.post
    for answer in (
        post("/", json={"url": url}),
        post("/", data={"url": url}),
        post(f"/{url}", json={"url": "https://other.invalid/"}),
        post("/", json={"url": url, "html": html_page()}),
        post("/", json={"url": url, "file": base64.b64encode(html_page().encode()).decode()}),
        post("/", data={"url": url}, files={"file": html_page().encode()}),
    ):
        assert answer.text == get(service, url).text


@pytest.mark.parametrize(
    "header", ["X_Set_Cookie", "X_Proxy_Url", "X_User_Agent", "X_Markdown_Chunking"]
)
def test_what_we_will_not_do_is_refused(service, site, header):
    assert get(service, site.serve("/", html_page()), **{header: "a"}).json()["status"] == 40001
    assert site.connections == 0


def test_errors(service, site, forbidden):
    missing = get(service, site.serve("/", Reply(html_page(), status=404)))
    assert (missing.status_code, missing.json()["name"]) == (422, "AssertionFailureError")
    assert get(service, f"http://127.0.0.2:{forbidden.port}/").json()["status"] in (40001, 45102)
    assert (
        list(service.http.post("/").json())
        == "data path code name status message readableMessage".split()
    )
    assert service.http.post("/", headers={"Accept": "text/plain"}).text.startswith(
        "ParamValidationError(url): "
    )
    assert service.http.get("/favicon.ico").json()["error"] == "not_found"
    slow = site.serve("/slow", lambda _: site.stopping.wait() and None)
    assert "timeout" in get(service, slow, X_Timeout="1").json()["message"]


def test_keys_close_every_form(serve, site):
    service, url = serve(api_keys="k"), site.serve("/", html_page())
    assert (
        get(service, url).status_code
        == service.http.post("/", json={"url": url}).status_code
        == 401
    )
    assert get(service, url, Authorization="Bearer k").is_success


def test_links_that_share_a_label_are_all_in_the_summary(service, site):
    url = site.serve("/", html_page(f'{PROSE} <a href="a">More</a> <a href="b">More</a>'))
    links = get(service, url, X_With_Links_Summary="1", **JSON).json()["data"]["links"]
    assert list(links.values()) == [f"{url}a", f"{url}b"]
