"""Buy pages from a plainpage service with z402 vouchers. Needs httpx and cryptography.

You supply `deposit(pay_to, zat, memo)`, which sends shielded ZEC from your wallet and returns the
transaction's id. `paid_demo.py` runs this against a stand-in, with no wallet.
"""

import base64
import json

import httpx
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def decode(header):
    return json.loads(base64.b64decode(header))


class Payer:
    """One session: one key, one running total, one call at a time."""

    def __init__(self, deposit, most_zat=1000, key=None):
        self.key = key or Ed25519PrivateKey.generate()
        self.session_key = self.key.public_key().public_bytes_raw().hex()
        self.total = 0
        self._deposit, self._most_zat = deposit, most_zat
        self._deposits, self._txid = 0, None

    def get(self, http: httpx.Client, url, **options):
        """The page, or the last refusal."""

        def ask(headers):
            return http.get("/v1/markdown", params={"url": url, **options}, headers=headers)

        response = ask({})
        if response.status_code != 402:
            return response  # The page failed, which costs nothing.
        offer = decode(response.headers["payment-required"])
        header = self.payment(offer)
        for _ in range(4):
            try:
                response = ask({"PAYMENT-SIGNATURE": header})
            except httpx.TransportError:
                continue  # The same voucher gets the same page, and is never charged twice.
            if self._hear(response, offer) is None:
                break
            header = self.payment(offer)
        return response

    def payment(self, offer):
        """The PAYMENT-SIGNATURE header for the next page."""
        terms = self._terms(offer)
        if int(terms["amount"]) > self._most_zat:
            raise ValueError(f"the price is {terms['amount']} zat")
        if not self._deposits:
            self._top_up(terms)
        total = str(self.total + int(terms["amount"]))
        lines = (
            "z402-voucher-v1",
            terms["scheme"],
            terms["network"],
            terms["payTo"],
            self.session_key,
            total,
        )
        voucher = {
            "sessionKey": self.session_key,
            "cumulativeZat": total,
            "sig": self.key.sign("\n".join(lines).encode()).hex(),
        }
        if self._txid:
            voucher["depositTxid"] = self._txid
        payment = {
            "x402Version": 2,
            "resource": offer["resource"],
            "accepted": terms,
            "payload": voucher,
        }
        return base64.b64encode(json.dumps(payment).encode()).decode()

    @staticmethod
    def _terms(offer):
        return next(terms for terms in offer["accepts"] if terms["scheme"] == "prepaid-voucher")

    def _top_up(self, terms):
        self._deposits += 1
        memo = f"{self.session_key}:{self._deposits}"
        self._txid = self._deposit(terms["payTo"], int(terms["extra"]["windowZat"]), memo)

    def _hear(self, response, offer):
        """Take the total from the answer. Returns the reason for a refusal that is worth a retry."""
        if "payment-required" in response.headers:
            refusal = decode(response.headers["payment-required"])
            reason, extra = refusal["error"], self._terms(refusal)["extra"]
        else:
            result = decode(response.headers["payment-response"])
            reason, extra = result.get("errorReason"), result.get("extra", {})
        if "session" in extra:
            self.total = int(extra["session"]["cumulativeZat"])
        if reason is None:
            self._txid = None
        elif reason == "z402_deposit_required":
            self._top_up(self._terms(offer))
        again = (
            "z402_cumulative_mismatch",
            "z402_deposit_required",
            "unexpected_verify_error",
            "unexpected_settle_error",
        )
        return reason if reason in again else None
