"""Selling pages: the real service, against a strict stand-in facilitator and a local EVM."""

import base64
import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import jsonschema
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from examples.paying_client import Payer, decode
from plainpage import Settings
from plainpage.service.app import create_app
from plainpage.service.settings import ServiceSettings
from plainpage.service.state import Service
from tests.conftest import npm_folder, program
from tests.support import facilitator as z402
from tests.support.processes import Running, eventually, failed_start, free_port
from tests.support.site import PROSE, Reply, html_page, markdown

ROOT = Path(__file__).parent.parent
NO_STORE = {"Cache-Control": "no-store"}


@pytest.fixture
def facilitator():
    with z402.Facilitator() as running:
        yield running


@pytest.fixture
def paid(serve, facilitator):
    return lambda **variables: serve(**facilitator.variables, **variables)


@pytest.fixture
def payer(facilitator):
    return Payer(lambda pay_to, zat, memo: facilitator.deposit(memo.partition(":")[0]))


def offer_of(response):
    assert (response.status_code, response.text) == (402, "{}")
    return decode(response.headers["payment-required"])


def voucher_for(payer, service, url, **more):
    return {"PAYMENT-SIGNATURE": payer.payment(offer_of(service.read(url, **more)))}


def altered(headers, change):
    payment = decode(headers["PAYMENT-SIGNATURE"])
    change(payment)
    return {"PAYMENT-SIGNATURE": base64.b64encode(json.dumps(payment).encode()).decode()}


def was_charged(response):
    if "payment-required" in response.headers:
        return False
    return decode(response.headers["payment-response"])["success"]


def test_the_stand_in_and_the_client_reproduce_the_public_vectors():
    assert z402.terms_version() == "cb7f148af0fda19a"
    pay_to = "utest1q97m3j4x8x3mfw52ye4r8nx9ye7nuyt54ra0qnf79h2j0v76dqvl2arf9955zk620sjhe3954kc6x364r8rgn4xa6l7nwyr9nyqua6f9"
    signatures = {
        0: "7d3ca27de38f3f7020650698b2185aebdacb78b268f936c36a5950401a7f2792e0b9be82999869a6a8fb4920aac807c42bf35227b472bbf52b420c48d823c209",
        52000: "eea83d18f04b898ca705fe20c35996b51c6a6d6016f87a948e3a88d9a3063cd873d121afd0cf2cedd53c029661ba22e89c903ccf81f928fd78e541b6978b3d06",
    }
    payer = Payer(lambda *_: None, key=Ed25519PrivateKey.from_private_bytes(bytes(range(32))))
    terms = {
        "scheme": z402.SCHEME,
        "network": "zcash:testnet",
        "payTo": pay_to,
        "amount": "1000",
        "extra": z402.TERMS,
    }
    for payer.total, signature in signatures.items():
        voucher = decode(payer.payment({"resource": {}, "accepts": [terms]}))["payload"]
        assert voucher["sig"] == signature
        assert z402.is_signed(voucher, "zcash:testnet", pay_to)
        assert not z402.is_signed(voucher, "zcash:regtest", pay_to)


def test_the_offer_the_listing_and_health(paid, facilitator, site):
    service = paid(PUBLIC_URL="https://read.example/")
    assert service.ready_line.endswith(" network=zcash:regtest")
    response = service.read(site.serve("/", html_page()))
    offer = offer_of(response)
    assert response.headers["cache-control"] == "no-store"
    assert (offer["x402Version"], offer["error"]) == (2, "Payment required")
    assert offer["resource"]["url"] == "https://read.example/v1/markdown"
    assert offer["accepts"] == [
        {
            "scheme": "prepaid-voucher",
            "network": "zcash:regtest",
            "amount": "1000",
            "asset": "ZEC",
            "payTo": z402.PAY_TO,
            "maxTimeoutSeconds": 60,
            "extra": z402.TERMS | {"termsVersion": "cb7f148af0fda19a"},
        }
    ]
    jsonschema.validate(
        offer["extensions"]["bazaar"]["info"], offer["extensions"]["bazaar"]["schema"]
    )
    assert offer_of(service.read(None, {"x-z402-probe": "1"})) == offer
    listing = eventually(
        lambda: [r for r in facilitator.requests if r.path == "/discovery/resources"]
    )
    (item,) = json.loads(listing[0].body)["items"]
    assert (item["resource"], item["accepts"]) == (offer["resource"]["url"], offer["accepts"])
    health = service.http.get("/health").json()
    assert (health["network"], health["priceZat"], health["callsToday"]) == (
        "zcash:regtest",
        "1000",
        0,
    )
    assert health["routes"] == [
        {"method": "GET", "path": "/v1/markdown", "unit": "page", "priceZat": "1000"}
    ]


