"""Pages built by JavaScript, in real Chromium."""

import asyncio
import base64
import socket
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
import pytest_asyncio

import plainpage
from plainpage import Reader, Settings
from plainpage.reader import rendering
from tests.conftest import npm_folder, program
from tests.support.site import PROSE, Reply, Site, html_page, redirect

pytestmark = pytest.mark.asyncio(loop_scope="module")
LOCAL = Settings(allow_networks=["127.0.0.1"])
REACT = """<title>Readings</title><div id="root"></div>
<script src="/react/umd/react.production.min.js"></script><script src="/react-dom/umd/react-dom.production.min.js"></script>
<script>
const h = React.createElement;
function App() {
  const [text, setText] = React.useState(null);
  React.useEffect(() => { setTimeout(() => fetch("/late").then((r) => r.text()).then(setText), 400) }, []);
  return h("main", null, h("h1", null, "Readings"), text && h("p", null, text));
}
ReactDOM.createRoot(document.getElementById("root")).render(h(App));
</script>"""
VUE = """<title>Log</title><div id="app"></div><script src="/vue/dist/vue.global.prod.js"></script>
<script>
Vue.createApp({
  data: () => ({ days: 2, note: "", saved: "" }),
  template: `<main><h1>Log</h1><p v-for="day in days">Day {{ day }} was dry, with a light wind.</p>
    <p v-if="saved">You wrote {{ saved }}.</p><input v-model="note" @keyup.enter="saved = note">
    <button @click="days += 2">Load more</button></main>`,
}).mount("#app");
</script>"""


def shell(script):
    return f'<!DOCTYPE html><meta charset="utf-8"><div id="root"></div><script>{script}</script>'


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reader():
    program("chromium")
    async with Reader(LOCAL) as running:
        yield running


@pytest.fixture
def apps(site):
    modules = npm_folder("apps") / "node_modules"
    site.serve(
        "*",
        lambda request: (
            Reply((modules / request.path[1:]).read_bytes(), "text/javascript")
            if request.path.endswith(".js")
            else Reply(status=404)
        ),
    )
    site.serve("/late", lambda request: time.sleep(0.4) or Reply(PROSE, "text/plain"))
    site.serve("/react", REACT)
    site.serve("/vue", VUE)
    return site


async def test_a_react_app_that_fetches_its_content_late(reader, apps):
    page = await reader.read(apps.origin + "/react")
    assert (page.title, page.markdown, page.provenance.method) == ("Readings", PROSE, "rendered")
    assert (apps.paths.count("/react"), page.warnings) == (1, ())


async def test_a_vue_app_with_actions_and_a_screenshot(reader, apps):
    assert (await reader.read(apps.origin + "/vue")).markdown.count("was dry") == 2
    steps = [
        {"click": "button"},
        {"type": "hail", "into": "input"},
        {"press": "Enter"},
        {"scroll": "down"},
        {"wait": 10},
    ]
    page = await reader.read(
        apps.origin + "/vue", actions=steps, wait_for="h1", include="screenshot"
    )
    assert (page.markdown.count("was dry"), page.markdown.endswith("You wrote hail.")) == (4, True)
    assert base64.b64decode(page.screenshot).startswith(b"\x89PNG")


async def test_without_a_browser_the_error_has_the_cure(apps, monkeypatch, service):
    for parameters in ({}, {"render": "always"}):
        assert (
            "MARKDOWN_RENDERING"
            in service.read(apps.origin + "/vue", **parameters).json()["message"]
        )
    with pytest.raises(plainpage.NeedsRendering):
        plainpage.read(apps.origin + "/vue", settings=LOCAL, render="never")
    monkeypatch.setattr(rendering, "find_spec", lambda name: None)
    with pytest.raises(plainpage.NeedsRendering, match=r'pip install "\.\[browser\]"'):
        plainpage.read(apps.origin + "/react", settings=LOCAL)
    assert not any(path.endswith(".js") for path in apps.paths)


async def test_the_service_renders_when_told_to_and_leaves_no_process(apps, serve):
    service = serve(rendering="true")
    assert service.read(apps.origin + "/vue").json()["provenance"]["method"] == "rendered"
    children = service.workers
    service.process.terminate()
    assert service.process.wait(20) == 0
    assert [p for p in psutil.wait_procs(children, 5)[1] if p.status() != "zombie"] == []


async def test_an_ordinary_page_starts_no_browser(site):
    async with Reader(LOCAL) as reader:
        before = psutil.Process().children()
        await reader.read(site.serve("/", html_page() + "<script>0</script>"))
        assert psutil.Process().children() == before


async def test_shadow_roots_frames_and_computed_visibility(reader, site):
    site.serve(
        "/style.css",
        Reply(
            ".a{display:none}.b{font-size:0}.c{position:absolute;left:-5000px}.d{opacity:0}.e{opacity:0;transition:opacity 1s}[role=tabpanel]{display:none}",
            "text/css",
        ),
    )
    site.serve("/in/frame", '<p>In the frame, <a href="x">a link</a>.</p>')
    html = """<link rel="stylesheet" href="/style.css"><p>Seen.</p><p class=a>No.</p><p class=b>No.</p><p class=c>No.</p><p class=d>No.</p>
    <p class=e>Fades in.</p><div role=tabpanel>In a tab.</div><x-card><b>slotted</b></x-card><iframe src="/in/frame"></iframe>
    <pre>\n\n a &lt; b</pre><img src="/i.png" alt="I"><noscript>No.</noscript>
    <script>document.querySelector("x-card").attachShadow({mode: "open"}).innerHTML = "<p>Shadow, <slot></slot>.</p>"</script>"""
    page = await reader.read(site.serve("/", html), render="always", whole_page=True)
    assert page.markdown.split("\n\n") == [
        "Seen.", "Fades in.", "In a tab.", "Shadow, **slotted**.", f"In the frame, [a link]({site.origin}/in/x).", "```\n a < b\n```", f"![I]({site.origin}/i.png)",
    ]  # fmt: skip
    assert "/i.png" not in site.paths


