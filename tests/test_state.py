"""Shelves and the rate limit obey the same rules in a process and in Redis."""

import asyncio

import pytest

from plainpage.access import rate
from plainpage.access.capacity import Pool
from plainpage.access.clients import Addresses
from plainpage.errors import Busy, RateLimited
from plainpage.state.shared import Shared, Unavailable
from plainpage.state.shelf import BYTES, Bounds, Shelf


@pytest.fixture(params=["local", "redis"])
async def shared(request):
    link = Shared(request.getfixturevalue("redis").url) if request.param == "redis" else None
    yield link
    if link:
        assert await link.is_up()
        await link.close()


def shelf(shared, **bounds):
    return Shelf(
        "test", Bounds(**{"lifetime_ms": 60_000, "entries": 3, "size": 100} | bounds), BYTES, shared
    )


async def kept(shelf, keys):
    return "".join([key for key in keys if await shelf.get(key) is not None])


async def test_the_oldest_make_room_by_count_and_by_size(shared):
    pages = shelf(shared)
    for key in "abcd":
        assert await pages.put(key, b"x" * 10)
    assert await kept(pages, "abcd") == "bcd"
    assert await pages.put("e", b"x" * 90)
    assert not await pages.put("f", b"x" * 101)
    assert await kept(pages, "bcdef") == "de"


async def test_holds_yield_only_to_their_own_owner_or_to_time(shared):
    holds = shelf(shared, evicts=False, per_owner=2, lifetime_ms=500)
    assert [
        await holds.put(key, b"x", owner) for key, owner in zip("abcde", "12223", strict=True)
    ] == [True] * 4 + [False]
    assert await kept(holds, "abcde") == "acd"
    await holds.delete("d")
    assert await holds.put("f", b"x", "2")
    assert await kept(holds, "acdf") == "acf"
    await asyncio.sleep(0.55)
    assert await holds.put("e", b"x" * 100, "3")
    assert await kept(holds, "acef") == "e"


async def test_only_one_of_many_takes_a_key(shared):
    locks = shelf(shared)
    assert (
        sum(await asyncio.gather(*(locks.put("a", b"1", replace=False) for _ in range(150)))) == 1
    )


async def test_the_rate_limit_admits_exactly_its_number(shared, monkeypatch):
    limit = rate.RateLimit(30, shared)
    results = await asyncio.gather(*(limit.take("a") for _ in range(80)), return_exceptions=True)
    assert results.count(None) == 30
    assert (await limit.allowance("b")).remaining == 30
    await limit.give_back("a")
    await limit.take("a")
    with pytest.raises(RateLimited) as raised:
        await limit.take("a")
    assert 1 <= raised.value.retry_after <= 60
    monkeypatch.setattr(rate, "WINDOW_SECONDS", 0.01)
    await asyncio.sleep(0.02)
    assert (await limit.allowance("a")).remaining == 30


async def test_without_redis_a_shelf_works_locally_unless_it_is_strict(redis):
    link, bounds = Shared(redis.url), Bounds(lifetime_ms=60_000, entries=3, size=100)
    redis.stop()
    lenient = Shelf("a", bounds, BYTES, link)
    assert await lenient.put("k", b"v")
    assert await lenient.get("k") == b"v"
    with pytest.raises(Unavailable):
        await Shelf("b", bounds, BYTES, link, strict=True).put("k", b"v")
    await link.close()


def test_no_client_takes_more_than_its_share():
    pool = Pool(100, 60)
    pool.take("a", 60)
    for client, amount in (("a", 1), ("b", 41)):
        with pytest.raises(Busy):
            pool.take(client, amount)
    pool.give_back("a", 60)
    pool.take("b", 60)


@pytest.mark.parametrize(
    ("trusted", "peer", "forwarded", "client"),
    [
        (0, "127.0.0.1", "1.1.1.1", "127.0.0.1"),
        (1, "10.0.0.1", "6.6.6.6, 1.1.1.1:5000", "1.1.1.1"),
        (2, "10.0.0.1", "6.6.6.6, 1.1.1.1, 10.0.0.2", "1.1.1.1"),
        (1, "10.0.0.1", "unknown", "10.0.0.1"),
        (["10.0.0.0/8"], "10.0.0.1", "6.6.6.6, 1.1.1.1, 10.0.0.2", "1.1.1.1"),
        (["10.0.0.0/8"], "2.2.2.2", "1.1.1.1", "2.2.2.2"),
        (0, "2606:4700:1:2:3:4:5:6", "", "2606:4700:1:2::/64"),
        (0, "::ffff:1.1.1.1", "", "1.1.1.1"),
    ],
)
def test_who_the_client_is(trusted, peer, forwarded, client):
    assert Addresses(trusted).client(peer, forwarded) == client
