"""The HTTP service, as a real process."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest

import plainpage
from plainpage.access.payment.settings import UsdcSettings, ZcashSettings
from plainpage.media import prefers_markdown
from plainpage.service.settings import ServiceSettings
from tests.support.processes import eventually, failed_start
from tests.support.site import PROSE, Reply, html_page, markdown

LONG = "# Manual\n\n" + "".join(f"## Part {n}\n\n{PROSE} Number{n}.\n\n" for n in range(40))


def conforms(service, response):
    document = service.http.get("/openapi.json").json()
    operation = document["paths"][response.url.path][response.request.method.lower()]
    schema = operation["responses"][str(response.status_code)]["content"]["application/json"][
        "schema"
    ]
    jsonschema.validate(response.json(), schema | {"components": document["components"]})
    return response.json()


def forwarded(address):
    return {"X-Forwarded-For": address}


def test_json_is_the_librarys_and_fits_the_openapi_document(service, site, local):
    assert re.fullmatch(r"markdown listening on http://127\.0\.0\.1:\d+", service.ready_line)
    url = site.serve("/", html_page(PROSE + ' <a href="/a">More</a>'))
    ours, theirs = (
        conforms(service, service.read(url, links="text")),
        plainpage.read(url, settings=local, links="text").to_dict(),
    )
    ours["provenance"]["fetchedAt"] = theirs["provenance"]["fetchedAt"]
    assert list(ours.items()) == list(theirs.items())
    assert conforms(service, service.http.get("/health"))["status"] == "ok"


@pytest.mark.parametrize(
    "view",
    [
        {"view": "outline"},
        {"view": "chunks"},
        {"query": "number7"},
        {"maxTokens": 200},
        {"section": "Part 3"},
    ],
)
def test_views_fit_the_openapi_document(service, site, view):
    body = conforms(service, service.read(site.serve("/", markdown(LONG)), **view))
    assert body["length"] == len(body["markdown"]) < len(LONG) / 3


def test_markdown_on_request(service, site):
    response = service.read(site.serve("/", html_page()), {"Accept": "text/markdown"})
    assert response.text == f"# Siting the mast\n\n{PROSE}\n"
    assert (response.headers["content-type"], response.headers["vary"]) == (
        "text/markdown; charset=utf-8",
        "Accept",
    )
    assert 30 < int(response.headers["x-markdown-tokens"]) < 60


@pytest.mark.parametrize(
    ("accept", "wanted"),
    [
        ("*/*", False),
        ("text/markdown, */*", True),
        ("application/json, text/markdown", False),
        ("application/json;q=0.5, Text/Markdown", True),
        ("text/markdown;q=0", False),
        ("text/markdown;q=0.5, */*", False),
    ],
)
def test_accept(accept, wanted):
    assert prefers_markdown(accept) is wanted


def test_an_upload(service):
    response = service.http.post(
        "/v1/convert?url=https://example.com/a/&wholePage=true",
        content='<p>é <a href="b">B</a>'.encode("cp1252"),
        headers={"Content-Type": "text/html; charset=latin1"},
    )
    assert conforms(service, response)["markdown"] == "é [B](https://example.com/a/b)"


@pytest.mark.parametrize(
    ("reply", "parameters", "status", "code"),
    [
        (html_page(), {"links": "none"}, 400, "invalid_option"),
        (html_page(), {"proxy": "http://127.0.0.1"}, 400, "invalid_option"),
        (html_page(), {"select": "p["}, 400, "invalid_option"),
        ("<b>" * 50_000, {}, 413, "too_large"),
        (Reply(b"x", "image/png"), {}, 415, "unsupported_content_type"),
        ("<div id=root></div><script src=a.js></script>", {}, 422, "needs_rendering"),
        (html_page(), {"section": "None such"}, 422, "no_content"),
        (Reply(status=404), {}, 502, "fetch_failed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_errors(service, site, reply, parameters, status, code):
    response = service.read(site.serve("/", reply), **parameters)
    assert (response.status_code, conforms(service, response)["error"]) == (status, code)
    assert response.json().get("upstreamStatus") == (404 if status == 502 else None)


def test_the_guard_holds_and_no_file_is_read(service, forbidden):
    response = service.read(forbidden.origin)
    assert (response.status_code, response.json()["error"]) == (403, "blocked_address")
    assert "127.0.0.2" not in response.text
    assert [
        service.read(url).json()["error"] for url in ("file:///etc/passwd", "/etc/passwd", None)
    ] == ["invalid_url"] * 3


def test_methods_and_unknown_routes(service, site):
    refused = service.http.post("/v1/markdown")
    assert (refused.status_code, refused.json(), refused.headers["allow"]) == (
        405,
        {"error": "method_not_allowed"},
        "GET, HEAD",
    )
    head = service.http.head("/v1/markdown", params={"url": site.serve("/", html_page())})
    assert (head.status_code, head.content) == (200, b"")
    assert service.http.get("/v2").json()["error"] == "not_found"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "https://other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_web_page_cannot_use_a_loopback_service(service, site, headers):
    response = service.read(site.serve("/", html_page()), headers)
    assert (response.status_code, site.connections) == (403, 0)
    assert "access-control-allow-origin" not in response.headers


def test_the_site_sees_nothing_of_the_caller_and_the_log_nothing_of_the_url(serve, site):
    service = serve(PUBLIC_URL="https://read.example")
    headers = {
        "Cookie": "a=secret",
        "Authorization": "Bearer secret",
        "Referer": "secret",
        "Host": "read.example",
        **forwarded("1.1.1.1"),
    }
    for path in ("/private-path", "/private-missing"):
        site.serve("/private-path", html_page())
        service.read(site.origin + path, headers)
    assert set(site.requests[0].headers) == {"Host", "Accept", "Accept-Encoding", "User-Agent"}
    assert "private-" not in service.log
    assert service.log.count("MARKDOWN_TRUST_PROXY") == 1


def test_long_markdown_is_cut_between_blocks_and_can_be_continued(serve, site):
    service = serve(max_markdown_bytes=1024)
    body = service.read(
        site.serve("/", markdown(LONG, headers={"Cache-Control": "no-store"}))
    ).json()
    assert body["truncated"]
    assert re.search(r"Number\d+\.$", body["markdown"])
    texts = [body["markdown"]]
    site.serve("/", markdown("# Changed"))
    while cursor := body["part"]["cursor"]:
        body = service.read(None, cursor=cursor).json()
        texts.append(body["markdown"])
    assert max(len(text.encode()) for text in texts) <= 1024
    assert "# Manual\n\n" + "\n\n".join(texts) + "\n\n" == LONG
    assert len(site.requests) == 1


def test_views_see_past_the_cut_and_a_lost_snapshot_is_explained(serve, site):
    service, url = serve(max_markdown_bytes=1024), site.serve("/", markdown(LONG))
    assert "Number39" in service.read(url, section="Part 39").json()["markdown"]
    first = service.read(url, maxTokens=100).json()["part"]
    lost = "0" * 32 + first["cursor"][32:]
    assert service.read(None, cursor=lost).status_code == 410
    assert service.read(url, cursor=lost).json()["part"]["start"] == first["end"]
    site.serve("/", markdown(LONG + "More."))
    assert "changed" in service.read(url, cursor=lost, fresh="true").json()["message"]


def test_only_fetches_and_uploads_are_counted(serve, site):
    service = serve(rate_per_min=3, trust_proxy=1)
    release = threading.Event()
    slow = site.serve("/slow", lambda request: release.wait(10) and html_page())
    site.serve("*", html_page())
    with ThreadPoolExecutor(8) as pool:
        joined = [pool.submit(service.read, slow) for _ in range(8)]
        eventually(lambda: site.requests)
        release.set()
    assert {future.result().headers["x-ratelimit-remaining"] for future in joined} == {"2"}
    assert service.http.post("/v1/convert", content=html_page()).status_code == 200
    assert service.read(site.origin + "/a").status_code == 200
    refused = service.read(site.origin + "/b")
    assert (refused.status_code, refused.headers["x-ratelimit-limit"]) == (429, "3")
    assert 1 <= int(refused.headers["retry-after"]) <= 60
    assert service.http.post("/v1/convert", content=html_page()).status_code == 429
    assert service.read(slow).status_code == service.read(slow, view="outline").status_code == 200
    assert service.read(site.origin + "/b", forwarded("1.1.1.1")).status_code == 200


def test_keys_guard_pages_and_metrics_and_each_has_its_limit(serve, site, service):
    keyed = serve(api_keys="first, second", rate_per_min=1)
    site.serve("*", html_page())

    def status(path, key):
        return keyed.read(site.origin + path, {"Authorization": f"Bearer {key}"}).status_code

    assert [
        status("/a", "wrong"),
        status("/a", "first"),
        status("/b", "first"),
        status("/b", "second"),
    ] == [401, 200, 429, 200]
    assert [
        keyed.http.get(path).status_code
        for path in ("/health", "/", "/metrics", "/preview", "/mcp")
    ] == [200, 200, 401, 401, 401]
    metrics = keyed.http.get("/metrics", headers={"Authorization": "Bearer first"}).text
    assert (
        'plainpage_requests_total{error="rate_limited",route="/v1/markdown",status="429"} 1.0'
        in metrics
    )
    assert service.http.get("/metrics").status_code == 200


def test_one_client_cannot_fill_the_service(serve, site):
    service, release = serve(max_concurrent=2, trust_proxy=1), threading.Event()
    site.serve("*", lambda request: release.wait(10) and html_page())
    with ThreadPoolExecutor(2) as pool:
        waiting = []
        for count, (client, refused) in enumerate(
            (("1.1.1.1", "1.1.1.1"), ("2.2.2.2", "3.3.3.3")), 1
        ):
            waiting.append(pool.submit(service.read, f"{site.origin}/{client}", forwarded(client)))
            eventually(lambda count=count: len(site.requests) == count)
            busy = service.read(site.origin + "/more", forwarded(refused))
            assert (busy.status_code, busy.json()["error"], busy.headers["retry-after"]) == (
                503,
                "busy",
                "1",
            )
        release.set()
    assert [future.result().status_code for future in waiting] == [200, 200]
    assert busy.headers["x-ratelimit-remaining"] == "30"


def test_a_page_that_exhausts_a_worker_costs_only_itself(serve, site):
    service = serve(worker_heap_mb=128, max_bytes=8_000_000)
    assert (
        service.http.post("/v1/convert", content="<p>x" * 1_500_000).json()["error"] == "too_large"
    )
    assert service.http.post("/v1/convert", content=b"x" * 8_000_001).status_code == 413
    assert service.read(site.serve("/", html_page())).status_code == 200
    (worker,) = service.workers
    worker.kill()
    eventually(lambda: not worker.is_running())
    assert service.read(site.origin, fresh="1").status_code == 200


def test_sigterm_finishes_requests_and_leaves_no_process(serve, site):
    service, release = serve(), threading.Event()
    workers = service.workers
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(
            service.read, site.serve("/", lambda request: release.wait(10) and html_page())
        )
        eventually(lambda: site.requests)
        for process in (service.process, *workers):
            process.send_signal(signal.SIGTERM)
        threading.Timer(0.3, release.set).start()
    assert answer.result().json()["markdown"] == PROSE
    assert service.process.wait(20) == 0
    assert workers
    assert not any(worker.is_running() for worker in workers)
    assert service.log == ""


def test_replicas_share_through_redis_and_survive_its_absence(serve, site, redis):
    one, two = (serve(redis_url=redis.url, rate_per_min=2) for _ in range(2))
    site.serve("*", markdown(LONG))

    def statuses(*reads):
        return [replica.read(site.origin + path).status_code for replica, path in reads]

    assert statuses((one, "/a"), (two, "/a"), (two, "/b"), (one, "/c")) == [200, 200, 200, 429]
    cursor = one.read(site.origin + "/a", maxTokens=100).json()["part"]["cursor"]
    assert two.read(None, cursor=cursor).status_code == 200
    assert site.paths == ["/a", "/b"]
    redis.stop()
    assert statuses((one, "/c"), (one, "/c"), (one, "/d"), (one, "/e"), (two, "/e")) == [
        200,
        200,
        200,
        429,
        200,
    ]
    assert (one.http.get("/health").json()["status"], site.paths.count("/c")) == ("degraded", 1)
    redis.start()
    eventually(lambda: all(r.http.get("/health").json()["status"] == "ok" for r in (one, two)))
    assert statuses((one, "/f"), (two, "/f")) == [200, 200]
    assert site.paths.count("/f") == 1


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("MARKDOWN_TRUST_PROXY", "true"),
        ("MARKDOWN_MAX_BYTES", "12"),
        ("PORT", "http"),
        ("PUBLIC_URL", "https://u:secret@a.example"),
        ("MARKDOWN_HEADERS", '{"https://a.example": {"Cookie": "secret"}}'),
    ],
)
def test_a_bad_setting_stops_the_start(variable, value):
    message = failed_start(**{variable: value})
    assert message.startswith(f"markdown: {variable}: ")
    assert "secret" not in message


def test_a_taken_port_is_named(site):
    assert failed_start(PORT=site.port).startswith("markdown: PORT: ")


def test_the_example_file_names_every_variable():
    example = (Path(__file__).parent.parent / ".env.example").read_text()
    for settings in (plainpage.Settings, ServiceSettings, ZcashSettings, UsdcSettings):
        assert [name for name in settings.variables().values() if f"# {name}=" not in example] == []


def test_near_misses_are_told_their_cure(service, site):
    assert "whole" in service.read(site.origin, wholepage="1").json()["message"]
    form = service.http.post("/v1/convert", files={"file": html_page()})
    assert "--data-binary" in form.json()["message"]