async def test_nothing_that_a_page_does_reaches_a_forbidden_listener(
    reader, site, forbidden, tmp_path
):
    (secret := tmp_path / "secret.html").write_text("A local secret.")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.2", forbidden.port))
        datagrams.setblocking(False)
        host = forbidden.origin.removeprefix("http://")
        site.serve("/away", redirect(forbidden.origin))
        site.serve(
            "/worker.js",
            Reply(
                f'fetch("http://{host}/"); new WebSocket("ws://{host}/"); fetch("/from-worker")',
                "text/javascript",
            ),
        )
        tries = f"""
          fetch("http://{host}/"); fetch("https://{host}/"); fetch("/away"); navigator.sendBeacon("http://{host}/");
          new WebSocket("ws://{host}/"); new EventSource("http://{host}/"); open("http://{host}/");
          new Worker("/worker.js"); new SharedWorker("/worker.js"); navigator.serviceWorker.register("/worker.js");
          new WebTransport("https://{host}/"); fetch("{secret.as_uri()}").then((r) => r.text()).then((t) => root.append(t));
          const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{host}"}},
            {{urls: ["turn:{host}", "turn:{host}?transport=tcp"], username: "u", credential: "c"}}]}});
          peer.createDataChannel("x"); peer.createOffer().then((offer) => peer.setLocalDescription(offer));
          root.innerHTML = `<p>All were tried.</p><iframe src="http://{host}/"></iframe><iframe src="{secret.as_uri()}"></iframe>
            <link rel=preconnect href="http://{host}/"><link rel=stylesheet href="http://{host}/"><img src="http://{host}/">`;
        """
        page = await reader.read(
            site.serve("/", shell(tries)),
            actions=[{"wait": 1000}],
            include="screenshot",
            whole_page=True,
            images="none",
        )
        assert page.markdown == "All were tried."
        assert {"/away", "/from-worker"} <= set(site.paths)
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)
    with pytest.raises(plainpage.BlockedAddress):
        await reader.read(site.serve("/leave", shell(f'location = "{forbidden.origin}"')))


async def test_pages_share_no_storage_and_a_missing_destination_is_an_error(reader, site):
    script = 'root.innerHTML = `<p>Seen ${localStorage.n ?? 0} times, with cookies [${document.cookie}].</p>`; localStorage.n = 1; document.cookie = "a=1"'
    url = site.serve("/", shell(script))
    assert {(await reader.read(url, fresh=True)).markdown for _ in range(2)} == {
        "Seen 0 times, with cookies []."
    }
    with pytest.raises(plainpage.FetchFailed) as raised:
        await reader.read(site.serve("/leave", shell('location = "/missing"')))
    assert raised.value.upstream_status == 404


async def test_own_headers_reach_their_origin_and_no_other(site):
    with Site() as other:
        site.serve(
            "/api", lambda request: Reply(f"You are {request.headers['X-Login']}.", "text/plain")
        )
        site.serve("/away", redirect(other.serve("/", "x")))
        url = site.serve(
            "/",
            shell(
                'fetch("/away"); fetch("/api").then((r) => r.text()).then((t) => root.append(t))'
            ),
        )
        async with Reader(replace(LOCAL, headers={site.origin: {"X-Login": "ada"}})) as reader:
            assert (await reader.read(url)).markdown == "You are ada."
    assert [request.headers["X-Login"] for request in other.requests] == [None]


async def test_a_page_that_spins_eats_or_floods_costs_only_itself(site):
    site.serve("/big", Reply("x" * 3_000_000, "text/plain"))
    hostile = {
        "for (;;);": (plainpage.FetchTimeout,),
        "const all = []; for (;;) all.push(new Array(1e6).fill(1.5));": (
            plainpage.TooLarge,
            plainpage.FetchTimeout,
        ),
        'fetch("/big").then((r) => r.text())': (plainpage.TooLarge,),
    }
    good = site.serve("/", shell(f'root.innerHTML = "<p>{PROSE}</p>"'))
    async with Reader(replace(LOCAL, render_timeout_ms=6000, max_bytes=1_000_000)) as reader:
        for script, errors in hostile.items():
            bad, page = await asyncio.gather(
                reader.read(site.serve("/bad", shell(script))),
                reader.read(good, fresh=True),
                return_exceptions=True,
            )
            assert isinstance(bad, errors)
            assert page.markdown == PROSE
        await reader._renderer._chromium._browser.close()
        assert (await reader.read(good, fresh=True)).markdown == PROSE


async def test_a_browser_that_is_killed_between_pages_is_replaced(site):
    url = site.serve("/", shell(f'root.innerHTML = "<p>{PROSE}</p>"'))
    others = set(psutil.Process().children(recursive=True))
    async with Reader(LOCAL) as reader:
        for _ in range(3):  # From the second page on, a spare tab is being opened as it dies.
            assert (await reader.read(url, fresh=True)).markdown == PROSE
            ours = set(psutil.Process().children(recursive=True)) - others
            for process in ours:
                with suppress(psutil.NoSuchProcess):
                    if "chrom" in process.name():
                        process.kill()
        assert (await reader.read(url, fresh=True)).markdown == PROSE