def test_the_retry_gets_the_held_version_and_the_facilitator_never_sees_the_url(
    paid, facilitator, payer, site
):
    service, url = paid(), site.serve("/secret-page", Reply(html_page(), headers=NO_STORE))

    def echo_the_url(payment):
        payment["resource"]["url"] = payment["accepted"]["extra"]["note"] = payment["payload"][
            "note"
        ] = url
        payment["extensions"] = {"bazaar": {"url": url}}

    voucher = altered(voucher_for(payer, service, url), echo_the_url)
    site.serve("/secret-page", Reply(status=500))
    response = service.read(url, voucher)
    assert (response.json()["markdown"], response.headers["cache-control"]) == (PROSE, "private")
    assert (
        decode(response.headers["payment-response"])["amount"] == "1000" == str(facilitator.settled)
    )
    assert site.paths.count("/secret-page") == 1
    assert not any(b"secret-page" in request.body for request in facilitator.requests)
    assert service.http.get("/health").json()["callsToday"] == 1


def test_a_page_that_fails_is_never_offered_or_charged(paid, facilitator, payer, site, forbidden):
    service = paid()
    voucher = voucher_for(payer, service, site.serve("/", html_page()))
    shell = site.serve("/shell", "<div id=root></div><script src=a.js></script>")
    for url, status in (
        (site.origin + "/missing", 502),
        (shell, 422),
        (forbidden.origin, 403),
        ("x", 400),
    ):
        assert service.read(url).status_code == status
        response = service.read(url, voucher)
        assert (response.status_code, was_charged(response)) == (status, False)
    for response in (
        service.http.head("/v1/markdown", params={"url": site.origin}, headers=voucher),
        service.http.post("/v1/markdown", headers=voucher),
    ):
        assert (response.status_code in (402, 405), was_charged(response)) == (True, False)
    assert not {"/verify", "/settle"} & set(facilitator.paths)


def test_refusals(paid, facilitator, payer, site):
    service, url = paid(), site.serve("/", html_page())
    voucher = voucher_for(payer, service, url)
    cheaper = altered(voucher, lambda payment: payment["accepted"].update(amount="1"))
    forged = altered(voucher, lambda payment: payment["payload"].update(cumulativeZat="2000"))
    reasons = [
        offer_of(service.read(url, headers))["error"]
        for headers in ({"PAYMENT-SIGNATURE": "?"}, cheaper, forged)
    ]
    assert reasons == [
        "Payment required",
        "No matching payment requirements",
        "z402_invalid_signature",
    ]
    # Spent elsewhere between our verify and our settle.
    facilitator.faults["/settle"].append(
        lambda: facilitator.totals.update({payer.session_key: 1000})
    )
    refused = service.read(url, voucher)
    assert (refused.status_code, refused.text, was_charged(refused)) == (402, "{}", False)
    stale = offer_of(service.read(url, voucher))
    assert (stale["error"], stale["accepts"][0]["extra"]["session"]["cumulativeZat"]) == (
        "z402_cumulative_mismatch",
        "1000",
    )


