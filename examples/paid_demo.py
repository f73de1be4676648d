"""Sell and buy three pages on this machine, with a stand-in facilitator and no real money.

From a clone: scripts/demo
"""

from examples.paying_client import Payer, decode
from tests.support.facilitator import Facilitator
from tests.support.processes import Running
from tests.support.site import Site, html_page

with Facilitator() as facilitator, Site() as site, Running(**facilitator.variables) as service:
    print(service.ready_line)
    payer = Payer(lambda pay_to, zat, memo: facilitator.deposit(memo.partition(":")[0]))
    for name in ("Rain", "Wind", None, "Frost"):
        url = site.serve(f"/{name}", html_page(title=name)) if name else f"{site.origin}/missing"
        response = payer.get(service.http, url)
        if response.is_success:
            amount = decode(response.headers["payment-response"])["amount"]
            print(f"{url}: bought {response.json()['title']!r} for {amount} zat")
        else:
            print(f"{url}: {response.json()['error']}, not charged")
    print(f"The facilitator settled {facilitator.settled} zat.")