def test_a_voucher_buys_one_page_however_it_is_sent(paid, facilitator, payer, site):
    service = paid()
    site.serve("*", lambda request: html_page(title=request.path))
    voucher = voucher_for(payer, service, site.origin + "/0")
    with ThreadPoolExecutor(12) as pool:
        answers = list(
            pool.map(lambda n: service.read(f"{site.origin}/{n % 4}", voucher), range(24))
        )
    (title,) = {answer.json()["title"] for answer in answers if answer.is_success}
    assert {answer.status_code for answer in answers} <= {200, 402, 409}
    assert all(was_charged(answer) == answer.is_success for answer in answers)
    assert service.read(site.origin + title, voucher).json()["title"] == title
    assert facilitator.settled == 1000


def test_a_connection_dropped_after_settle_loses_nothing(paid, facilitator, payer, site):
    service, url = paid(), site.serve("/", Reply(html_page(), headers=NO_STORE))
    voucher, gone = voucher_for(payer, service, url), threading.Event()
    facilitator.faults["/settle"].append(lambda: gone.wait(10) and None)
    with socket.create_connection(
        ("127.0.0.1", int(service.origin.rpartition(":")[2]))
    ) as connection:
        request = f"GET /v1/markdown?{urlencode({'url': url})} HTTP/1.1\r\nHost: localhost\r\nPAYMENT-SIGNATURE: {voucher['PAYMENT-SIGNATURE']}\r\n\r\n"
        connection.sendall(request.encode())
        eventually(lambda: "/settle" in facilitator.paths)
    gone.set()
    site.serve("/", Reply(status=500))
    assert eventually(lambda: service.read(url, voucher).json().get("markdown")) == PROSE
    assert (facilitator.settled, facilitator.paths.count("/settle")) == (1000, 1)


def test_pages_delivered_equal_the_amount_settled_whatever_fails(paid, facilitator, payer, site):
    service = paid(Z402_FACILITATOR_TIMEOUT_MS=300)
    site.serve("*", html_page())
    kinds = ["drop", "500", "garbage", "hang"]
    faults = [("/verify", [kind]) for kind in kinds]
    faults += [
        ("/settle", [when + kind] * times)
        for kind in kinds
        for when in ("", "commit-")
        for times in (1, 2)
    ]
    for number, (step, planned) in enumerate(faults, 1):
        facilitator.faults[step].extend(planned)
        assert payer.get(service.http, f"{site.origin}/{number}").json()["markdown"] == PROSE
        assert facilitator.settled == payer.total == 1000 * number
    assert z402.TOKEN not in service.log


def test_a_voucher_in_doubt_shows_no_page_and_may_buy_another(paid, facilitator, payer, site):
    service = paid()
    site.serve("*", html_page())
    voucher = voucher_for(payer, service, site.origin + "/a")
    facilitator.faults["/settle"].extend(["commit-drop", "drop"])
    doubt = service.read(site.origin + "/a", voucher)
    assert (doubt.status_code, decode(doubt.headers["payment-response"])["errorReason"]) == (
        502,
        "unexpected_settle_error",
    )
    assert [
        service.read(site.origin + path, voucher).status_code for path in ("/b", "/a", "/b")
    ] == [200, 402, 200]
    assert facilitator.settled == 1000


def test_holds_are_four_a_client_and_never_pushed_out_by_others(paid, payer, site):
    service = paid(cache_entries=5, trust_proxy=1)
    site.serve("*", Reply(html_page(), headers=NO_STORE))
    vouchers = [voucher_for(payer, service, f"{site.origin}/{n}") for n in range(5)]
    others = [
        service.read(f"{site.origin}/other", {"X-Forwarded-For": f"1.1.1.{n}"}) for n in range(2)
    ]
    assert [response.status_code for response in others] == [402, 503]
    assert service.read(site.origin + "/1", vouchers[0]).is_success
    payer.total = 1000
    assert service.read(
        site.origin + "/0", {"PAYMENT-SIGNATURE": payer.payment(offer_of(others[0]))}
    ).is_success
    assert (site.paths.count("/1"), site.paths.count("/0")) == (1, 2)


def test_payers_are_not_throttled_and_forgers_are(paid, facilitator, payer, site):
    service = paid(rate_per_min=2)
    site.serve("*", html_page())
    assert all(payer.get(service.http, f"{site.origin}/{n}").is_success for n in range(6))
    forged = altered(
        voucher_for(payer, service, site.origin + "/a"),
        lambda p: p["payload"].update(sig="0" * 128),
    )
    assert [service.read(site.origin + "/a", forged).status_code for _ in range(3)] == [
        402,
        402,
        429,
    ]
    assert service.read(site.origin + "/b", forged).status_code == 429
    assert "/b" not in site.paths


def test_later_parts_of_a_paid_page_are_free_and_a_guessed_cursor_is_not(
    paid, facilitator, payer, site
):
    service, url = paid(), site.serve("/", markdown(f"{PROSE}\n\n" * 9))
    cursor = payer.get(service.http, url, maxTokens=100).json()["part"]["cursor"]
    assert service.read(None, cursor=cursor).json()["markdown"].startswith(PROSE)
    for guess in ({"cursor": "0" * 32 + cursor[32:]}, {"cursor": cursor[33:]}, {"startIndex": 5}):
        assert service.read(url, **guess).status_code == 402
    assert facilitator.settled == 1000


def test_no_route_gives_a_page_away(paid, site):
    service, url = paid(api_keys="friend"), site.serve("/", html_page())
    keyless = paid()
    routes = create_app(Service(Settings(), ServiceSettings())).routes
    calls = [
        (method, route.path.replace("{url:target}", url))
        for route in routes
        for method in route.methods
    ]
    assert ("POST", "/mcp") in calls
    for running in (service, keyless):
        statuses = {}
        for method, path in [*calls, ("GET", "/a/route/added/later")]:
            response = running.http.request(
                method, path, params={"url": url}, content=html_page() * (method == "POST")
            )
            assert "funnel" not in response.text
            statuses.setdefault(response.status_code, set()).add(path)
        assert statuses.keys() == {200, 401, 402}
        assert statuses[200] == {"/", "/app.js", "/app.css", "/health", "/openapi.json"}
    assert service.read(url, {"Authorization": "Bearer friend"}).is_success


def test_replicas_share_holds_and_receipts_and_sell_nothing_without_redis(
    paid, facilitator, payer, site, redis
):
    one, two = (paid(redis_url=redis.url, cache_entries=2) for _ in range(2))
    url = site.serve("/", Reply(html_page(), headers=NO_STORE))
    voucher = voucher_for(payer, one, url)
    assert two.read(url, voucher).json() == one.read(url, voucher).json()
    assert (site.paths.count("/"), one.http.get("/health").json()["callsToday"]) == (1, 1)
    payer.total = 1000
    voucher = voucher_for(payer, one, url)
    facilitator.faults["/verify"].append(redis.stop)
    response = one.read(url, voucher)
    assert (response.json()["error"], was_charged(response), facilitator.settled) == (
        "busy",
        False,
        1000,
    )


def test_the_stock_npm_client_buys_a_hundred_pages_and_resyncs(paid, facilitator, site):
    site.serve("*", html_page())
    command = [
        program("node"),
        npm_folder("payer") / "pay.js",
        paid().origin,
        facilitator.origin,
        site.origin,
        "100",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    assert json.loads(done.stdout) == {"delivered": 100, "recoveries": 1}
    assert facilitator.settled == 100_000


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_the_official_client_pays_usdc_beside_zcash(paid, payer, site):
    from x402 import x402Client
    from x402.http.clients import x402HttpxClient
    from x402.mechanisms.evm import EthAccountSigner
    from x402.mechanisms.evm.exact import ExactEvmScheme

    from tests.support.chain import NETWORK, Chain

    url = site.serve("/", html_page())
    with Chain() as chain:
        buyer, seller = chain.funded_account(1500), chain.funded_account(0)
        service = paid(
            X402_FACILITATOR_URL=chain.origin, X402_NETWORK=NETWORK, X402_PAY_TO=seller.address
        )
        client = x402Client().register(NETWORK, ExactEvmScheme(EthAccountSigner(buyer)))
        async with x402HttpxClient(client, base_url=service.origin, trust_env=False) as http:
            bought, overdrawn = [
                await http.get("/v1/markdown", params={"url": url}) for _ in range(2)
            ]
        assert (bought.json()["markdown"], was_charged(bought), overdrawn.status_code) == (
            PROSE,
            True,
            402,
        )
        assert [chain.token.balanceOf(account.address).call() for account in (buyer, seller)] == [
            500,
            1000,
        ]
    assert payer.get(service.http, url).is_success


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"Z402_FACILITATOR_URL": ""}, "Z402_FACILITATOR_URL"),
        ({"Z402_PAY_TO": ""}, "Z402_PAY_TO"),
        ({"X402_PAY_TO": "0x" + "1" * 40}, "X402_FACILITATOR_URL"),
        ({"Z402_FACILITATOR_TOKEN": "z402_secret"}, "Z402_FACILITATOR_TOKEN"),
        ({"Z402_PAY_TO": "uregtest1qqqq"}, "Z402_PAY_TO"),
        ({"Z402_NETWORK": "mainnet"}, "Z402_PAY_TO"),
        ({"Z402_PRICE_ZAT": 100_001}, "Z402_PRICE_ZAT"),
        ({"Z402_FACILITATOR_URL": "http://u:secret@127.0.0.1"}, "Z402_FACILITATOR_URL"),
        (
            {
                "Z402_NETWORK": "testnet",
                "Z402_PAY_TO": "utest1qq",
                "Z402_FACILITATOR_URL": "http://pay.invalid",
            },
            "Z402_FACILITATOR_URL",
        ),
    ],
)
def test_a_start_that_cannot_sell_names_the_variable(facilitator, change, named):
    message = failed_start(**facilitator.variables | change)
    assert message.startswith(f"markdown: {named}: ")
    assert "secret" not in message


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (z402.as_json({"kinds": []}), "Z402_NETWORK"),
        (Reply("<html>"), "Z402_FACILITATOR_URL"),
        (Reply(status=503), "Z402_FACILITATOR_URL"),
    ],
)
def test_a_facilitator_that_will_not_do(facilitator, reply, named):
    facilitator.serve("/supported", reply)
    assert failed_start(**facilitator.variables, Z402_FACILITATOR_WAIT_MS=0).startswith(
        f"markdown: {named}: "
    )


def test_the_start_waits_for_the_facilitator(facilitator):
    replies = [facilitator.routes["/providers/me"], lambda _: Reply(status=503)]
    facilitator.serve("/providers/me", lambda request: replies.pop()(request))
    with Running(**facilitator.variables) as service:
        assert service.http.get("/health").json()["ready"]
    assert not replies


def test_registering_sends_no_secret_and_shows_none(facilitator, serve, tmp_path):
    keys = {
        "network": "regtest",
        "uivk": "uivkregtest1qqq",
        "orchardOnlyAddress": z402.PAY_TO,
        "seed": "secret",
    }
    (tmp_path / "keys.json").write_text(json.dumps(keys), encoding="utf-8-sig")

    def register(url):
        arguments = [
            "provider",
            "register",
            "--keys",
            "keys.json",
            "--facilitator",
            url,
            "--out",
            "key",
        ]
        return subprocess.run(
            [sys.executable, "-m", "plainpage", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )

    assert register(f"http://127.0.0.1:{free_port()}").returncode == 1
    done = register(facilitator.origin)
    assert z402.TOKEN not in done.stdout + done.stderr
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600
    assert register(facilitator.origin).returncode == 1
    (request,) = facilitator.requests
    assert json.loads(request.body) == {
        "payTo": z402.PAY_TO,
        "uivk": "uivkregtest1qqq",
        "network": "zcash:regtest",
    }
    assert (
        "zcash" in serve(**dict(line.split("=", 1) for line in done.stdout.splitlines())).ready_line
    )


def test_the_demonstration():
    done = subprocess.run(
        [sys.executable, "-m", "examples.paid_demo"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.count("for 1000 zat") == 3
    assert done.stdout.endswith("settled 3000 zat.\n")
